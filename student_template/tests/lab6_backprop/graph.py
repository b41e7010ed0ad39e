from otter.test_files import test_case

OK_FORMAT = False

name = "graph"
points = None

@test_case(points=0.0, hidden=False)
def test_form(env):
    """The forward pass is three numbers, each gradient is one, and you have an id (form only)."""
    from neuronkit.checks import Variable, read_numbers, report_all_failures
    from neuronkit.lab6_backprop.checks.typed_answers import GRAPH_NODES
    from neuronkit.variants import student_id
    gradients = [Variable(f'grad_{node}') for node in GRAPH_NODES]
    report_all_failures(env, lambda env: read_numbers(env, 'forward_values', (3,)), *gradients, student_id)

