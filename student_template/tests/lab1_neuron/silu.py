from otter.test_files import test_case

OK_FORMAT = False

name = "silu"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """silu is right on a few inputs, and leaves them unchanged."""

    def test_example():
        """silu is right on a few inputs, and leaves them unchanged."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.functions import create_call
        z = np.array([-2.0, -0.5, -0.05, 0.0, 0.05, 1.5])
        expected = [-0.2384058, -0.1887703, -0.0243751, 0, 0.0256249, 1.2263617]
        return create_call('silu', z, unchanged=True, gives=expected)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_extreme_example(env):
    """silu is finite and right from -1000 to 1000."""

    def test_extreme_example():
        """silu is finite and right from -1000 to 1000."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.functions import create_call
        z = np.array([1000.0, 20.0, 1.0, -20.0, -1000.0])
        return create_call('silu', z, gives=[1000, 20, 0.7310586, 0, 0])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_extreme_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_integer_example(env):
    """silu takes an integer array with three axes."""

    def test_integer_example():
        """silu takes an integer array with three axes."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.functions import create_call
        z = np.array([[[2, -1], [0, 1]]])
        return create_call('silu', z, gives=[[[1.7615942, -0.2689414], [0, 0.7310586]]])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_integer_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_scalar_example(env):
    """silu takes a plain number."""

    def test_scalar_example():
        """silu takes a plain number."""
        from neuronkit.lab1_neuron.checks.functions import create_call
        yield create_call('silu', -1.0, gives=-0.2689414)
        yield create_call('silu', 2, gives=1.7615942)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_scalar_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """silu is written by hand."""

    def test_by_hand():
        """silu is written by hand."""
        from neuronkit.lab1_neuron.checks.functions import create_public_by_hand
        return create_public_by_hand('silu')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_by_hand).run_or_return(env)

