from otter.test_files import test_case

OK_FORMAT = False

name = "reading"
points = None

@test_case(points=0.0, hidden=False)
def test_faintest_network_form(env):
    """faintest_network is one of its options (form only)."""
    from neuronkit.checks import read_choice
    from neuronkit.lab3_slopes.checks.options import NETWORKS
    read_choice(env, 'faintest_network', NETWORKS)

@test_case(points=0.0, hidden=False)
def test_relu_fades_because_form(env):
    """relu_fades_because is one of its options (form only)."""
    from neuronkit.checks import read_choice
    from neuronkit.lab3_slopes.checks.options import CAUSES
    read_choice(env, 'relu_fades_because', CAUSES)

