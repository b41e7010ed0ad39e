from otter.test_files import test_case

OK_FORMAT = False

name = "own_curve"
points = None

@test_case(points=0.0, hidden=False)
def test_derivative_numerically(env):
    """Your formula agrees with the numerical derivative of your curve."""
    from neuronkit.lab3_slopes.checks.curve import verify_curve_derivative
    verify_curve_derivative(env)

@test_case(points=0.0, hidden=False)
def test_curve_peak_form(env):
    """curve_peak is a number (form only)."""

    def test_curve_peak_form():
        """curve_peak is a number (form only)."""
        from neuronkit.checks import Variable
        return Variable('curve_peak')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_curve_peak_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_curve_peak_at_form(env):
    """curve_peak_at is a number (form only)."""

    def test_curve_peak_at_form():
        """curve_peak_at is a number (form only)."""
        from neuronkit.checks import Variable
        return Variable('curve_peak_at')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_curve_peak_at_form).run_or_return(env)

