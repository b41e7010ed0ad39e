from otter.test_files import test_case

OK_FORMAT = False

name = "sigmoid"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """sigmoid is right on a few scores, and leaves them unchanged."""
    import numpy as np
    from neuronkit.lab1_neuron.checks import expect_example
    z = np.array([-2.0, -0.5, 0.0, 1.5])
    expect_example(env, 'sigmoid', z, unchanged=True, gives=[0.119203, 0.377541, 0.5, 0.817574])

@test_case(points=0.0, hidden=False)
def test_extreme_example(env):
    """sigmoid is finite and right at -1000 and 1000."""
    import numpy as np
    from neuronkit.lab1_neuron.checks import expect_example
    expect_example(env, 'sigmoid', np.array([-1000.0, 1.0, 1000.0]), gives=[0, 0.731059, 1])

@test_case(points=0.0, hidden=False)
def test_other_inputs(env):
    """sigmoid takes a table of integers, and a plain number."""
    import numpy as np
    from neuronkit.lab1_neuron.checks import expect_example
    z = np.array([[-1, 0], [1, 2]])
    expect_example(env, 'sigmoid', z, gives=[[0.268941, 0.5], [0.731059, 0.880797]])
    expect_example(env, 'sigmoid', -1.0, gives=0.268941)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """sigmoid is written by hand."""
    from neuronkit.lab1_neuron.checks import check_by_hand
    check_by_hand(env, 'sigmoid')

