from otter.test_files import test_case

OK_FORMAT = False

name = "momentum_step"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """One step for two layers that are already moving. The arguments are left unchanged."""

    def test_example():
        """One step for two layers that are already moving. The arguments are left unchanged."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.training import check_momentum_step
        return check_momentum_step(examples.MOMENTUM_STEP, unchanged=True)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_example).run_or_return(env)

