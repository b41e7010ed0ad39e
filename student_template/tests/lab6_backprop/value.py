from otter.test_files import test_case

OK_FORMAT = False

name = "value"
points = None

@test_case(points=0.0, hidden=False)
def test_chain_example(env):
    """A product and a sum, with each value used once."""
    from neuronkit.lab6_backprop.checks import examples
    from neuronkit.lab6_backprop.checks.autograd import check_value_graph
    check_value_graph(env, examples.GRAPH_CHAIN)

@test_case(points=0.0, hidden=False)
def test_relu_example(env):
    """ReLU of a positive and of a negative value."""
    from neuronkit.lab6_backprop.checks import examples
    from neuronkit.lab6_backprop.checks.autograd import check_value_graph
    check_value_graph(env, examples.GRAPH_RELU)

@test_case(points=0.0, hidden=False)
def test_reuse_example(env):
    """Values that are used more than once. Value is written by hand."""
    from neuronkit.checks import by_hand
    from neuronkit.lab6_backprop.checks import examples
    from neuronkit.lab6_backprop.checks.autograd import check_value_graph
    check_value_graph(env, examples.GRAPH_REUSE)
    by_hand(env, 'Value')

