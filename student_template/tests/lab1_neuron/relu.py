from otter.test_files import test_case

OK_FORMAT = False

name = "relu"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """relu is right on a few inputs, and leaves them unchanged."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.functions import expect_result
    z = np.array([-2.0, -0.5, -0.05, 0.0, 0.05, 1.5])
    expected = [0, 0, 0, 0, 0.05, 1.5]
    expect_result(env, 'relu', z, unchanged=True, gives=expected)

@test_case(points=0.0, hidden=False)
def test_extreme_example(env):
    """relu is finite and right from -1000 to 1000."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.functions import expect_result
    z = np.array([1000.0, 20.0, 1.0, -20.0, -1000.0])
    expect_result(env, 'relu', z, gives=[1000, 20, 1, 0, 0])

@test_case(points=0.0, hidden=False)
def test_integer_example(env):
    """relu takes an integer array with three axes."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.functions import expect_result
    z = np.array([[[2, -1], [0, 1]]])
    expect_result(env, 'relu', z, gives=[[[2, 0], [0, 1]]])

@test_case(points=0.0, hidden=False)
def test_scalar_example(env):
    """relu takes a plain number."""
    from neuronkit.lab1_neuron.checks.functions import expect_result
    expect_result(env, 'relu', -1.0, gives=0)
    expect_result(env, 'relu', 2, gives=2)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """relu is written by hand."""
    from neuronkit.lab1_neuron.checks.functions import check_by_hand
    check_by_hand(env, 'relu')

