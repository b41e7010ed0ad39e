from otter.test_files import test_case

OK_FORMAT = False

name = "convolve"
points = None

@test_case(points=0.0, hidden=False)
def test_small_image(env):
    """A 2 × 2 kernel visits every patch of a 3 × 4 image."""

    def test_small_image():
        """A 2 × 2 kernel visits every patch of a 3 × 4 image."""
        import numpy as np
        from neuronkit.lab5_photos.checks.convolution import check_convolve
        image = np.array([[1.0, 2, 0, 1], [0, 1, 3, 0], [2, 0, 1, 1]])
        kernel = np.array([[1.0, 2], [0.5, -1]])
        return check_convolve(image, kernel, 1, gives=[[4, -0.5, 3.5], [3, 6, 2.5]])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_small_image).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_stride(env):
    """With stride 2 the kernel skips every other position."""

    def test_stride():
        """With stride 2 the kernel skips every other position."""
        import numpy as np
        from neuronkit.lab5_photos.checks.convolution import check_convolve
        image, kernel = (np.arange(24.0).reshape(4, 6), np.array([[1.0, 2], [0, -1]]))
        return check_convolve(image, kernel, 2, gives=[[-5, -1, 3], [19, 23, 27]])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_stride).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_unused_edge(env):
    """A 3 × 3 kernel with stride 2 never reaches the last column of a 5 × 4 image."""

    def test_unused_edge():
        """A 3 × 3 kernel with stride 2 never reaches the last column of a 5 × 4 image."""
        import numpy as np
        from neuronkit.lab5_photos.checks.convolution import check_convolve
        image, kernel = (np.arange(20.0).reshape(5, 4), np.array([[1.0, 0, 0], [0, 0, 2], [0, -1, 0]]))
        return check_convolve(image, kernel, 2, gives=[[3], [19]])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_unused_edge).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """convolve uses neither torch nor SciPy."""

    def test_by_hand():
        """convolve uses neither torch nor SciPy."""
        from neuronkit.checks import ByHand
        return ByHand('convolve')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_by_hand).run_or_return(env)

