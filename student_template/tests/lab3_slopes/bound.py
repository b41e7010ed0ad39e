from otter.test_files import test_case

OK_FORMAT = False

name = "bound"
points = None

@test_case(points=0.0, hidden=False)
def test_ten_slope_bound_form(env):
    """ten_slope_bound is a number (form only)."""
    from neuronkit.checks import read_number
    read_number(env, 'ten_slope_bound')

