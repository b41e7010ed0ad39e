from otter.test_files import test_case

OK_FORMAT = False

name = "gates"
points = None

@test_case(points=0.0, hidden=False)
def test_silu_slope_example(env):
    """silu_slope is right on a small table, and leaves it unchanged."""

    def test_silu_slope_example():
        """silu_slope is right on a small table, and leaves it unchanged."""
        from neuronkit.lab3_slopes.checks.derivatives import check_derivative
        expected = [[-0.0907842, 0.5], [0.927671, 1.0881]]
        return check_derivative('silu_slope', [[-2.0, 0.0], [1.0, 3.0]], gives=expected, unchanged=True)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_silu_slope_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_gelu_slope_example(env):
    """gelu_slope is right on a small table, and leaves it unchanged."""

    def test_gelu_slope_example():
        """gelu_slope is right on a small table, and leaves it unchanged."""
        from neuronkit.lab3_slopes.checks.derivatives import check_derivative
        expected = [[-0.0852318, 0.5], [1.08332, 1.01195]]
        return check_derivative('gelu_slope', [[-2.0, 0.0], [1.0, 3.0]], gives=expected, unchanged=True)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_gelu_slope_example).run_or_return(env)

