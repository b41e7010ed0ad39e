from otter.test_files import test_case

OK_FORMAT = False

name = "mse"
points = None

@test_case(points=0.0, hidden=False)
def test_vector_example(env):
    """Errors of 1, −3 and 2 days cost 14/3 on average."""

    def test_vector_example():
        """Errors of 1, −3 and 2 days cost 14/3 on average."""
        import numpy as np
        from neuronkit.lab4_outputs.checks.functions import check_result
        predictions = np.array([4.0, 2.0, 7.0])
        targets = np.array([3.0, 5.0, 5.0])
        return check_result('mse', predictions, targets, gives=14 / 3)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_vector_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_matrix_example(env):
    """A matrix is averaged over every entry."""

    def test_matrix_example():
        """A matrix is averaged over every entry."""
        import numpy as np
        from neuronkit.lab4_outputs.checks.functions import check_result
        predictions = np.array([[1.0, 2.0, 0.5], [3.0, 4.0, -1.0]])
        targets = np.array([[1.0, 0.0, 0.0], [0.0, 5.0, 1.0]])
        return check_result('mse', predictions, targets, gives=18.25 / 6)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_matrix_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """mse is written by hand."""

    def test_by_hand():
        """mse is written by hand."""
        from neuronkit.checks import ByHand
        return ByHand('mse')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_by_hand).run_or_return(env)

