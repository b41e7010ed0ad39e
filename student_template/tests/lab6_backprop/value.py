from otter.test_files import test_case

OK_FORMAT = False

name = "value"
points = None

@test_case(points=0.0, hidden=False)
def test_chain_example(env):
    """A product and a sum, with each value used once."""

    def test_chain_example():
        """A product and a sum, with each value used once."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.autograd import check_value_graph
        return check_value_graph(examples.GRAPH_CHAIN)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_chain_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_relu_example(env):
    """ReLU of a positive and of a negative value."""

    def test_relu_example():
        """ReLU of a positive and of a negative value."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.autograd import check_value_graph
        return check_value_graph(examples.GRAPH_RELU)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_relu_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_reuse_example(env):
    """Values that are used more than once. Value is written by hand."""

    def test_reuse_example():
        """Values that are used more than once. Value is written by hand."""
        from neuronkit.checks import ByHand
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.autograd import check_value_graph
        yield check_value_graph(examples.GRAPH_REUSE)
        yield ByHand('Value')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_reuse_example).run_or_return(env)

