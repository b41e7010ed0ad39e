from otter.test_files import test_case

OK_FORMAT = False

name = "step_back"
points = None

@test_case(points=0.0, hidden=False)
def test_square_example(env):
    """It works for one photo and the activation |z|, whose derivative is np.sign."""

    def test_square_example():
        """It works for one photo and the activation |z|, whose derivative is np.sign."""
        import numpy as np
        from neuronkit.lab3_slopes.checks.layers import check_step_back
        G, Z = (np.array([[3.0, 4.0]]), np.array([[2.0, -1.0]]))
        W = np.array([[1.0, 2.0], [5.0, -7.0]])
        return check_step_back(G, W, Z, np.sign, gives=[[-17, 34]], unchanged=True)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_square_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_batch_example(env):
    """It works for two photos, three inputs and the activation sin z, whose derivative is np.cos."""

    def test_batch_example():
        """It works for two photos, three inputs and the activation sin z, whose derivative is np.cos."""
        import numpy as np
        from neuronkit.lab3_slopes.checks.layers import check_step_back
        G, Z = (np.array([[1.0, 0.0], [2.0, -1.0]]), np.array([[1.0, 2.0], [-1.0, 3.0]]))
        W = np.array([[1.0, 2.0, 0.0], [0.0, 1.0, -1.0]])
        expected = [[0.540302, 1.080605, 0.0], [1.080605, 3.151202, -0.989992]]
        return check_step_back(G, W, Z, np.cos, gives=expected, unchanged=True)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_batch_example).run_or_return(env)

