from otter.test_files import test_case

OK_FORMAT = False

name = "learning_curves"
points = None

@test_case(points=0.0, hidden=False)
def test_run_1_form(env):
    """next_step_1 names one of the steps."""
    from neuronkit.checks import read_choice
    from neuronkit.lab4_outputs.checks.typed_answers import STEPS
    from neuronkit.variants import student_id
    student_id(env)
    read_choice(env, 'next_step_1', STEPS)

@test_case(points=0.0, hidden=False)
def test_run_2_form(env):
    """next_step_2 names one of the steps."""
    from neuronkit.checks import read_choice
    from neuronkit.lab4_outputs.checks.typed_answers import STEPS
    from neuronkit.variants import student_id
    student_id(env)
    read_choice(env, 'next_step_2', STEPS)

@test_case(points=0.0, hidden=False)
def test_run_3_form(env):
    """next_step_3 names one of the steps."""
    from neuronkit.checks import read_choice
    from neuronkit.lab4_outputs.checks.typed_answers import STEPS
    from neuronkit.variants import student_id
    student_id(env)
    read_choice(env, 'next_step_3', STEPS)

@test_case(points=0.0, hidden=False)
def test_run_4_form(env):
    """next_step_4 names one of the steps."""
    from neuronkit.checks import read_choice
    from neuronkit.lab4_outputs.checks.typed_answers import STEPS
    from neuronkit.variants import student_id
    student_id(env)
    read_choice(env, 'next_step_4', STEPS)

@test_case(points=0.0, hidden=False)
def test_run_5_form(env):
    """next_step_5 names one of the steps."""
    from neuronkit.checks import read_choice
    from neuronkit.lab4_outputs.checks.typed_answers import STEPS
    from neuronkit.variants import student_id
    student_id(env)
    read_choice(env, 'next_step_5', STEPS)

