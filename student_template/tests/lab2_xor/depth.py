from otter.test_files import test_case

OK_FORMAT = False

name = "depth"
points = None

@test_case(points=0.0, hidden=False)
def test_deep_neurons_form(env):
    """deep_neurons is a whole number (form only)."""
    from neuronkit.checks import read_count
    read_count(env, 'deep_neurons')

@test_case(points=0.0, hidden=False)
def test_wide_neurons_form(env):
    """wide_neurons is a whole number (form only)."""
    from neuronkit.checks import read_count
    read_count(env, 'wide_neurons')

