from otter.test_files import test_case

OK_FORMAT = False

name = "conv_block"
points = None

@test_case(points=0.0, hidden=False)
def test_halves(env):
    """conv_block(3, 2) has two 3 × 3 filters, and turns 6 × 6 images into 3 × 3 feature maps."""

    def test_halves():
        """conv_block(3, 2) has two 3 × 3 filters, and turns 6 × 6 images into 3 × 3 feature maps."""
        from neuronkit.lab5_photos.checks.convolution import check_block
        return check_block(shape=(2, 2, 3, 3))
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_halves).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_values(env):
    """With fixed filters, the block gives the output of convolution, batch norm and ReLU."""

    def test_values():
        """With fixed filters, the block gives the output of convolution, batch norm and ReLU."""
        from neuronkit.lab5_photos.checks.convolution import check_block
        return check_block(first_map=[[0.3916, 0, 0], [0.1943, 0, 1.487], [0, 0, 1.1788]])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_values).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_evaluation_mode(env):
    """Batch norm is part of the block, so it keeps its statistics for evaluation mode."""

    def test_evaluation_mode():
        """Batch norm is part of the block, so it keeps its statistics for evaluation mode."""
        from neuronkit.lab5_photos.checks.convolution import check_block
        return check_block(saves_statistics=True)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_evaluation_mode).run_or_return(env)

