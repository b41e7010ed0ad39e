from otter.test_files import test_case

OK_FORMAT = False

name = "broken_bias"
points = None

@test_case(points=0.0, hidden=False)
def test_broken_output_form(env):
    """broken_output is a number (form only)."""

    def test_broken_output_form():
        """broken_output is a number (form only)."""
        from neuronkit.checks import Variable
        return Variable('broken_output')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_broken_output_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_broken_corners_form(env):
    """broken_corners is a list of corners (form only)."""

    def test_broken_corners_form():
        """broken_corners is a list of corners (form only)."""
        from neuronkit.checks import Variable
        from neuronkit.lab2_xor.checks.forms import parse_corners
        return Variable('broken_corners', parse=parse_corners)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_broken_corners_form).run_or_return(env)

