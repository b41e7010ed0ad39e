from otter.test_files import test_case

OK_FORMAT = False

name = "own_weights"
points = None

@test_case(points=0.0, hidden=False)
def test_clears_the_margin(env):
    """The logit is 2 or more for risky orders, and -2 or less for fine ones."""
    from neuronkit.lab2_xor.checks.weights import verify_own_network
    verify_own_network(env, with_margin=True)

