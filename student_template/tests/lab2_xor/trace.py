from otter.test_files import test_case

OK_FORMAT = False

name = "trace"
points = None

@test_case(points=0.0, hidden=False)
def test_traced_hidden_form(env):
    """traced_hidden is four pairs of numbers (form only)."""

    def test_traced_hidden_form():
        """traced_hidden is four pairs of numbers (form only)."""
        from neuronkit.checks import Variable
        return Variable('traced_hidden', shape=(4, 2))
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_traced_hidden_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_traced_scores_form(env):
    """traced_scores is four numbers (form only)."""

    def test_traced_scores_form():
        """traced_scores is four numbers (form only)."""
        from neuronkit.checks import Variable
        return Variable('traced_scores', shape=(4,))
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_traced_scores_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_traced_outputs_form(env):
    """traced_outputs is four numbers (form only)."""

    def test_traced_outputs_form():
        """traced_outputs is four numbers (form only)."""
        from neuronkit.checks import Variable
        return Variable('traced_outputs', shape=(4,))
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_traced_outputs_form).run_or_return(env)

