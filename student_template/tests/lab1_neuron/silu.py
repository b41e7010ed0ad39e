from otter.test_files import test_case

OK_FORMAT = False

name = "silu"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """silu is right on a few inputs, and leaves them unchanged."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.functions import expect_result
    z = np.array([-2.0, -0.5, -0.05, 0.0, 0.05, 1.5])
    expected = [-0.2384058, -0.1887703, -0.0243751, 0, 0.0256249, 1.2263617]
    expect_result(env, 'silu', z, unchanged=True, gives=expected)

@test_case(points=0.0, hidden=False)
def test_extreme_example(env):
    """silu is finite and right from -1000 to 1000."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.functions import expect_result
    z = np.array([1000.0, 20.0, 1.0, -20.0, -1000.0])
    expect_result(env, 'silu', z, gives=[1000, 20, 0.7310586, 0, 0])

@test_case(points=0.0, hidden=False)
def test_integer_example(env):
    """silu takes an integer array with three axes."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.functions import expect_result
    z = np.array([[[2, -1], [0, 1]]])
    expect_result(env, 'silu', z, gives=[[[1.7615942, -0.2689414], [0, 0.7310586]]])

@test_case(points=0.0, hidden=False)
def test_scalar_example(env):
    """silu takes a plain number."""
    from neuronkit.lab1_neuron.checks.functions import expect_result
    expect_result(env, 'silu', -1.0, gives=-0.2689414)
    expect_result(env, 'silu', 2, gives=1.7615942)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """silu is written by hand."""
    from neuronkit.lab1_neuron.checks.functions import check_by_hand
    check_by_hand(env, 'silu')

