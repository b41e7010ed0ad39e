from otter.test_files import test_case

OK_FORMAT = False

name = "conv_block"
points = None

@test_case(points=0.0, hidden=False)
def test_halves(env):
    """conv_block(3, 2) has two 3 × 3 filters, and turns 6 × 6 images into 3 × 3 feature maps."""
    from neuronkit.lab5_photos.checks.convolution import run_example_block
    run_example_block(env).check_shapes((2, 2, 3, 3))

@test_case(points=0.0, hidden=False)
def test_values(env):
    """With fixed filters, the block gives the output of convolution, batch norm and ReLU."""
    from neuronkit.lab5_photos.checks.convolution import run_example_block
    run = run_example_block(env)
    expected = [0.3916, 0, 0, 0.1943, 0, 1.487, 0, 0, 1.1788]
    run.check_values(run.output.ravel()[:9], expected, 'The first feature map, row by row,')

@test_case(points=0.0, hidden=False)
def test_evaluation_mode(env):
    """Batch norm is part of the block, so it keeps its statistics for evaluation mode."""
    from neuronkit.lab5_photos.checks.convolution import run_example_block
    run_example_block(env).check_evaluation_mode()

