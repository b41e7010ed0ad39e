from otter.test_files import test_case

OK_FORMAT = False

name = "gates"
points = None

@test_case(points=0.0, hidden=False)
def test_and(env):
    """and_neuron computes AND."""

    def test_and():
        """and_neuron computes AND."""
        from neuronkit.lab2_xor.checks.weights import check_gate
        return check_gate('and_neuron', 'AND')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_and).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_or(env):
    """or_neuron computes OR."""

    def test_or():
        """or_neuron computes OR."""
        from neuronkit.lab2_xor.checks.weights import check_gate
        return check_gate('or_neuron', 'OR')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_or).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_nand(env):
    """nand_neuron computes NAND."""

    def test_nand():
        """nand_neuron computes NAND."""
        from neuronkit.lab2_xor.checks.weights import check_gate
        return check_gate('nand_neuron', 'NAND')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_nand).run_or_return(env)

