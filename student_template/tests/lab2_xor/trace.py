from otter.test_files import test_case

OK_FORMAT = False

name = "trace"
points = None

@test_case(points=0.0, hidden=False)
def test_traced_hidden_form(env):
    """traced_hidden is four pairs of numbers (form only)."""
    from neuronkit.lab2_xor.checks.parsing import read_finite
    read_finite(env, 'traced_hidden', (4, 2))

@test_case(points=0.0, hidden=False)
def test_traced_scores_form(env):
    """traced_scores is four numbers (form only)."""
    from neuronkit.lab2_xor.checks.parsing import read_finite
    read_finite(env, 'traced_scores', (4,))

@test_case(points=0.0, hidden=False)
def test_traced_outputs_form(env):
    """traced_outputs is four numbers (form only)."""
    from neuronkit.lab2_xor.checks.parsing import read_finite
    read_finite(env, 'traced_outputs', (4,))

