from otter.test_files import test_case

OK_FORMAT = False

name = "peaks"
points = None

@test_case(points=0.0, hidden=False)
def test_sigmoid_peak_form(env):
    """sigmoid_peak is a number (form only)."""
    from neuronkit.checks import read_number
    read_number(env, 'sigmoid_peak')

@test_case(points=0.0, hidden=False)
def test_sigmoid_peak_at_form(env):
    """sigmoid_peak_at is a number (form only)."""
    from neuronkit.checks import read_number
    read_number(env, 'sigmoid_peak_at')

@test_case(points=0.0, hidden=False)
def test_tanh_peak_form(env):
    """tanh_peak is a number (form only)."""
    from neuronkit.checks import read_number
    read_number(env, 'tanh_peak')

@test_case(points=0.0, hidden=False)
def test_tanh_peak_at_form(env):
    """tanh_peak_at is a number (form only)."""
    from neuronkit.checks import read_number
    read_number(env, 'tanh_peak_at')

