from otter.test_files import test_case

OK_FORMAT = False

name = "mlp_backward"
points = None

@test_case(points=0.0, hidden=False)
def test_two_layer_example(env):
    """The gradients of a network of two layers. The arguments are left unchanged."""

    def test_two_layer_example():
        """The gradients of a network of two layers. The arguments are left unchanged."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.network import check_mlp_backward
        return check_mlp_backward(examples.BACKWARD_TWO_LAYERS, unchanged=True)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_two_layer_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_three_layer_example(env):
    """The gradients of a network of three layers."""

    def test_three_layer_example():
        """The gradients of a network of three layers."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.network import check_mlp_backward
        return check_mlp_backward(examples.BACKWARD_THREE_LAYERS)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_three_layer_example).run_or_return(env)

