from otter.test_files import test_case

OK_FORMAT = False

name = "sgd_step"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """One step for two layers. The arguments are left unchanged."""

    def test_example():
        """One step for two layers. The arguments are left unchanged."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.training import check_sgd_step
        return check_sgd_step(examples.SGD_STEP, unchanged=True)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_example).run_or_return(env)

