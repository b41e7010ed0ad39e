from otter.test_files import test_case

OK_FORMAT = False

name = "loss_gradients"
points = None

@test_case(points=0.0, hidden=False)
def test_mse_example(env):
    """mse_backward on two rows of two outputs."""

    def test_mse_example():
        """mse_backward on two rows of two outputs."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.layers import check_loss_backward
        return check_loss_backward('mse', examples.MSE)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_mse_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_binary_example(env):
    """binary_cross_entropy_backward on two rows of two outputs."""

    def test_binary_example():
        """binary_cross_entropy_backward on two rows of two outputs."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.layers import check_loss_backward
        return check_loss_backward('binary_cross_entropy', examples.BINARY)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_binary_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_binary_extreme_example(env):
    """binary_cross_entropy_backward on logits of ±1000."""

    def test_binary_extreme_example():
        """binary_cross_entropy_backward on logits of ±1000."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.layers import check_loss_backward
        return check_loss_backward('binary_cross_entropy', examples.BINARY_EXTREME)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_binary_extreme_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_classes_example(env):
    """cross_entropy_backward on two rows of three classes."""

    def test_classes_example():
        """cross_entropy_backward on two rows of three classes."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.layers import check_loss_backward
        return check_loss_backward('cross_entropy', examples.CLASSES)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_classes_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_classes_extreme_example(env):
    """cross_entropy_backward on logits of ±1000."""

    def test_classes_extreme_example():
        """cross_entropy_backward on logits of ±1000."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.layers import check_loss_backward
        return check_loss_backward('cross_entropy', examples.CLASSES_EXTREME)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_classes_extreme_example).run_or_return(env)

