from otter.test_files import test_case

OK_FORMAT = False

name = "classifier"
points = None

@test_case(points=0.0, hidden=False)
def test_form(env):
    """With an untrained model, predict gives four probabilities for each photo."""
    from neuronkit.lab5_photos.checks.classifier import check_untrained_classifier
    check_untrained_classifier(env)

@test_case(points=0.0, hidden=False)
def test_written(env):
    """train_model is written. Only show.trial and the grader run it."""
    from neuronkit.checks import ask
    from neuronkit.lab5_photos.probes import require_function
    ask(env, require_function, 'train_model')

