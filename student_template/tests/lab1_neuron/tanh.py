from otter.test_files import test_case

OK_FORMAT = False

name = "tanh"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """tanh is right on a few inputs, and leaves them unchanged."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.functions import expect_result
    z = np.array([-2.0, -0.5, -0.05, 0.0, 0.05, 1.5])
    expected = [-0.9640276, -0.4621172, -0.0499584, 0, 0.0499584, 0.9051483]
    expect_result(env, 'tanh', z, unchanged=True, gives=expected)

@test_case(points=0.0, hidden=False)
def test_extreme_example(env):
    """tanh is finite and right from -1000 to 1000."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.functions import expect_result
    z = np.array([1000.0, 20.0, 1.0, -20.0, -1000.0])
    expect_result(env, 'tanh', z, gives=[1, 1, 0.7615942, -1, -1])

@test_case(points=0.0, hidden=False)
def test_integer_example(env):
    """tanh takes an integer array with three axes."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.functions import expect_result
    z = np.array([[[2, -1], [0, 1]]])
    expect_result(env, 'tanh', z, gives=[[[0.9640276, -0.7615942], [0, 0.7615942]]])

@test_case(points=0.0, hidden=False)
def test_scalar_example(env):
    """tanh takes a plain number."""
    from neuronkit.lab1_neuron.checks.functions import expect_result
    expect_result(env, 'tanh', -1.0, gives=-0.7615942)
    expect_result(env, 'tanh', 2, gives=0.9640276)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """tanh is written by hand."""
    from neuronkit.lab1_neuron.checks.functions import check_by_hand
    check_by_hand(env, 'tanh')

