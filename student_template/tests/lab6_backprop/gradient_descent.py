from otter.test_files import test_case

OK_FORMAT = False

name = "gradient_descent"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """Three steps on the loss (w - 3)², whose gradient is 2(w - 3)."""

    def test_example():
        """Three steps on the loss (w - 3)², whose gradient is 2(w - 3)."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.descent import check_gradient_descent
        return check_gradient_descent(examples.DESCENT)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_overshoot_example(env):
    """With a high learning rate, the steps jump across the minimum."""

    def test_overshoot_example():
        """With a high learning rate, the steps jump across the minimum."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.descent import check_gradient_descent
        return check_gradient_descent(examples.DESCENT_OVERSHOOT)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_overshoot_example).run_or_return(env)

