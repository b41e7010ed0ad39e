from otter.test_files import test_case

OK_FORMAT = False

name = "student_id"
points = None

@test_case(points=0.0, hidden=False)
def test_id_is_given(env):
    """student_id holds your id."""
    from neuronkit.variants import student_id
    student_id(env)

