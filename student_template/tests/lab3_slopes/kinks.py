from otter.test_files import test_case

OK_FORMAT = False

name = "kinks"
points = None

@test_case(points=0.0, hidden=False)
def test_relu_slope_example(env):
    """relu_slope is right on a small table, and leaves it unchanged."""

    def test_relu_slope_example():
        """relu_slope is right on a small table, and leaves it unchanged."""
        from neuronkit.lab3_slopes.checks.derivatives import check_derivative
        expected = [[1.0, 1.0], [0.0, 0.0]]
        return check_derivative('relu_slope', [[3.0, 0.001], [-0.001, -2.0]], gives=expected, unchanged=True)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_relu_slope_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_leaky_relu_slope_example(env):
    """leaky_relu_slope is right on a small table, and leaves it unchanged."""

    def test_leaky_relu_slope_example():
        """leaky_relu_slope is right on a small table, and leaves it unchanged."""
        from neuronkit.lab3_slopes.checks.derivatives import check_derivative
        expected = [[1.0, 1.0], [0.01, 0.01]]
        return check_derivative('leaky_relu_slope', [[3.0, 0.001], [-0.001, -2.0]], gives=expected, unchanged=True)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_leaky_relu_slope_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_alpha_example(env):
    """leaky_relu_slope uses the alpha that it is given."""

    def test_alpha_example():
        """leaky_relu_slope uses the alpha that it is given."""
        from neuronkit.lab3_slopes.checks.derivatives import check_derivative
        return check_derivative('leaky_relu_slope', [-3.0, 2.0], 0.2, gives=[0.2, 1.0])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_alpha_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_relu_slope_at_zero(env):
    """At zero, relu_slope gives the slope of one side."""

    def test_relu_slope_at_zero():
        """At zero, relu_slope gives the slope of one side."""
        from neuronkit.checks import AnyOf
        from neuronkit.lab3_slopes.checks.derivatives import check_derivative
        return check_derivative('relu_slope', [-1, 0, 1], gives=AnyOf([0.0, 0.0, 1], [0.0, 1, 1]))
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_relu_slope_at_zero).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_leaky_relu_slope_at_zero(env):
    """At zero, leaky_relu_slope gives the slope of one side."""

    def test_leaky_relu_slope_at_zero():
        """At zero, leaky_relu_slope gives the slope of one side."""
        from neuronkit.checks import AnyOf
        from neuronkit.lab3_slopes.checks.derivatives import check_derivative
        return check_derivative('leaky_relu_slope', [-1, 0, 1], gives=AnyOf([0.01, 0.01, 1], [0.01, 1, 1]))
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_leaky_relu_slope_at_zero).run_or_return(env)

