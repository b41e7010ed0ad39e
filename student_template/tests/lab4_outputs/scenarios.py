from otter.test_files import test_case

OK_FORMAT = False

name = "scenarios"
points = None

@test_case(points=0.0, hidden=False)
def test_pick_a_form(env):
    """pick_a has three parts that agree with each other."""
    from neuronkit.lab4_outputs.checks.typed_answers import read_pick
    from neuronkit.variants import student_id
    student_id(env)
    read_pick(env, 'pick_a')

@test_case(points=0.0, hidden=False)
def test_pick_b_form(env):
    """pick_b has three parts that agree with each other."""
    from neuronkit.lab4_outputs.checks.typed_answers import read_pick
    from neuronkit.variants import student_id
    student_id(env)
    read_pick(env, 'pick_b')

@test_case(points=0.0, hidden=False)
def test_pick_c_form(env):
    """pick_c has three parts that agree with each other."""
    from neuronkit.lab4_outputs.checks.typed_answers import read_pick
    from neuronkit.variants import student_id
    student_id(env)
    read_pick(env, 'pick_c')

@test_case(points=0.0, hidden=False)
def test_pick_d_form(env):
    """pick_d has three parts that agree with each other."""
    from neuronkit.lab4_outputs.checks.typed_answers import read_pick
    from neuronkit.variants import student_id
    student_id(env)
    read_pick(env, 'pick_d')

@test_case(points=0.0, hidden=False)
def test_pick_e_form(env):
    """pick_e has three parts that agree with each other."""
    from neuronkit.lab4_outputs.checks.typed_answers import read_pick
    from neuronkit.variants import student_id
    student_id(env)
    read_pick(env, 'pick_e')

@test_case(points=0.0, hidden=False)
def test_pick_f_form(env):
    """pick_f has three parts that agree with each other."""
    from neuronkit.lab4_outputs.checks.typed_answers import read_pick
    from neuronkit.variants import student_id
    student_id(env)
    read_pick(env, 'pick_f')

