from otter.test_files import test_case

OK_FORMAT = False

name = "no_bend"
points = None

@test_case(points=0.0, hidden=False)
def test_most_corners_right_form(env):
    """most_corners_right is a whole number (form only)."""

    def test_most_corners_right_form():
        """most_corners_right is a whole number (form only)."""
        from neuronkit.checks import Variable, parse_count
        return Variable('most_corners_right', parse=parse_count)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_most_corners_right_form).run_or_return(env)

