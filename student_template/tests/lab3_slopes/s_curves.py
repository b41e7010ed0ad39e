from otter.test_files import test_case

OK_FORMAT = False

name = "s_curves"
points = None

@test_case(points=0.0, hidden=False)
def test_sigmoid_slope_example(env):
    """sigmoid_slope is right on a small table, and leaves it unchanged."""

    def test_sigmoid_slope_example():
        """sigmoid_slope is right on a small table, and leaves it unchanged."""
        from neuronkit.lab3_slopes.checks.derivatives import check_derivative
        expected = [[0.104994, 0.235004], [0.196612, 0.0451767]]
        return check_derivative('sigmoid_slope', [[-2.0, -0.5], [1.0, 3.0]], gives=expected, unchanged=True)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_sigmoid_slope_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_sigmoid_slope_finite(env):
    """sigmoid_slope stays finite far from zero."""

    def test_sigmoid_slope_finite():
        """sigmoid_slope stays finite far from zero."""
        from neuronkit.lab3_slopes.checks.derivatives import check_derivative
        expected = [0.0, 0.235004, 0.235004, 0.0]
        return check_derivative('sigmoid_slope', [-1000.0, -0.5, 0.5, 1000.0], gives=expected)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_sigmoid_slope_finite).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_tanh_slope_example(env):
    """tanh_slope is right on a small table, and leaves it unchanged."""

    def test_tanh_slope_example():
        """tanh_slope is right on a small table, and leaves it unchanged."""
        from neuronkit.lab3_slopes.checks.derivatives import check_derivative
        expected = [[0.0706508, 0.786448], [0.419974, 0.00986604]]
        return check_derivative('tanh_slope', [[-2.0, -0.5], [1.0, 3.0]], gives=expected, unchanged=True)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_tanh_slope_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_tanh_slope_finite(env):
    """tanh_slope stays finite far from zero."""

    def test_tanh_slope_finite():
        """tanh_slope stays finite far from zero."""
        from neuronkit.lab3_slopes.checks.derivatives import check_derivative
        expected = [0.0, 0.786448, 0.786448, 0.0]
        return check_derivative('tanh_slope', [-1000.0, -0.5, 0.5, 1000.0], gives=expected)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_tanh_slope_finite).run_or_return(env)

