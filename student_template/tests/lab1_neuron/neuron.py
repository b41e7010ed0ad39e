from otter.test_files import test_case

OK_FORMAT = False

name = "neuron"
points = None

@test_case(points=0.0, hidden=False)
def test_identity_example(env):
    """With an f that changes nothing, neuron gives the pre-activation from the picture."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.arguments import identity
    from neuronkit.lab1_neuron.checks.functions import expect_result
    x, w = (np.array([0.8, 0.5, 0.4]), np.array([3.0, 2.0, -1.0]))
    expect_result(env, 'neuron', x, w, -2.0, identity, unchanged=True, gives=1)

@test_case(points=0.0, hidden=False)
def test_activation_example(env):
    """neuron applies the f that it is given to the whole pre-activation."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.arguments import cube
    from neuronkit.lab1_neuron.checks.functions import expect_result
    x, w = (np.array([1.0, 2.0]), np.array([0.5, -2.0]))
    expect_result(env, 'neuron', x, w, 1.0, cube, gives=-15.625)

@test_case(points=0.0, hidden=False)
def test_length_example(env):
    """neuron is right for one input, and for five."""
    import numpy as np
    from neuronkit.lab1_neuron.checks.arguments import cube
    from neuronkit.lab1_neuron.checks.functions import expect_result
    expect_result(env, 'neuron', np.array([-2.0]), np.array([-3.0]), -4.0, cube, gives=8)
    x, w = (np.array([1.0, -2.0, 3.0, 4.0, 5.0]), np.array([2.0, 1.0, -1.0, 0.5, 1.0]))
    expect_result(env, 'neuron', x, w, -1.0, cube, gives=27)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """neuron is written by hand."""
    from neuronkit.lab1_neuron.checks.functions import check_by_hand
    check_by_hand(env, 'neuron')

