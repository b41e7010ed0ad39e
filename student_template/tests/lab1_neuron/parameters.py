from otter.test_files import test_case

OK_FORMAT = False

name = "parameters"
points = None

@test_case(points=0.0, hidden=False)
def test_inputs_form(env):
    """photo_input_count is one whole number."""
    from neuronkit.checks import read_count
    read_count(env, 'photo_input_count', minimum=1)

@test_case(points=0.0, hidden=False)
def test_first_layer_form(env):
    """first_layer_parameters is one whole number."""
    from neuronkit.checks import read_count
    read_count(env, 'first_layer_parameters', minimum=1)

@test_case(points=0.0, hidden=False)
def test_network_form(env):
    """network_parameters is one whole number."""
    from neuronkit.checks import read_count
    read_count(env, 'network_parameters', minimum=1)

