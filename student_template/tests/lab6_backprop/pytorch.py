from otter.test_files import test_case

OK_FORMAT = False

name = "pytorch"
points = None

@test_case(points=0.0, hidden=False)
def test_module_example(env):
    """MLP(2, 3) has the right parameters, and computes the right logits from them."""
    from neuronkit.lab6_backprop.checks import examples
    from neuronkit.lab6_backprop.checks.pytorch import check_module
    check_module(env, examples.MODULE)

@test_case(points=0.0, hidden=False)
def test_training_example(env):
    """Two epochs with momentum, on five rows in minibatches of two."""
    from neuronkit.lab6_backprop.checks import examples
    from neuronkit.lab6_backprop.checks.pytorch import check_train_module
    check_train_module(env, examples.MODULE_TRAINING)

