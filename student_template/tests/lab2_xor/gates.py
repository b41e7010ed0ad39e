from otter.test_files import test_case

OK_FORMAT = False

name = "gates"
points = None

@test_case(points=0.0, hidden=False)
def test_and(env):
    """and_neuron computes AND."""
    from neuronkit.lab2_xor.checks.weights import check_gate
    check_gate(env, 'and_neuron', 'AND')

@test_case(points=0.0, hidden=False)
def test_or(env):
    """or_neuron computes OR."""
    from neuronkit.lab2_xor.checks.weights import check_gate
    check_gate(env, 'or_neuron', 'OR')

@test_case(points=0.0, hidden=False)
def test_nand(env):
    """nand_neuron computes NAND."""
    from neuronkit.lab2_xor.checks.weights import check_gate
    check_gate(env, 'nand_neuron', 'NAND')

