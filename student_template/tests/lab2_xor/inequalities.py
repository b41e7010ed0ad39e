from otter.test_files import test_case

OK_FORMAT = False

name = "inequalities"
points = None

@test_case(points=0.0, hidden=False)
def test_needs_00_form(env):
    """needs_00 is an inequality (form only)."""
    from neuronkit.lab2_xor.checks.inequalities import read_inequality
    read_inequality(env, 'needs_00')

@test_case(points=0.0, hidden=False)
def test_needs_01_form(env):
    """needs_01 is an inequality (form only)."""
    from neuronkit.lab2_xor.checks.inequalities import read_inequality
    read_inequality(env, 'needs_01')

@test_case(points=0.0, hidden=False)
def test_needs_10_form(env):
    """needs_10 is an inequality (form only)."""
    from neuronkit.lab2_xor.checks.inequalities import read_inequality
    read_inequality(env, 'needs_10')

@test_case(points=0.0, hidden=False)
def test_needs_11_form(env):
    """needs_11 is an inequality (form only)."""
    from neuronkit.lab2_xor.checks.inequalities import read_inequality
    read_inequality(env, 'needs_11')

