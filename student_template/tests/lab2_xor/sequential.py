from otter.test_files import test_case

OK_FORMAT = False

name = "sequential"
points = None

@test_case(points=0.0, hidden=False)
def test_layers_example(env):
    """The model has the four layers, in order."""
    from neuronkit.lab2_xor.checks.sequential import SequentialChecker
    from neuronkit.lab2_xor.networks import Network
    network = Network.from_values([[1, 2], [-3, 0.5]], [0.25, 1], [1, -2], 0.5)
    SequentialChecker(env, network).check_layers()

@test_case(points=0.0, hidden=False)
def test_parameters_example(env):
    """The model holds the given parameters, and they are still trainable."""
    from neuronkit.lab2_xor.checks.sequential import SequentialChecker
    from neuronkit.lab2_xor.networks import Network
    network = Network.from_values([[1, 2], [-3, 0.5]], [0.25, 1], [1, -2], 0.5)
    model = SequentialChecker(env, network)
    model.check_parameters()
    model.check_trainable()

@test_case(points=0.0, hidden=False)
def test_outputs_example(env):
    """The model outputs p."""
    import numpy as np
    from neuronkit.lab2_xor.checks.sequential import SequentialChecker
    from neuronkit.lab2_xor.networks import Network
    network = Network.from_values([[1, 2], [-3, 0.5]], [0.25, 1], [1, -2], 0.5)
    X = np.array([[0.0, 0.0], [1.0, 0.0]])
    SequentialChecker(env, network).check_outputs(X, [0.2227, 0.851953])

