from otter.test_files import test_case

OK_FORMAT = False

name = "graph"
points = None

@test_case(points=0.0, hidden=False)
def test_form(env):
    """The forward pass is three numbers, each gradient is one, and you have an id (form only)."""
    from neuronkit.lab6_backprop.checks.typed_answers import check_graph_form
    check_graph_form(env)

