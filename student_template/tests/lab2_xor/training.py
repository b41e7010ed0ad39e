from otter.test_files import test_case

OK_FORMAT = False

name = "training"
points = None

@test_case(points=0.0, hidden=False)
def test_wider_layer_succeeds_form(env):
    """wider_layer_succeeds is one of its options (form only)."""

    def test_wider_layer_succeeds_form():
        """wider_layer_succeeds is one of its options (form only)."""
        from neuronkit.checks import Choice
        from neuronkit.lab2_xor.checks.forms import WIDTH_EFFECTS
        return Choice('wider_layer_succeeds', WIDTH_EFFECTS)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_wider_layer_succeeds_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_width_two_fails_because_form(env):
    """width_two_fails_because is one of its options (form only)."""

    def test_width_two_fails_because_form():
        """width_two_fails_because is one of its options (form only)."""
        from neuronkit.checks import Choice
        from neuronkit.lab2_xor.checks.forms import FAILURE_CAUSES
        return Choice('width_two_fails_because', FAILURE_CAUSES)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_width_two_fails_because_form).run_or_return(env)

