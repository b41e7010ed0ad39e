from otter.test_files import test_case

OK_FORMAT = False

name = "defect_probabilities"
points = None

@test_case(points=0.0, hidden=False)
def test_example(env):
    """The network agrees with the first listing, and strongly doubts the second."""

    def test_example():
        """The network agrees with the first listing, and strongly doubts the second."""
        import torch
        from neuronkit.lab5_photos.checks.inference import check_probabilities
        logits = torch.tensor([[0.0, 2, -2, 1, 0, -1], [-1, 0, 3, 6, 0, -1]])
        expected = [[0.5, 0.8808, 0.1192, 0.00167], [0.26894, 0.5, 0.95257, 0.78562]]
        return check_probabilities(logits, torch.tensor([0, 2]), gives=expected)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_example).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_one_photo(env):
    """One photo with two categories gives one row."""

    def test_one_photo():
        """One photo with two categories gives one row."""
        import torch
        from neuronkit.lab5_photos.checks.inference import check_probabilities
        logits, expected = (torch.tensor([[1.0, -2, 0, 5, 0]]), [[0.73106, 0.1192, 0.5, 0.33097]])
        return check_probabilities(logits, torch.tensor([1]), gives=expected)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_one_photo).run_or_return(env)

