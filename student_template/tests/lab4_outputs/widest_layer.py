from otter.test_files import test_case

OK_FORMAT = False

name = "widest_layer"
points = None

@test_case(points=0.0, hidden=False)
def test_loose_budget(env):
    """With 10 inputs and 20 outputs, 3,000 parameters allow hidden size 64."""

    def test_loose_budget():
        """With 10 inputs and 20 outputs, 3,000 parameters allow hidden size 64."""
        from neuronkit.lab4_outputs.checks.functions import check_result
        return check_result('widest_layer', 10, 20, 3000, gives=64)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_loose_budget).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_exact_fit(env):
    """A network that uses the whole budget fits."""

    def test_exact_fit():
        """A network that uses the whole budget fits."""
        from neuronkit.lab4_outputs.checks.functions import check_result
        return check_result('widest_layer', 3, 2, 26, gives=4)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_exact_fit).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_one_parameter_over(env):
    """A network that is one parameter over does not fit."""

    def test_one_parameter_over():
        """A network that is one parameter over does not fit."""
        from neuronkit.lab4_outputs.checks.functions import check_result
        return check_result('widest_layer', 3, 2, 25, gives=2)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_one_parameter_over).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_smallest_size(env):
    """The hidden size can be 1."""

    def test_smallest_size():
        """The hidden size can be 1."""
        from neuronkit.lab4_outputs.checks.functions import check_result
        return check_result('widest_layer', 3, 2, 13, gives=1)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_smallest_size).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_large_budget(env):
    """Only the budget limits the hidden size."""

    def test_large_budget():
        """Only the budget limits the hidden size."""
        from neuronkit.lab4_outputs.checks.functions import check_result
        return check_result('widest_layer', 100, 10, 10000000, gives=65536)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_large_budget).run_or_return(env)

