from otter.test_files import test_case

OK_FORMAT = False

name = "train_epoch"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """Five rows in minibatches of two, with an update that subtracts each gradient."""

    def test_example():
        """Five rows in minibatches of two, with an update that subtracts each gradient."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.training import check_train_epoch
        return check_train_epoch(examples.EPOCH)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_example).run_or_return(env)

