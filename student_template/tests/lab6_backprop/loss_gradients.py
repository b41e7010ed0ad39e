from otter.test_files import test_case

OK_FORMAT = False

name = "loss_gradients"
points = None

@test_case(points=0.0, hidden=False)
def test_mse_example(env):
    """mse_backward on two rows of two outputs."""
    from neuronkit.lab6_backprop.checks import examples
    from neuronkit.lab6_backprop.checks.layers import check_mse_backward
    check_mse_backward(env, examples.MSE)

@test_case(points=0.0, hidden=False)
def test_binary_example(env):
    """binary_cross_entropy_backward on two rows of two outputs."""
    from neuronkit.lab6_backprop.checks import examples
    from neuronkit.lab6_backprop.checks.layers import check_binary_backward
    check_binary_backward(env, examples.BINARY)

@test_case(points=0.0, hidden=False)
def test_binary_extreme_example(env):
    """binary_cross_entropy_backward on logits of ±1000."""
    from neuronkit.lab6_backprop.checks import examples
    from neuronkit.lab6_backprop.checks.layers import check_binary_backward
    check_binary_backward(env, examples.BINARY_EXTREME)

@test_case(points=0.0, hidden=False)
def test_classes_example(env):
    """cross_entropy_backward on two rows of three classes."""
    from neuronkit.lab6_backprop.checks import examples
    from neuronkit.lab6_backprop.checks.layers import check_cross_entropy_backward
    check_cross_entropy_backward(env, examples.CLASSES)

@test_case(points=0.0, hidden=False)
def test_classes_extreme_example(env):
    """cross_entropy_backward on logits of ±1000."""
    from neuronkit.lab6_backprop.checks import examples
    from neuronkit.lab6_backprop.checks.layers import check_cross_entropy_backward
    check_cross_entropy_backward(env, examples.CLASSES_EXTREME)

