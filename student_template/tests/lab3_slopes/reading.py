from otter.test_files import test_case

OK_FORMAT = False

name = "reading"
points = None

@test_case(points=0.0, hidden=False)
def test_faintest_network_form(env):
    """faintest_network is one of its options (form only)."""

    def test_faintest_network_form():
        """faintest_network is one of its options (form only)."""
        from neuronkit.checks import Choice
        from neuronkit.lab3_slopes.checks.options import NETWORKS
        return Choice('faintest_network', NETWORKS)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_faintest_network_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_relu_fades_because_form(env):
    """relu_fades_because is one of its options (form only)."""

    def test_relu_fades_because_form():
        """relu_fades_because is one of its options (form only)."""
        from neuronkit.checks import Choice
        from neuronkit.lab3_slopes.checks.options import CAUSES
        return Choice('relu_fades_because', CAUSES)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_relu_fades_because_form).run_or_return(env)

