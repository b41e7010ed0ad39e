from otter.test_files import test_case

OK_FORMAT = False

name = "sgd_step"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """One step for two layers. The arguments are left unchanged."""
    from neuronkit.lab6_backprop.checks import examples
    from neuronkit.lab6_backprop.checks.training import check_sgd_step
    check_sgd_step(env, examples.SGD_STEP, unchanged=True)

