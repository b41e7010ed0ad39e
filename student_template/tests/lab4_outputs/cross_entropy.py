from otter.test_files import test_case

OK_FORMAT = False

name = "cross_entropy"
points = None

@test_case(points=0.0, hidden=False)
def test_one_row_example(env):
    """One complaint gets the loss of its true class."""

    def test_one_row_example():
        """One complaint gets the loss of its true class."""
        import numpy as np
        from neuronkit.lab4_outputs.checks.functions import check_result
        logits = np.array([[2.0, 0.0, -1.0]])
        classes = np.array([1])
        return check_result('cross_entropy', logits, classes, gives=2.169846)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_one_row_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_batch_example(env):
    """Two complaints get their average loss."""

    def test_batch_example():
        """Two complaints get their average loss."""
        import numpy as np
        from neuronkit.lab4_outputs.checks.functions import check_result
        logits = np.array([[2.0, 0.0, -1.0], [1.0, 3.0, 0.0]])
        classes = np.array([0, 2])
        return check_result('cross_entropy', logits, classes, gives=1.669846)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_batch_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_extreme_example(env):
    """Very high and very low logits keep their true loss."""

    def test_extreme_example():
        """Very high and very low logits keep their true loss."""
        import numpy as np
        from neuronkit.lab4_outputs.checks.functions import check_result
        logits = np.array([[-1000.0, 1000.0, -1000.0], [-1000.0, -1000.0, -1000.0]])
        classes = np.array([2, 0])
        return check_result('cross_entropy', logits, classes, gives=1000.549306)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_extreme_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """cross_entropy is written by hand."""

    def test_by_hand():
        """cross_entropy is written by hand."""
        from neuronkit.checks import ByHand
        return ByHand('cross_entropy')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_by_hand).run_or_return(env)

