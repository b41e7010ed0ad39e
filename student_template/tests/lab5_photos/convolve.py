from otter.test_files import test_case

OK_FORMAT = False

name = "convolve"
points = None

@test_case(points=0.0, hidden=False)
def test_small_image(env):
    """A 2 × 2 kernel visits every patch of a 3 × 4 image."""
    import numpy as np
    from neuronkit.lab5_photos.checks.convolution import check_convolve
    image = np.array([[1.0, 2, 0, 1], [0, 1, 3, 0], [2, 0, 1, 1]])
    kernel = np.array([[1.0, 2], [0.5, -1]])
    check_convolve(env, image, kernel, 1, gives=[[4, -0.5, 3.5], [3, 6, 2.5]])

@test_case(points=0.0, hidden=False)
def test_stride(env):
    """With stride 2 the kernel skips every other position."""
    import numpy as np
    from neuronkit.lab5_photos.checks.convolution import check_convolve
    image, kernel = (np.arange(24.0).reshape(4, 6), np.array([[1.0, 2], [0, -1]]))
    check_convolve(env, image, kernel, 2, gives=[[-5, -1, 3], [19, 23, 27]])

@test_case(points=0.0, hidden=False)
def test_unused_edge(env):
    """A 3 × 3 kernel with stride 2 never reaches the last column of a 5 × 4 image."""
    import numpy as np
    from neuronkit.lab5_photos.checks.convolution import check_convolve
    image, kernel = (np.arange(20.0).reshape(5, 4), np.array([[1.0, 0, 0], [0, 0, 2], [0, -1, 0]]))
    check_convolve(env, image, kernel, 2, gives=[[3], [19]])

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """convolve uses neither torch nor SciPy."""
    from neuronkit.checks import by_hand
    by_hand(env, 'convolve')

