from otter.test_files import test_case

OK_FORMAT = False

name = "layer"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """layer gives one row per photo and one column per neuron, and leaves its arrays unchanged."""

    def test_example():
        """layer gives one row per photo and one column per neuron, and leaves its arrays unchanged."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.arguments import cube
        from neuronkit.lab1_neuron.checks.functions import create_call
        X = np.array([[1.0, 2.0], [0.0, -1.0]])
        W, b = (np.array([[1.0, 3.0], [-2.0, 1.0]]), np.array([-1.0, 2.0]))
        return create_call('layer', X, W, b, cube, unchanged=True, gives=[[216, 8], [-64, 1]])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_row_activation_example(env):
    """layer is right for three neurons, with an f that needs a whole row, as softmax does."""

    def test_row_activation_example():
        """layer is right for three neurons, with an f that needs a whole row, as softmax does."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.arguments import subtract_row_mean
        from neuronkit.lab1_neuron.checks.functions import create_call
        X = np.array([[1.0, 2.0], [3.0, 1.0]])
        W, b = (np.array([[1.0, 0.0], [0.0, 1.0], [1.0, -1.0]]), np.array([2.0, -1.0, 0.0]))
        return create_call('layer', X, W, b, subtract_row_mean, gives=[[2, 0, -2], [8 / 3, -7 / 3, -1 / 3]])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_row_activation_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_single_example(env):
    """The result has two axes even for one photo and one neuron."""

    def test_single_example():
        """The result has two axes even for one photo and one neuron."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.arguments import identity
        from neuronkit.lab1_neuron.checks.functions import create_call
        X, W = (np.array([[1.0, 2.0, 3.0]]), np.array([[2.0, 0.5, -1.0]]))
        return create_call('layer', X, W, np.array([1.5]), identity, gives=[[1.5]])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_single_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """layer is written by hand."""

    def test_by_hand():
        """layer is written by hand."""
        from neuronkit.lab1_neuron.checks.functions import create_public_by_hand
        return create_public_by_hand('layer')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_by_hand).run_or_return(env)

