from otter.test_files import test_case

OK_FORMAT = False

name = "faulty_backward"
points = None

@test_case(points=0.0, hidden=False)
def test_form(env):
    """The answers are a penalty's name and a number, and you have an id (form only)."""
    from neuronkit.checks import Choice, read_number, report_all_failures
    from neuronkit.lab6_backprop.variants import PENALTY_NAMES
    from neuronkit.variants import student_id
    penalty = Choice('faulty_penalty', PENALTY_NAMES)
    report_all_failures(env, penalty, lambda env: read_number(env, 'largest_error', minimum=0), student_id)

