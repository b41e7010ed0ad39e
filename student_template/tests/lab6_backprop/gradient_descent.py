from otter.test_files import test_case

OK_FORMAT = False

name = "gradient_descent"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """Three steps on the loss (w - 3)², whose gradient is 2(w - 3)."""
    from neuronkit.lab6_backprop.checks import examples
    from neuronkit.lab6_backprop.checks.descent import check_gradient_descent
    check_gradient_descent(env, examples.DESCENT)

@test_case(points=0.0, hidden=False)
def test_overshoot_example(env):
    """With a high learning rate, the steps jump across the minimum."""
    from neuronkit.lab6_backprop.checks import examples
    from neuronkit.lab6_backprop.checks.descent import check_gradient_descent
    check_gradient_descent(env, examples.DESCENT_OVERSHOOT)

