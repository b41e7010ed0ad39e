from otter.test_files import test_case

OK_FORMAT = False

name = "rescale"
points = None

@test_case(points=0.0, hidden=False)
def test_scale(env):
    """The scales put each detector's on level 1 above its off level."""
    from neuronkit.lab2_xor.checks.weights import verify_scale
    verify_scale(env)

@test_case(points=0.0, hidden=False)
def test_shift(env):
    """The shifts then bring each off level to 0."""
    from neuronkit.lab2_xor.checks.weights import verify_shift
    verify_shift(env)

