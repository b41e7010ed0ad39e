from otter.test_files import test_case

OK_FORMAT = False

name = "fit_curve"
points = None

@test_case(points=0.0, hidden=False)
def test_within_tolerance(env):
    """At most 11 knots, from 0 to 24, keep the error within 0.05."""
    from neuronkit.lab2_xor.checks.knots import verify_knots
    verify_knots(env, tolerance=0.05)

