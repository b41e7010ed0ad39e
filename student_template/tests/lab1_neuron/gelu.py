from otter.test_files import test_case

OK_FORMAT = False

name = "gelu"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """gelu is right on a few inputs, and leaves them unchanged."""

    def test_example():
        """gelu is right on a few inputs, and leaves them unchanged."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.functions import create_call
        z = np.array([-2.0, -0.5, -0.05, 0.0, 0.05, 1.5])
        expected = [-0.0455003, -0.1542688, -0.0240031, 0, 0.0259969, 1.3997892]
        return create_call('gelu', z, unchanged=True, gives=expected)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_extreme_example(env):
    """gelu is finite and right from -1000 to 1000."""

    def test_extreme_example():
        """gelu is finite and right from -1000 to 1000."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.functions import create_call
        z = np.array([1000.0, 20.0, 1.0, -20.0, -1000.0])
        return create_call('gelu', z, gives=[1000, 20, 0.8413447, 0, 0])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_extreme_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_integer_example(env):
    """gelu takes an integer array with three axes."""

    def test_integer_example():
        """gelu takes an integer array with three axes."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.functions import create_call
        z = np.array([[[2, -1], [0, 1]]])
        return create_call('gelu', z, gives=[[[1.9544997, -0.1586553], [0, 0.8413447]]])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_integer_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_scalar_example(env):
    """gelu takes a plain number."""

    def test_scalar_example():
        """gelu takes a plain number."""
        from neuronkit.lab1_neuron.checks.functions import create_call
        yield create_call('gelu', -1.0, gives=-0.1586553)
        yield create_call('gelu', 2, gives=1.9544997)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_scalar_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """gelu is written by hand."""

    def test_by_hand():
        """gelu is written by hand."""
        from neuronkit.lab1_neuron.checks.functions import create_public_by_hand
        return create_public_by_hand('gelu')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_by_hand).run_or_return(env)

