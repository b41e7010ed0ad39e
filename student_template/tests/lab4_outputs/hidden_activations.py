from otter.test_files import test_case

OK_FORMAT = False

name = "hidden_activations"
points = None

@test_case(points=0.0, hidden=False)
def test_bend_in_transformer_form(env):
    """bend_in_transformer names one of the activations."""
    from neuronkit.checks import read_choice
    from neuronkit.lab4_outputs.checks.typed_answers import HIDDEN_ACTIVATIONS
    read_choice(env, 'bend_in_transformer', HIDDEN_ACTIVATIONS)

@test_case(points=0.0, hidden=False)
def test_bend_first_try_form(env):
    """bend_first_try names one of the activations."""
    from neuronkit.checks import read_choice
    from neuronkit.lab4_outputs.checks.typed_answers import HIDDEN_ACTIVATIONS
    read_choice(env, 'bend_first_try', HIDDEN_ACTIVATIONS)

@test_case(points=0.0, hidden=False)
def test_bend_after_dying_form(env):
    """bend_after_dying names one of the activations."""
    from neuronkit.checks import read_choice
    from neuronkit.lab4_outputs.checks.typed_answers import HIDDEN_ACTIVATIONS
    read_choice(env, 'bend_after_dying', HIDDEN_ACTIVATIONS)

