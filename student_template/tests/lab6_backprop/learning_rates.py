from otter.test_files import test_case

OK_FORMAT = False

name = "learning_rates"
points = None

@test_case(points=0.0, hidden=False)
def test_form(env):
    """Both answers are numbers, and you have an id (form only)."""
    from neuronkit.lab6_backprop.checks.typed_answers import check_rates_form
    check_rates_form(env)

