from otter.test_files import test_case

OK_FORMAT = False

name = "leaky_relu"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """leaky_relu is right on a few inputs, and leaves them unchanged."""

    def test_example():
        """leaky_relu is right on a few inputs, and leaves them unchanged."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.functions import create_call
        z = np.array([-2.0, -0.5, -0.05, 0.0, 0.05, 1.5])
        expected = [-0.02, -0.005, -0.0005, 0, 0.05, 1.5]
        return create_call('leaky_relu', z, unchanged=True, gives=expected)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_alpha_example(env):
    """leaky_relu uses the alpha that it is given."""

    def test_alpha_example():
        """leaky_relu uses the alpha that it is given."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.functions import create_call
        z = np.array([3.0, -1.0, -10.0])
        yield create_call('leaky_relu', z, alpha=0.2, gives=[3, -0.2, -2])
        yield create_call('leaky_relu', z, alpha=0.0, gives=[3, 0, 0])
        yield create_call('leaky_relu', z, alpha=1.0, gives=[3, -1, -10])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_alpha_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_extreme_example(env):
    """leaky_relu is finite and right from -1000 to 1000."""

    def test_extreme_example():
        """leaky_relu is finite and right from -1000 to 1000."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.functions import create_call
        z = np.array([1000.0, 20.0, 1.0, -20.0, -1000.0])
        return create_call('leaky_relu', z, gives=[1000, 20, 1, -0.2, -10])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_extreme_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_integer_example(env):
    """leaky_relu takes an integer array with three axes."""

    def test_integer_example():
        """leaky_relu takes an integer array with three axes."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.functions import create_call
        z = np.array([[[2, -1], [0, 1]]])
        return create_call('leaky_relu', z, gives=[[[2, -0.01], [0, 1]]])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_integer_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_scalar_example(env):
    """leaky_relu takes a plain number."""

    def test_scalar_example():
        """leaky_relu takes a plain number."""
        from neuronkit.lab1_neuron.checks.functions import create_call
        yield create_call('leaky_relu', -1.0, gives=-0.01)
        yield create_call('leaky_relu', 2, gives=2)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_scalar_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """leaky_relu is written by hand."""

    def test_by_hand():
        """leaky_relu is written by hand."""
        from neuronkit.lab1_neuron.checks.functions import create_public_by_hand
        return create_public_by_hand('leaky_relu')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_by_hand).run_or_return(env)

