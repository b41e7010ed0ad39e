from otter.test_files import test_case

OK_FORMAT = False

name = "contradiction"
points = None

@test_case(points=0.0, hidden=False)
def test_firing_sum_form(env):
    """firing_sum is an inequality (form only)."""
    from neuronkit.lab2_xor.checks.inequalities import read_inequality
    read_inequality(env, 'firing_sum')

@test_case(points=0.0, hidden=False)
def test_quiet_sum_form(env):
    """quiet_sum is an inequality (form only)."""
    from neuronkit.lab2_xor.checks.inequalities import read_inequality
    read_inequality(env, 'quiet_sum')

