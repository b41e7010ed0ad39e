from otter.test_files import test_case

OK_FORMAT = False

name = "broken_bias"
points = None

@test_case(points=0.0, hidden=False)
def test_broken_output_form(env):
    """broken_output is a number (form only)."""
    from neuronkit.lab2_xor.checks.parsing import read_finite
    read_finite(env, 'broken_output')

@test_case(points=0.0, hidden=False)
def test_broken_corners_form(env):
    """broken_corners is a list of corners (form only)."""
    from neuronkit.lab2_xor.checks.parsing import read_corners
    read_corners(env, 'broken_corners')

