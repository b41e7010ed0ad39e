from otter.test_files import test_case

OK_FORMAT = False

name = "run_model"
points = None

@test_case(points=0.0, hidden=False)
def test_evaluation_mode(env):
    """A model that arrives in training mode gives the logits of evaluation mode."""
    from neuronkit.lab5_photos.checks.inference import run_example_model
    label = 'For a grey photo and a white one, the output of a model that adds up the colours'
    run_example_model(env, [0.5, 1.0], is_training=True).check_logits([[1.5], [3]], label)

@test_case(points=0.0, hidden=False)
def test_no_graph(env):
    """No computation graph is kept."""
    from neuronkit.lab5_photos.checks.inference import run_example_model
    run_example_model(env, [1.0] * 600, is_training=False).check_no_graph()

@test_case(points=0.0, hidden=False)
def test_batches(env):
    """450 photos give 450 rows in order, and reach the model at most 200 at a time."""
    from neuronkit.lab5_photos.checks.inference import run_example_model
    run = run_example_model(env, [index / 100 for index in range(450)], is_training=False)
    run.check_logits([[3 * index / 100] for index in range(450)])
    run.check_batch_size()

