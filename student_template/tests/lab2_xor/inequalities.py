from otter.test_files import test_case

OK_FORMAT = False

name = "inequalities"
points = None

@test_case(points=0.0, hidden=False)
def test_needs_00_form(env):
    """needs_00 is an inequality (form only)."""

    def test_needs_00_form():
        """needs_00 is an inequality (form only)."""
        from neuronkit.checks import Variable
        from neuronkit.lab2_xor.checks.forms import parse_constraint
        return Variable('needs_00', parse=parse_constraint)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_needs_00_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_needs_01_form(env):
    """needs_01 is an inequality (form only)."""

    def test_needs_01_form():
        """needs_01 is an inequality (form only)."""
        from neuronkit.checks import Variable
        from neuronkit.lab2_xor.checks.forms import parse_constraint
        return Variable('needs_01', parse=parse_constraint)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_needs_01_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_needs_10_form(env):
    """needs_10 is an inequality (form only)."""

    def test_needs_10_form():
        """needs_10 is an inequality (form only)."""
        from neuronkit.checks import Variable
        from neuronkit.lab2_xor.checks.forms import parse_constraint
        return Variable('needs_10', parse=parse_constraint)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_needs_10_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_needs_11_form(env):
    """needs_11 is an inequality (form only)."""

    def test_needs_11_form():
        """needs_11 is an inequality (form only)."""
        from neuronkit.checks import Variable
        from neuronkit.lab2_xor.checks.forms import parse_constraint
        return Variable('needs_11', parse=parse_constraint)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_needs_11_form).run_or_return(env)

