from otter.test_files import test_case

OK_FORMAT = False

name = "binary_cross_entropy"
points = None

@test_case(points=0.0, hidden=False)
def test_vector_example(env):
    """Three photos get their average loss."""

    def test_vector_example():
        """Three photos get their average loss."""
        import numpy as np
        from neuronkit.lab4_outputs.checks.functions import check_result
        logits = np.array([2.0, -1.0, 0.5])
        labels = np.array([1.0, 1.0, 0.0])
        return check_result('binary_cross_entropy', logits, labels, gives=0.804756)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_vector_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_matrix_example(env):
    """Two photos with three tags each are averaged over all six entries."""

    def test_matrix_example():
        """Two photos with three tags each are averaged over all six entries."""
        import numpy as np
        from neuronkit.lab4_outputs.checks.functions import check_result
        logits = np.array([[2.0, -1.0, 0.0], [1.0, 3.0, -2.0]])
        labels = np.array([[1.0, 0.0, 1.0], [0.0, 1.0, 0.0]])
        return check_result('binary_cross_entropy', logits, labels, gives=0.437019)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_matrix_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_extreme_example(env):
    """A confident error costs as much as its logit, and a confident success costs 0."""

    def test_extreme_example():
        """A confident error costs as much as its logit, and a confident success costs 0."""
        import numpy as np
        from neuronkit.lab4_outputs.checks.functions import check_result
        logits = np.array([1000.0, -1000.0, 1000.0, -1000.0, 50.0, -50.0])
        labels = np.array([0.0, 1.0, 1.0, 0.0, 0.0, 1.0])
        return check_result('binary_cross_entropy', logits, labels, gives=350.0)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_extreme_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """binary_cross_entropy is written by hand."""

    def test_by_hand():
        """binary_cross_entropy is written by hand."""
        from neuronkit.checks import ByHand
        return ByHand('binary_cross_entropy')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_by_hand).run_or_return(env)

