from otter.test_files import test_case

OK_FORMAT = False

name = "precision_recall"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """Five photos are flagged, and two of them are among the three bad ones."""
    from neuronkit.lab5_photos.checks.metrics import check_precision_recall
    flagged = [True, True, True, True, True, False, False, False, False]
    bad = [True, False, True, False, False, True, False, False, False]
    check_precision_recall(env, flagged, bad, gives=[0.4, 0.666667])

@test_case(points=0.0, hidden=False)
def test_one_flag(env):
    """Only one photo is flagged, and it is one of the two bad ones."""
    from neuronkit.lab5_photos.checks.metrics import check_precision_recall
    check_precision_recall(env, [False, False, True], [True, False, True], gives=[1, 0.5])

@test_case(points=0.0, hidden=False)
def test_only_false_positives(env):
    """Flagging only good photos has precision 0 and recall 0."""
    from neuronkit.lab5_photos.checks.metrics import check_precision_recall
    check_precision_recall(env, [True, False, True], [False, True, False], gives=[0, 0])

@test_case(points=0.0, hidden=False)
def test_always_fine(env):
    """Flagging nothing has precision 0 and recall 0."""
    from neuronkit.lab5_photos.checks.metrics import check_precision_recall
    check_precision_recall(env, [False, False, False], [False, True, False], gives=[0, 0])

