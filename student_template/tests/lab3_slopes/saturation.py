from otter.test_files import test_case

OK_FORMAT = False

name = "saturation"
points = None

@test_case(points=0.0, hidden=False)
def test_sigmoid_saturates_at_form(env):
    """sigmoid_saturates_at is a number (form only)."""

    def test_sigmoid_saturates_at_form():
        """sigmoid_saturates_at is a number (form only)."""
        from neuronkit.checks import Variable
        return Variable('sigmoid_saturates_at')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_sigmoid_saturates_at_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_tanh_saturates_at_form(env):
    """tanh_saturates_at is a number (form only)."""

    def test_tanh_saturates_at_form():
        """tanh_saturates_at is a number (form only)."""
        from neuronkit.checks import Variable
        return Variable('tanh_saturates_at')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_tanh_saturates_at_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_id_for_floor(env):
    """You have typed the id that picks your floor."""
    from neuronkit.variants import student_id
    student_id(env)

