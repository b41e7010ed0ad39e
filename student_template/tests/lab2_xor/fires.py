from otter.test_files import test_case

OK_FORMAT = False

name = "fires"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """The neuron fires for pre-activations above 0 and is quiet below."""

    def test_example():
        """The neuron fires for pre-activations above 0 and is quiet below."""
        from neuronkit.lab2_xor.checks.functions import check_fires
        X = [[2.0, 1.0], [0.0, 3.0], [0.25, 0.0], [1.0, 0.0], [0.0, 1.0]]
        return check_fires(X, [2.0, -1.0], -1.5, gives=[1, 0, 0, 1, 0])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_zero(env):
    """A pre-activation of exactly 0 does not fire, and one just above 0 does."""

    def test_zero():
        """A pre-activation of exactly 0 does not fire, and one just above 0 does."""
        from neuronkit.lab2_xor.checks.functions import check_fires
        X = [[1.0], [2.0], [2.001], [3.0]]
        return check_fires(X, [0.5], -1.0, gives=[0, 0, 1, 1])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_zero).run_or_return(env)

