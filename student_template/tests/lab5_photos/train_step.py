from otter.test_files import test_case

OK_FORMAT = False

name = "train_step"
points = None

@test_case(points=0.0, hidden=False)
def test_one_step(env):
    """One step moves the weights against their gradient."""

    def test_one_step():
        """One step moves the weights against their gradient."""
        from neuronkit.lab5_photos.checks.training import check_example_steps
        return check_example_steps(1, is_training=True, first_row=[-0.25, 0, 0, -0.25, 0.25])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_one_step).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_two_steps(env):
    """A second step computes a gradient for its own batch only."""

    def test_two_steps():
        """A second step computes a gradient for its own batch only."""
        from neuronkit.lab5_photos.checks.training import check_example_steps
        return check_example_steps(2, is_training=True, first_row=[-0.5354, 0, 0, -0.4662, 0.4662])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_two_steps).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_mode(env):
    """A model that arrives in evaluation mode is trained in training mode."""

    def test_mode():
        """A model that arrives in evaluation mode is trained in training mode."""
        from neuronkit.lab5_photos.checks.training import check_example_steps
        return check_example_steps(1, is_training=False, first_row=[-0.25, 0, 0, -0.25, 0.25])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_mode).run_or_return(env)

