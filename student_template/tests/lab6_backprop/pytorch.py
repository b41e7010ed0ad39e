from otter.test_files import test_case

OK_FORMAT = False

name = "pytorch"
points = None

@test_case(points=0.0, hidden=False)
def test_module_example(env):
    """MLP(2, 3) has the right parameters, and computes the right logits from them."""

    def test_module_example():
        """MLP(2, 3) has the right parameters, and computes the right logits from them."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.pytorch import check_module
        return check_module(examples.MODULE)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_module_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_training_example(env):
    """Two epochs with momentum, on five rows in minibatches of two."""

    def test_training_example():
        """Two epochs with momentum, on five rows in minibatches of two."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.pytorch import check_train_module
        return check_train_module(examples.MODULE_TRAINING)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_training_example).run_or_return(env)

