from otter.test_files import test_case

OK_FORMAT = False

name = "linear_backward"
points = None

@test_case(points=0.0, hidden=False)
def test_square_example(env):
    """Two examples, two inputs and two neurons."""
    from neuronkit.lab6_backprop.checks import examples
    from neuronkit.lab6_backprop.checks.layers import check_linear_backward
    check_linear_backward(env, examples.LINEAR_SQUARE)

@test_case(points=0.0, hidden=False)
def test_one_neuron_example(env):
    """Three examples, two inputs and one neuron."""
    from neuronkit.lab6_backprop.checks import examples
    from neuronkit.lab6_backprop.checks.layers import check_linear_backward
    check_linear_backward(env, examples.LINEAR_ONE_NEURON)

