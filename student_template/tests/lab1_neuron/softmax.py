from otter.test_files import test_case

OK_FORMAT = False

name = "softmax"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """softmax is right on one photo's logits, and leaves them unchanged."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.functions import expect_result
    z = np.array([2.0, 1.0, -1.0])
    expected = [0.7053845, 0.2594965, 0.035119]
    expect_result(env, 'softmax', z, unchanged=True, gives=expected)

@test_case(points=0.0, hidden=False)
def test_batch_example(env):
    """Each row of a matrix gets its own softmax."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.functions import expect_result
    z = np.array([[1.0, 3.0], [0.0, 0.0]])
    expected = [[0.1192029, 0.8807971], [0.5, 0.5]]
    expect_result(env, 'softmax', z, gives=expected)

@test_case(points=0.0, hidden=False)
def test_three_axes_example(env):
    """softmax works along the last axis of an integer array with three axes."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.functions import expect_result
    z = np.array([[[0, 1, 2], [3, 1, 1]]])
    expected = [[[0.0900306, 0.2447285, 0.665241], [0.786986, 0.106507, 0.106507]]]
    expect_result(env, 'softmax', z, gives=expected)

@test_case(points=0.0, hidden=False)
def test_extreme_example(env):
    """softmax is finite and right on rows near 1000 and -1000."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.functions import expect_result
    z = np.array([[1000.0, 999.0, 998.0], [-1000.0, -998.0, -1000.0], [-1000.0, 1000.0, -1000.0]])
    expected = [[0.665241, 0.2447285, 0.0900306], [0.106507, 0.786986, 0.106507], [0, 1, 0]]
    expect_result(env, 'softmax', z, gives=expected)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """softmax is written by hand."""
    from neuronkit.lab1_neuron.checks.functions import check_by_hand
    check_by_hand(env, 'softmax')

