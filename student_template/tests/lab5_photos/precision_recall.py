from otter.test_files import test_case

OK_FORMAT = False

name = "precision_recall"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """Five photos are flagged, and two of them are among the three bad ones."""

    def test_example():
        """Five photos are flagged, and two of them are among the three bad ones."""
        from neuronkit.lab5_photos.checks.metrics import check_precision_recall
        flagged = [True, True, True, True, True, False, False, False, False]
        bad = [True, False, True, False, False, True, False, False, False]
        return check_precision_recall(flagged, bad, gives=[0.4, 0.666667])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_one_flag(env):
    """Only one photo is flagged, and it is one of the two bad ones."""

    def test_one_flag():
        """Only one photo is flagged, and it is one of the two bad ones."""
        from neuronkit.lab5_photos.checks.metrics import check_precision_recall
        return check_precision_recall([False, False, True], [True, False, True], gives=[1, 0.5])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_one_flag).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_only_false_positives(env):
    """Flagging only good photos has precision 0 and recall 0."""

    def test_only_false_positives():
        """Flagging only good photos has precision 0 and recall 0."""
        from neuronkit.lab5_photos.checks.metrics import check_precision_recall
        return check_precision_recall([True, False, True], [False, True, False], gives=[0, 0])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_only_false_positives).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_always_fine(env):
    """Flagging nothing has precision 0 and recall 0."""

    def test_always_fine():
        """Flagging nothing has precision 0 and recall 0."""
        from neuronkit.lab5_photos.checks.metrics import check_precision_recall
        return check_precision_recall([False, False, False], [False, True, False], gives=[0, 0])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_always_fine).run_or_return(env)

