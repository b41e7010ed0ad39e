from otter.test_files import test_case

OK_FORMAT = False

name = "choose_threshold"
points = None

@test_case(points=0.0, hidden=False)
def test_costly_misses(env):
    """When misses cost more, the threshold is low."""
    from neuronkit.lab5_photos.checks.threshold import PUBLIC_EXAMPLES, check_thresholds
    check_thresholds(env, PUBLIC_EXAMPLES['costly misses'])

@test_case(points=0.0, hidden=False)
def test_costly_alarms(env):
    """When false alarms cost more, the threshold is high."""
    from neuronkit.lab5_photos.checks.threshold import PUBLIC_EXAMPLES, check_thresholds
    check_thresholds(env, PUBLIC_EXAMPLES['costly alarms'])

@test_case(points=0.0, hidden=False)
def test_similar_costs(env):
    """With similar costs, the numbers of misses and false alarms decide."""
    from neuronkit.lab5_photos.checks.threshold import PUBLIC_EXAMPLES, check_thresholds
    check_thresholds(env, PUBLIC_EXAMPLES['similar costs'])

@test_case(points=0.0, hidden=False)
def test_flag_everything(env):
    """Sometimes it is cheapest to flag every photo."""
    import numpy as np
    from neuronkit.lab5_photos.checks.threshold import ThresholdExample, check_thresholds
    ranking = (np.array([0.5, 0.25, 0.75]), np.array([False, True, True]))
    check_thresholds(env, ThresholdExample(ranking, ranking, 10, 1, above=-np.inf, at_most=0.25))

@test_case(points=0.0, hidden=False)
def test_close_scores(env):
    """The threshold can fall between scores that are very close together."""
    from neuronkit.lab5_photos.checks.threshold import PUBLIC_EXAMPLES, check_thresholds
    check_thresholds(env, PUBLIC_EXAMPLES['costly alarms'].compress_scores())

