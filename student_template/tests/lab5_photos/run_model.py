from otter.test_files import test_case

OK_FORMAT = False

name = "run_model"
points = None

@test_case(points=0.0, hidden=False)
def test_evaluation_mode(env):
    """A model that arrives in training mode gives the logits of evaluation mode."""

    def test_evaluation_mode():
        """A model that arrives in training mode gives the logits of evaluation mode."""
        from neuronkit.lab5_photos.checks.inference import check_example_run
        return check_example_run([0.5, 1.0], [[1.5], [3]], is_training=True)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_evaluation_mode).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_no_graph(env):
    """No computation graph is kept."""

    def test_no_graph():
        """No computation graph is kept."""
        from neuronkit.lab5_photos.checks.inference import check_example_run
        return check_example_run([1.0] * 600, frees_graphs=True)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_no_graph).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_batches(env):
    """450 photos give 450 rows in order, and reach the model at most 200 at a time."""

    def test_batches():
        """450 photos give 450 rows in order, and reach the model at most 200 at a time."""
        from neuronkit.lab5_photos.checks.inference import check_example_run
        brightnesses = [index / 100 for index in range(450)]
        return check_example_run(brightnesses, [[3 * value] for value in brightnesses], limits_batches=True)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_batches).run_or_return(env)

