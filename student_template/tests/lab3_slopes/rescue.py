from otter.test_files import test_case

OK_FORMAT = False

name = "rescue"
points = None

@test_case(points=0.0, hidden=False)
def test_working_rescue_form(env):
    """working_rescue is one of its options (form only)."""
    from neuronkit.checks import read_choice
    from neuronkit.lab3_slopes.checks.options import RESCUES
    read_choice(env, 'working_rescue', RESCUES)

