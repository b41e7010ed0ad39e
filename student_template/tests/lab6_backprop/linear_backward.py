from otter.test_files import test_case

OK_FORMAT = False

name = "linear_backward"
points = None

@test_case(points=0.0, hidden=False)
def test_square_example(env):
    """Two examples, two inputs and two neurons."""

    def test_square_example():
        """Two examples, two inputs and two neurons."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.layers import check_linear_backward
        return check_linear_backward(examples.LINEAR_SQUARE)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_square_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_one_neuron_example(env):
    """Three examples, two inputs and one neuron."""

    def test_one_neuron_example():
        """Three examples, two inputs and one neuron."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.layers import check_linear_backward
        return check_linear_backward(examples.LINEAR_ONE_NEURON)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_one_neuron_example).run_or_return(env)

