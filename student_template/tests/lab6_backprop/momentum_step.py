from otter.test_files import test_case

OK_FORMAT = False

name = "momentum_step"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """One step for two layers that are already moving. The arguments are left unchanged."""
    from neuronkit.lab6_backprop.checks import examples
    from neuronkit.lab6_backprop.checks.training import check_momentum_step
    check_momentum_step(env, examples.MOMENTUM_STEP, unchanged=True)

