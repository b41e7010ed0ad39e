from otter.test_files import test_case

OK_FORMAT = False

name = "rescue"
points = None

@test_case(points=0.0, hidden=False)
def test_working_rescue_form(env):
    """working_rescue is one of its options (form only)."""

    def test_working_rescue_form():
        """working_rescue is one of its options (form only)."""
        from neuronkit.checks import Choice
        from neuronkit.lab3_slopes.checks.options import RESCUES
        return Choice('working_rescue', RESCUES)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_working_rescue_form).run_or_return(env)

