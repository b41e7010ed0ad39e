from otter.test_files import test_case

OK_FORMAT = False

name = "depth"
points = None

@test_case(points=0.0, hidden=False)
def test_deep_neurons_form(env):
    """deep_neurons is a whole number (form only)."""

    def test_deep_neurons_form():
        """deep_neurons is a whole number (form only)."""
        from neuronkit.checks import Variable, parse_count
        return Variable('deep_neurons', parse=parse_count)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_deep_neurons_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_wide_neurons_form(env):
    """wide_neurons is a whole number (form only)."""

    def test_wide_neurons_form():
        """wide_neurons is a whole number (form only)."""
        from neuronkit.checks import Variable, parse_count
        return Variable('wide_neurons', parse=parse_count)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_wide_neurons_form).run_or_return(env)

