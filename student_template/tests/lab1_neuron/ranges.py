from otter.test_files import test_case

OK_FORMAT = False

name = "ranges"
points = None

@test_case(points=0.0, hidden=False)
def test_sigmoid_range_form(env):
    """sigmoid_range is a pair (low, high)."""
    from neuronkit.lab1_neuron.checks.typed_answers import read_range
    read_range(env, 'sigmoid_range')

@test_case(points=0.0, hidden=False)
def test_tanh_range_form(env):
    """tanh_range is a pair (low, high)."""
    from neuronkit.lab1_neuron.checks.typed_answers import read_range
    read_range(env, 'tanh_range')

@test_case(points=0.0, hidden=False)
def test_relu_range_form(env):
    """relu_range is a pair (low, high)."""
    from neuronkit.lab1_neuron.checks.typed_answers import read_range
    read_range(env, 'relu_range')

@test_case(points=0.0, hidden=False)
def test_leaky_relu_range_form(env):
    """leaky_relu_range is a pair (low, high)."""
    from neuronkit.lab1_neuron.checks.typed_answers import read_range
    read_range(env, 'leaky_relu_range')

@test_case(points=0.0, hidden=False)
def test_zero_centred_form(env):
    """centred_activation is one of the names."""
    from neuronkit.lab1_neuron.checks.typed_answers import read_activation
    read_activation(env, 'centred_activation')

@test_case(points=0.0, hidden=False)
def test_non_monotonic_form(env):
    """dipping_activations lists some of the names."""
    from neuronkit.lab1_neuron.checks.typed_answers import read_activations
    read_activations(env, 'dipping_activations')

@test_case(points=0.0, hidden=False)
def test_softmax_total_form(env):
    """softmax_table_total is one number."""
    from neuronkit.checks import read_number
    read_number(env, 'softmax_table_total')

