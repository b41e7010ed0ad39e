from otter.test_files import test_case

OK_FORMAT = False

name = "softmax"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """softmax is right on one photo's logits, and leaves them unchanged."""

    def test_example():
        """softmax is right on one photo's logits, and leaves them unchanged."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.functions import create_call
        z = np.array([2.0, 1.0, -1.0])
        expected = [0.7053845, 0.2594965, 0.035119]
        return create_call('softmax', z, unchanged=True, gives=expected)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_batch_example(env):
    """Each row of a matrix gets its own softmax."""

    def test_batch_example():
        """Each row of a matrix gets its own softmax."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.functions import create_call
        z = np.array([[1.0, 3.0], [0.0, 0.0]])
        expected = [[0.1192029, 0.8807971], [0.5, 0.5]]
        return create_call('softmax', z, gives=expected)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_batch_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_three_axes_example(env):
    """softmax works along the last axis of an integer array with three axes."""

    def test_three_axes_example():
        """softmax works along the last axis of an integer array with three axes."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.functions import create_call
        z = np.array([[[0, 1, 2], [3, 1, 1]]])
        expected = [[[0.0900306, 0.2447285, 0.665241], [0.786986, 0.106507, 0.106507]]]
        return create_call('softmax', z, gives=expected)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_three_axes_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_extreme_example(env):
    """softmax is finite and right on rows near 1000 and -1000."""

    def test_extreme_example():
        """softmax is finite and right on rows near 1000 and -1000."""
        import numpy as np
        from neuronkit.lab1_neuron.checks.functions import create_call
        z = np.array([[1000.0, 999.0, 998.0], [-1000.0, -998.0, -1000.0], [-1000.0, 1000.0, -1000.0]])
        expected = [[0.665241, 0.2447285, 0.0900306], [0.106507, 0.786986, 0.106507], [0, 1, 0]]
        return create_call('softmax', z, gives=expected)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_extreme_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_by_hand(env):
    """softmax is written by hand."""

    def test_by_hand():
        """softmax is written by hand."""
        from neuronkit.lab1_neuron.checks.functions import create_public_by_hand
        return create_public_by_hand('softmax')
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_by_hand).run_or_return(env)

