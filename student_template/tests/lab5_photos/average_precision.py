from otter.test_files import test_case

OK_FORMAT = False

name = "average_precision"
points = None

@test_case(points=0.0, hidden=False)
def test_table(env):
    """The ranking in the table has AP 0.83."""

    def test_table():
        """The ranking in the table has AP 0.83."""
        from neuronkit.lab5_photos.checks.metrics import check_average_precision
        scores, bad = ([0.9, 0.7, 0.6, 0.3, 0.1], [True, False, True, False, False])
        return check_average_precision(scores, bad, gives=0.833333)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_table).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_unsorted(env):
    """The photos may come in any order."""

    def test_unsorted():
        """The photos may come in any order."""
        from neuronkit.lab5_photos.checks.metrics import check_average_precision
        scores, bad = ([0.2, 0.9, 0.4, 0.1, 0.8, 0.3], [True, False, False, False, True, False])
        return check_average_precision(scores, bad, gives=0.45)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_unsorted).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_last_rank(env):
    """Every bad photo counts, also one with the lowest score."""

    def test_last_rank():
        """Every bad photo counts, also one with the lowest score."""
        from neuronkit.lab5_photos.checks.metrics import check_average_precision
        scores, bad = ([0.502, 0.1, 0.503, 0.7, 0.501], [True, True, True, False, False])
        return check_average_precision(scores, bad, gives=0.588889)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_last_rank).run_or_return(env)

