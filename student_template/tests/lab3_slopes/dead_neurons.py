from otter.test_files import test_case

OK_FORMAT = False

name = "dead_neurons"
points = None

@test_case(points=0.0, hidden=False)
def test_sparse_example(env):
    """A neuron that is active for even one photo is alive."""

    def test_sparse_example():
        """A neuron that is active for even one photo is alive."""
        import numpy as np
        from neuronkit.lab3_slopes.checks.layers import check_dead_neurons
        Z = np.array([[-1.0, 2.0, -3.0, 3.0], [-2.0, 1.0, 1.0, -1.0], [-4.0, 5.0, -2.0, 1.0]])
        return check_dead_neurons(Z, gives=[True, False, False, False])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_sparse_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_zero_example(env):
    """Exactly zero is inactive, and barely positive is active."""

    def test_zero_example():
        """Exactly zero is inactive, and barely positive is active."""
        import numpy as np
        from neuronkit.lab3_slopes.checks.layers import check_dead_neurons
        Z = np.array([[0.0, 0.001, -1.0], [-2.0, -2.0, -1.0]])
        return check_dead_neurons(Z, gives=[True, False, True])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_zero_example).run_or_return(env)

