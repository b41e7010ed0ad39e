from otter.test_files import test_case

OK_FORMAT = False

name = "numerical_gradient"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """The gradient of the product of three entries, with the default h."""

    def test_example():
        """The gradient of the product of three entries, with the default h."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.descent import check_numerical_gradient
        return check_numerical_gradient(examples.NUMERICAL_VECTOR)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_matrix_example(env):
    """The gradient of the product of a matrix's entries."""

    def test_matrix_example():
        """The gradient of the product of a matrix's entries."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.descent import check_numerical_gradient
        return check_numerical_gradient(examples.NUMERICAL_MATRIX)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_matrix_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_large_step_example(env):
    """With h = 0.5, the result is the central difference for that h. x is left as it was."""

    def test_large_step_example():
        """With h = 0.5, the result is the central difference for that h. x is left as it was."""
        from neuronkit.lab6_backprop.checks import examples
        from neuronkit.lab6_backprop.checks.descent import check_numerical_gradient
        return check_numerical_gradient(examples.NUMERICAL_LARGE_STEP, unchanged=True)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_large_step_example).run_or_return(env)

