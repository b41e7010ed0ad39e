from otter.test_files import test_case

OK_FORMAT = False

name = "loss_floor"
points = None

@test_case(points=0.0, hidden=False)
def test_form(env):
    """loss_floor is a number that a loss could be."""
    from neuronkit.checks import read_number
    from neuronkit.variants import student_id
    student_id(env)
    read_number(env, 'loss_floor', minimum=0)

