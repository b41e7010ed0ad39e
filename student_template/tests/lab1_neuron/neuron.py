from otter.test_files import test_case

OK_FORMAT = False

name = "neuron"
points = None

@test_case(points=0.0, hidden=False)
def test_identity_example(env):
    """With an f that changes nothing, neuron gives the pre-activation from the picture."""

    def test_identity_example():
        """With an f that changes nothing, neuron gives the pre-activation from the picture."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.arguments import identity
        from neuronkit.lab1_neuron.checks.functions import create_call
        x, w = (np.array([0.8, 0.5, 0.4]), np.array([3.0, 2.0, -1.0]))
        return create_call('neuron', x, w, -2.0, identity, unchanged=True, gives=1)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_identity_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_activation_example(env):
    """neuron applies the f that it is given to the whole pre-activation."""

    def test_activation_example():
        """neuron applies the f that it is given to the whole pre-activation."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.arguments import cube
        from neuronkit.lab1_neuron.checks.functions import create_call
        x, w = (np.array([1.0, 2.0]), np.array([0.5, -2.0]))
        return create_call('neuron', x, w, 1.0, cube, gives=-15.625)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_activation_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_length_example(env):
    """neuron is right for one input, and for five."""

    def test_length_example():
        """neuron is right for one input, and for five."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.arguments import cube
        from neuronkit.lab1_neuron.checks.functions import create_call
        yield create_call('neuron', np.array([-2.0]), np.array([-3.0]), -4.0, cube, gives=8)
        x, w = (np.array([1.0, -2.0, 3.0, 4.0, 5.0]), np.array([2.0, 1.0, -1.0, 0.5, 1.0]))
        yield create_call('neuron', x, w, -1.0, cube, gives=27)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_length_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """neuron is written by hand."""

    def test_by_hand():
        """neuron is written by hand."""
        from neuronkit.lab1_neuron.checks.functions import create_public_by_hand
        return create_public_by_hand('neuron')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_by_hand).run_or_return(env)

