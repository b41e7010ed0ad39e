from otter.test_files import test_case

OK_FORMAT = False

name = "training"
points = None

@test_case(points=0.0, hidden=False)
def test_wider_layer_succeeds_form(env):
    """wider_layer_succeeds is one of its options (form only)."""
    from neuronkit.checks import read_choice
    from neuronkit.lab2_xor.checks.parsing import WIDTH_EFFECTS
    read_choice(env, 'wider_layer_succeeds', WIDTH_EFFECTS)

@test_case(points=0.0, hidden=False)
def test_width_two_fails_because_form(env):
    """width_two_fails_because is one of its options (form only)."""
    from neuronkit.checks import read_choice
    from neuronkit.lab2_xor.checks.parsing import FAILURE_CAUSES
    read_choice(env, 'width_two_fails_because', FAILURE_CAUSES)

