from otter.test_files import test_case

OK_FORMAT = False

name = "contradiction"
points = None

@test_case(points=0.0, hidden=False)
def test_firing_sum_form(env):
    """firing_sum is an inequality (form only)."""

    def test_firing_sum_form():
        """firing_sum is an inequality (form only)."""
        from neuronkit.checks import Variable
        from neuronkit.lab2_xor.checks.forms import parse_constraint
        return Variable('firing_sum', parse=parse_constraint)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_firing_sum_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_quiet_sum_form(env):
    """quiet_sum is an inequality (form only)."""

    def test_quiet_sum_form():
        """quiet_sum is an inequality (form only)."""
        from neuronkit.checks import Variable
        from neuronkit.lab2_xor.checks.forms import parse_constraint
        return Variable('quiet_sum', parse=parse_constraint)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_quiet_sum_form).run_or_return(env)

