from otter.test_files import test_case

OK_FORMAT = False

name = "tanh"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """tanh is right on a few inputs, and leaves them unchanged."""

    def test_example():
        """tanh is right on a few inputs, and leaves them unchanged."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.functions import create_call
        z = np.array([-2.0, -0.5, -0.05, 0.0, 0.05, 1.5])
        expected = [-0.9640276, -0.4621172, -0.0499584, 0, 0.0499584, 0.9051483]
        return create_call('tanh', z, unchanged=True, gives=expected)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_extreme_example(env):
    """tanh is finite and right from -1000 to 1000."""

    def test_extreme_example():
        """tanh is finite and right from -1000 to 1000."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.functions import create_call
        z = np.array([1000.0, 20.0, 1.0, -20.0, -1000.0])
        return create_call('tanh', z, gives=[1, 1, 0.7615942, -1, -1])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_extreme_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_integer_example(env):
    """tanh takes an integer array with three axes."""

    def test_integer_example():
        """tanh takes an integer array with three axes."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.functions import create_call
        z = np.array([[[2, -1], [0, 1]]])
        return create_call('tanh', z, gives=[[[0.9640276, -0.7615942], [0, 0.7615942]]])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_integer_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_scalar_example(env):
    """tanh takes a plain number."""

    def test_scalar_example():
        """tanh takes a plain number."""
        from neuronkit.lab1_neuron.checks.functions import create_call
        yield create_call('tanh', -1.0, gives=-0.7615942)
        yield create_call('tanh', 2, gives=0.9640276)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_scalar_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """tanh is written by hand."""

    def test_by_hand():
        """tanh is written by hand."""
        from neuronkit.lab1_neuron.checks.functions import create_public_by_hand
        return create_public_by_hand('tanh')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_by_hand).run_or_return(env)

