from otter.test_files import test_case

OK_FORMAT = False

name = "binary_cross_entropy"
points = None

@test_case(points=0.0, hidden=False)
def test_vector_example(env):
    """Three photos get their average loss."""
    import numpy as np
    from neuronkit.lab4_outputs.checks.functions import expect_result
    logits = np.array([2.0, -1.0, 0.5])
    labels = np.array([1.0, 1.0, 0.0])
    expect_result(env, 'binary_cross_entropy', logits, labels, gives=0.804756)

@test_case(points=0.0, hidden=False)
def test_matrix_example(env):
    """Two photos with three tags each are averaged over all six entries."""
    import numpy as np
    from neuronkit.lab4_outputs.checks.functions import expect_result
    logits = np.array([[2.0, -1.0, 0.0], [1.0, 3.0, -2.0]])
    labels = np.array([[1.0, 0.0, 1.0], [0.0, 1.0, 0.0]])
    expect_result(env, 'binary_cross_entropy', logits, labels, gives=0.437019)

@test_case(points=0.0, hidden=False)
def test_extreme_example(env):
    """A confident error costs as much as its logit, and a confident success costs 0."""
    import numpy as np
    from neuronkit.lab4_outputs.checks.functions import expect_result
    logits = np.array([1000.0, -1000.0, 1000.0, -1000.0, 50.0, -50.0])
    labels = np.array([0.0, 1.0, 1.0, 0.0, 0.0, 1.0])
    expect_result(env, 'binary_cross_entropy', logits, labels, gives=350.0)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """binary_cross_entropy is written by hand."""
    from neuronkit.checks import by_hand
    by_hand(env, 'binary_cross_entropy')

