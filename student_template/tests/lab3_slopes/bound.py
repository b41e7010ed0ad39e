from otter.test_files import test_case

OK_FORMAT = False

name = "bound"
points = None

@test_case(points=0.0, hidden=False)
def test_ten_slope_bound_form(env):
    """ten_slope_bound is a number (form only)."""

    def test_ten_slope_bound_form():
        """ten_slope_bound is a number (form only)."""
        from neuronkit.checks import Variable
        return Variable('ten_slope_bound')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_ten_slope_bound_form).run_or_return(env)

