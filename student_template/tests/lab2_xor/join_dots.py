from otter.test_files import test_case

OK_FORMAT = False

name = "join_dots"
points = None

@test_case(points=0.0, hidden=False)
def test_unit_steps(env):
    """The network joins points that start at (0, 0) and are 1 apart."""

    def test_unit_steps():
        """The network joins points that start at (0, 0) and are 1 apart."""
        from neuronkit.lab2_xor.checks.functions import check_join_dots
        return check_join_dots([0, 1, 2, 3], [0, 2, 1, 4])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_unit_steps).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_any_dots(env):
    """The network joins unevenly spaced points that start elsewhere."""

    def test_any_dots():
        """The network joins unevenly spaced points that start elsewhere."""
        from neuronkit.lab2_xor.checks.functions import check_join_dots
        return check_join_dots([-1, 1, 1.5, 4], [3, 7, 6, 1])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_any_dots).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_two_dots(env):
    """Two points give one straight line."""

    def test_two_dots():
        """Two points give one straight line."""
        from neuronkit.lab2_xor.checks.functions import check_join_dots
        return check_join_dots([2, 6], [1, 3])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_two_dots).run_or_return(env)

