from otter.test_files import test_case

OK_FORMAT = False

name = "mlp_forward"
points = None

@test_case(points=0.0, hidden=False)
def test_two_layer_example(env):
    """The logits and the cache of a network of two layers."""

    def test_two_layer_example():
        """The logits and the cache of a network of two layers."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.network import check_mlp_forward
        return check_mlp_forward(examples.FORWARD_TWO_LAYERS)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_two_layer_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_three_layer_example(env):
    """The logits and the cache of a network of three layers."""

    def test_three_layer_example():
        """The logits and the cache of a network of three layers."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.network import check_mlp_forward
        return check_mlp_forward(examples.FORWARD_THREE_LAYERS)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_three_layer_example).run_or_return(env)

