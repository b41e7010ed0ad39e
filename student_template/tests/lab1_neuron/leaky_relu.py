from otter.test_files import test_case

OK_FORMAT = False

name = "leaky_relu"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """leaky_relu is right on a few inputs, and leaves them unchanged."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.functions import expect_result
    z = np.array([-2.0, -0.5, -0.05, 0.0, 0.05, 1.5])
    expected = [-0.02, -0.005, -0.0005, 0, 0.05, 1.5]
    expect_result(env, 'leaky_relu', z, unchanged=True, gives=expected)

@test_case(points=0.0, hidden=False)
def test_alpha_example(env):
    """leaky_relu uses the alpha that it is given."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.functions import expect_result
    z = np.array([3.0, -1.0, -10.0])
    expect_result(env, 'leaky_relu', z, alpha=0.2, gives=[3, -0.2, -2])
    expect_result(env, 'leaky_relu', z, alpha=0.0, gives=[3, 0, 0])
    expect_result(env, 'leaky_relu', z, alpha=1.0, gives=[3, -1, -10])

@test_case(points=0.0, hidden=False)
def test_extreme_example(env):
    """leaky_relu is finite and right from -1000 to 1000."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.functions import expect_result
    z = np.array([1000.0, 20.0, 1.0, -20.0, -1000.0])
    expect_result(env, 'leaky_relu', z, gives=[1000, 20, 1, -0.2, -10])

@test_case(points=0.0, hidden=False)
def test_integer_example(env):
    """leaky_relu takes an integer array with three axes."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.functions import expect_result
    z = np.array([[[2, -1], [0, 1]]])
    expect_result(env, 'leaky_relu', z, gives=[[[2, -0.01], [0, 1]]])

@test_case(points=0.0, hidden=False)
def test_scalar_example(env):
    """leaky_relu takes a plain number."""
    from neuronkit.lab1_neuron.checks.functions import expect_result
    expect_result(env, 'leaky_relu', -1.0, gives=-0.01)
    expect_result(env, 'leaky_relu', 2, gives=2)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """leaky_relu is written by hand."""
    from neuronkit.lab1_neuron.checks.functions import check_by_hand
    check_by_hand(env, 'leaky_relu')

