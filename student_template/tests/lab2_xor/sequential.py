from otter.test_files import test_case

OK_FORMAT = False

name = "sequential"
points = None

@test_case(points=0.0, hidden=False)
def test_layers_example(env):
    """The model has the four layers, in order."""

    def test_layers_example():
        """The model has the four layers, in order."""
        from neuronkit.lab2_xor.checks.sequential import EXAMPLE, check_layers
        return check_layers(EXAMPLE)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_layers_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_parameters_example(env):
    """The model holds the given parameters, and they are still trainable."""

    def test_parameters_example():
        """The model holds the given parameters, and they are still trainable."""
        from neuronkit.lab2_xor.checks.sequential import EXAMPLE, check_parameters
        return check_parameters(EXAMPLE)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_parameters_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_outputs_example(env):
    """The model outputs p."""

    def test_outputs_example():
        """The model outputs p."""
        import numpy as np
        from neuronkit.lab2_xor.checks.sequential import EXAMPLE, check_outputs
        return check_outputs(EXAMPLE, np.array([[0.0, 0.0], [1.0, 0.0]]), [0.2227, 0.851953])
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_outputs_example).run_or_return(env)

