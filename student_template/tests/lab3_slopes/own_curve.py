from otter.test_files import test_case

OK_FORMAT = False

name = "own_curve"
points = None

@test_case(points=0.0, hidden=False)
def test_derivative_numerically(env):
    """Your formula agrees with the numerical derivative of your curve."""
    from neuronkit.lab3_slopes.checks.curve import check_curve_derivative
    check_curve_derivative(env)

@test_case(points=0.0, hidden=False)
def test_curve_peak_form(env):
    """curve_peak is a number (form only)."""
    from neuronkit.checks import read_number
    read_number(env, 'curve_peak')

@test_case(points=0.0, hidden=False)
def test_curve_peak_at_form(env):
    """curve_peak_at is a number (form only)."""
    from neuronkit.checks import read_number
    read_number(env, 'curve_peak_at')

