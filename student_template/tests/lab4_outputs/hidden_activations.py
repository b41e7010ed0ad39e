from otter.test_files import test_case

OK_FORMAT = False

name = "hidden_activations"
points = None

@test_case(points=0.0, hidden=False)
def test_bend_in_transformer_form(env):
    """bend_in_transformer names one of the activations."""

    def test_bend_in_transformer_form():
        """bend_in_transformer names one of the activations."""
        from neuronkit.checks import Choice
        from neuronkit.lab4_outputs.checks.typed_answers import HIDDEN_ACTIVATIONS
        return Choice('bend_in_transformer', HIDDEN_ACTIVATIONS)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_bend_in_transformer_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_bend_first_try_form(env):
    """bend_first_try names one of the activations."""

    def test_bend_first_try_form():
        """bend_first_try names one of the activations."""
        from neuronkit.checks import Choice
        from neuronkit.lab4_outputs.checks.typed_answers import HIDDEN_ACTIVATIONS
        return Choice('bend_first_try', HIDDEN_ACTIVATIONS)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_bend_first_try_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_bend_after_dying_form(env):
    """bend_after_dying names one of the activations."""

    def test_bend_after_dying_form():
        """bend_after_dying names one of the activations."""
        from neuronkit.checks import Choice
        from neuronkit.lab4_outputs.checks.typed_answers import HIDDEN_ACTIVATIONS
        return Choice('bend_after_dying', HIDDEN_ACTIVATIONS)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_bend_after_dying_form).run_or_return(env)

