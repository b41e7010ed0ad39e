from otter.test_files import test_case

OK_FORMAT = False

name = "mlp"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """mlp feeds the first layer's output to the second, and leaves its arrays unchanged."""

    def test_example():
        """mlp feeds the first layer's output to the second, and leaves its arrays unchanged."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.arguments import cube
        from neuronkit.lab1_neuron.checks.functions import create_call
        X = np.array([[1.0, 2.0], [3.0, 4.0]])
        first = (np.array([[1.0, -1.0], [0.0, 1.0]]), np.array([-1.0, -1.0]), np.abs)
        second = (np.array([[0.5, 1.0], [-1.0, 0.0]]), np.array([1.0, 0.0]), cube)
        return create_call('mlp', X, [first, second], unchanged=True, gives=[[27, -8], [125, -8]])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_one_layer_example(env):
    """mlp is right on a single layer."""

    def test_one_layer_example():
        """mlp is right on a single layer."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.arguments import cube
        from neuronkit.lab1_neuron.checks.functions import create_call
        only = (np.array([[2.0, -1.0]]), np.array([-2.0]), cube)
        return create_call('mlp', np.array([[1.0, 2.0]]), [only], gives=[[-8]])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_one_layer_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_deeper_example(env):
    """mlp is right on three layers of different sizes."""

    def test_deeper_example():
        """mlp is right on three layers of different sizes."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.arguments import cube, identity
        from neuronkit.lab1_neuron.checks.functions import create_call
        first = (np.array([[1.0], [-1.0]]), np.array([0.0, 1.0]), np.abs)
        second = (np.array([[1.0, 2.0]]), np.array([-3.0]), cube)
        third = (np.array([[10.0]]), np.array([-1.0]), identity)
        return create_call('mlp', np.array([[-1.0], [1.0]]), [first, second, third], gives=[[79], [-81]])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_deeper_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """mlp is written by hand."""

    def test_by_hand():
        """mlp is written by hand."""
        from neuronkit.lab1_neuron.checks.functions import create_public_by_hand
        return create_public_by_hand('mlp')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_by_hand).run_or_return(env)

