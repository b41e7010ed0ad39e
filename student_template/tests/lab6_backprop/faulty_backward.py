from otter.test_files import test_case

OK_FORMAT = False

name = "faulty_backward"
points = None

@test_case(points=0.0, hidden=False)
def test_form(env):
    """The answers are a penalty's name and a number, and you have an id (form only)."""
    from neuronkit.lab6_backprop.checks.typed_answers import check_penalty_form
    check_penalty_form(env)

