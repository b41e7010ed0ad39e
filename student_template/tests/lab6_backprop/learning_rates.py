from otter.test_files import test_case

OK_FORMAT = False

name = "learning_rates"
points = None

@test_case(points=0.0, hidden=False)
def test_form(env):
    """Both answers are numbers, and you have an id (form only)."""
    from neuronkit.checks import Variable, report_all_failures
    from neuronkit.variants import student_id
    report_all_failures(env, Variable('one_step_rate'), Variable('divergence_rate'), student_id)

