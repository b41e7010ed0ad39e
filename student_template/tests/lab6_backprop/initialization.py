from otter.test_files import test_case

OK_FORMAT = False

name = "initialization"
points = None

@test_case(points=0.0, hidden=False)
def test_form(env):
    """The answers are a list of names, a probability and a count, and you have an id (form only)."""
    from neuronkit.lab6_backprop.checks.typed_answers import check_initialization_form
    check_initialization_form(env)

