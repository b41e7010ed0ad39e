from otter.test_files import test_case

OK_FORMAT = False

name = "ranges"
points = None

@test_case(points=0.0, hidden=False)
def test_sigmoid_range_form(env):
    """sigmoid_range is a pair (low, high)."""

    def test_sigmoid_range_form():
        """sigmoid_range is a pair (low, high)."""
        from neuronkit.checks import Variable
        from neuronkit.lab1_neuron.checks.typed_answers import parse_range
        return Variable('sigmoid_range', parse=parse_range)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_sigmoid_range_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_tanh_range_form(env):
    """tanh_range is a pair (low, high)."""

    def test_tanh_range_form():
        """tanh_range is a pair (low, high)."""
        from neuronkit.checks import Variable
        from neuronkit.lab1_neuron.checks.typed_answers import parse_range
        return Variable('tanh_range', parse=parse_range)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_tanh_range_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_relu_range_form(env):
    """relu_range is a pair (low, high)."""

    def test_relu_range_form():
        """relu_range is a pair (low, high)."""
        from neuronkit.checks import Variable
        from neuronkit.lab1_neuron.checks.typed_answers import parse_range
        return Variable('relu_range', parse=parse_range)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_relu_range_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_leaky_relu_range_form(env):
    """leaky_relu_range is a pair (low, high)."""

    def test_leaky_relu_range_form():
        """leaky_relu_range is a pair (low, high)."""
        from neuronkit.checks import Variable
        from neuronkit.lab1_neuron.checks.typed_answers import parse_range
        return Variable('leaky_relu_range', parse=parse_range)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_leaky_relu_range_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_zero_centred_form(env):
    """centred_activation is one of the names."""

    def test_zero_centred_form():
        """centred_activation is one of the names."""
        from neuronkit.checks import Choice
        from neuronkit.lab1_neuron.checks.typed_answers import ACTIVATIONS
        return Choice('centred_activation', ACTIVATIONS)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_zero_centred_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_non_monotonic_form(env):
    """dipping_activations lists some of the names."""

    def test_non_monotonic_form():
        """dipping_activations lists some of the names."""
        from neuronkit.checks import Choices
        from neuronkit.lab1_neuron.checks.typed_answers import ACTIVATIONS
        return Choices('dipping_activations', ACTIVATIONS)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_non_monotonic_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_softmax_total_form(env):
    """softmax_table_total is one number."""

    def test_softmax_total_form():
        """softmax_table_total is one number."""
        from neuronkit.checks import Variable
        return Variable('softmax_table_total')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_softmax_total_form).run_or_return(env)

