from otter.test_files import test_case

OK_FORMAT = False

name = "collapse"
points = None

@test_case(points=0.0, hidden=False)
def test_weights(env):
    """W is right for two small layers."""
    from neuronkit.lab2_xor.checks.functions import check_collapse
    layers = [[[1, 2], [0, 1]], [1, -1], [[3, 0], [1, 2]], [10, 20]]
    check_collapse(env, layers, W=[[3, 6], [1, 4]])

@test_case(points=0.0, hidden=False)
def test_biases(env):
    """b is right for two small layers."""
    from neuronkit.lab2_xor.checks.functions import check_collapse
    layers = [[[1, 2], [0, 1]], [1, -1], [[3, 0], [1, 2]], [10, 20]]
    check_collapse(env, layers, b=[13, 19])

@test_case(points=0.0, hidden=False)
def test_three_sizes(env):
    """The numbers of inputs, hidden neurons and outputs may all differ."""
    from neuronkit.lab2_xor.checks.functions import check_collapse
    layers = [[[1, 0], [0, 1], [2, 2]], [1, 2, 3], [[1, -1, 2]], [4]]
    check_collapse(env, layers, W=[[5, 3]], b=[9])

