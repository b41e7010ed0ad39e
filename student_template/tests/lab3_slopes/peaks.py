from otter.test_files import test_case

OK_FORMAT = False

name = "peaks"
points = None

@test_case(points=0.0, hidden=False)
def test_sigmoid_peak_form(env):
    """sigmoid_peak is a number (form only)."""

    def test_sigmoid_peak_form():
        """sigmoid_peak is a number (form only)."""
        from neuronkit.checks import Variable
        return Variable('sigmoid_peak')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_sigmoid_peak_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_sigmoid_peak_at_form(env):
    """sigmoid_peak_at is a number (form only)."""

    def test_sigmoid_peak_at_form():
        """sigmoid_peak_at is a number (form only)."""
        from neuronkit.checks import Variable
        return Variable('sigmoid_peak_at')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_sigmoid_peak_at_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_tanh_peak_form(env):
    """tanh_peak is a number (form only)."""

    def test_tanh_peak_form():
        """tanh_peak is a number (form only)."""
        from neuronkit.checks import Variable
        return Variable('tanh_peak')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_tanh_peak_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_tanh_peak_at_form(env):
    """tanh_peak_at is a number (form only)."""

    def test_tanh_peak_at_form():
        """tanh_peak_at is a number (form only)."""
        from neuronkit.checks import Variable
        return Variable('tanh_peak_at')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_tanh_peak_at_form).run_or_return(env)

