from otter.test_files import test_case

OK_FORMAT = False

name = "kinks"
points = None

@test_case(points=0.0, hidden=False)
def test_relu_slope_example(env):
    """relu_slope is right on a small table, and leaves it unchanged."""
    from neuronkit.lab3_slopes.checks.derivatives import expect_derivative
    expected = [[1.0, 1.0], [0.0, 0.0]]
    expect_derivative(env, 'relu_slope', [[3.0, 0.001], [-0.001, -2.0]], gives=expected, unchanged=True)

@test_case(points=0.0, hidden=False)
def test_leaky_relu_slope_example(env):
    """leaky_relu_slope is right on a small table, and leaves it unchanged."""
    from neuronkit.lab3_slopes.checks.derivatives import expect_derivative
    expected = [[1.0, 1.0], [0.01, 0.01]]
    expect_derivative(env, 'leaky_relu_slope', [[3.0, 0.001], [-0.001, -2.0]], gives=expected, unchanged=True)

@test_case(points=0.0, hidden=False)
def test_alpha_example(env):
    """leaky_relu_slope uses the alpha that it is given."""
    from neuronkit.lab3_slopes.checks.derivatives import expect_derivative
    expect_derivative(env, 'leaky_relu_slope', [-3.0, 2.0], 0.2, gives=[0.2, 1.0])

@test_case(points=0.0, hidden=False)
def test_relu_slope_at_zero(env):
    """At zero, relu_slope gives the slope of one side."""
    from neuronkit.lab3_slopes.checks.derivatives import expect_one_sided_derivative
    expect_one_sided_derivative(env, 'relu_slope', [-1, 0, 1], left=[0.0, 0.0, 1], right=[0.0, 1, 1])

@test_case(points=0.0, hidden=False)
def test_leaky_relu_slope_at_zero(env):
    """At zero, leaky_relu_slope gives the slope of one side."""
    from neuronkit.lab3_slopes.checks.derivatives import expect_one_sided_derivative
    expect_one_sided_derivative(env, 'leaky_relu_slope', [-1, 0, 1], left=[0.01, 0.01, 1], right=[0.01, 1, 1])

