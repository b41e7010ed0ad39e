from otter.test_files import test_case

OK_FORMAT = False

name = "initialization"
points = None

@test_case(points=0.0, hidden=False)
def test_form(env):
    """The answers are a list of names, a probability and a count, and you have an id (form only)."""
    from neuronkit.checks import Choices, read_count, read_number, report_all_failures
    from neuronkit.lab6_backprop.checks.typed_answers import PARAMETERS
    from neuronkit.variants import student_id
    report_all_failures(env, Choices('zero_start_changes', PARAMETERS), lambda env: read_number(env, 'zero_start_probability', minimum=0, maximum=1), lambda env: read_count(env, 'constant_start_row_count', minimum=1), student_id)

