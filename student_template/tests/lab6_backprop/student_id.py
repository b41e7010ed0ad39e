from otter.test_files import test_case

OK_FORMAT = False

name = "student_id"
points = None

@test_case(points=0.0, hidden=False)
def test_id_is_typed(env):
    """An id has been typed."""
    from neuronkit.variants import student_id
    student_id(env)

