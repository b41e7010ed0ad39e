from otter.test_files import test_case

OK_FORMAT = False

name = "tag_ceiling"
points = None

@test_case(points=0.0, hidden=False)
def test_form(env):
    """tag_ceiling is a probability."""
    from neuronkit.checks import read_number
    from neuronkit.variants import student_id
    student_id(env)
    read_number(env, 'tag_ceiling', minimum=0, maximum=1)

