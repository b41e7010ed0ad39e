from otter.test_files import test_case

OK_FORMAT = False

name = "relu_backward"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """Gradients of both signs meet pre-activations of both signs. The inputs are left unchanged."""

    def test_example():
        """Gradients of both signs meet pre-activations of both signs. The inputs are left unchanged."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.layers import check_relu_backward
        return check_relu_backward(examples.RELU, unchanged=True)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_example).run_or_return(env)

