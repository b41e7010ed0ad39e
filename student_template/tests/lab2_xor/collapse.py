from otter.test_files import test_case

OK_FORMAT = False

name = "collapse"
points = None

@test_case(points=0.0, hidden=False)
def test_weights(env):
    """W is right for two small layers."""

    def test_weights():
        """W is right for two small layers."""
        from neuronkit.lab2_xor.checks.functions import check_collapse
        layers = [[[1, 2], [0, 1]], [1, -1], [[3, 0], [1, 2]], [10, 20]]
        return check_collapse(layers, W=[[3, 6], [1, 4]], b=[13, 19], graded='W')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_weights).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_biases(env):
    """b is right for two small layers."""

    def test_biases():
        """b is right for two small layers."""
        from neuronkit.lab2_xor.checks.functions import check_collapse
        layers = [[[1, 2], [0, 1]], [1, -1], [[3, 0], [1, 2]], [10, 20]]
        return check_collapse(layers, W=[[3, 6], [1, 4]], b=[13, 19], graded='b')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_biases).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_three_sizes(env):
    """The numbers of inputs, hidden neurons and outputs may all differ."""

    def test_three_sizes():
        """The numbers of inputs, hidden neurons and outputs may all differ."""
        from neuronkit.lab2_xor.checks.functions import check_collapse
        layers = [[[1, 0], [0, 1], [2, 2]], [1, 2, 3], [[1, -1, 2]], [4]]
        return check_collapse(layers, W=[[5, 3]], b=[9], graded='W, b')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_three_sizes).run_or_return(env)

