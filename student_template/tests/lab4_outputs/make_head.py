from otter.test_files import test_case

OK_FORMAT = False

name = "make_head"
points = None

@test_case(points=0.0, hidden=False)
def test_quantity(env):
    """A quantity can be any number."""

    def test_quantity():
        """A quantity can be any number."""
        from neuronkit.lab4_outputs.checks.heads import check_head
        z, targets = ([[20.0, 0.5], [-1.0, 0.0]], [[23.0, 0.5], [1.0, 1.0]])
        predictions = [[20.0, 0.5], [-1.0, 0.0]]
        return check_head('quantity', z, targets, predictions=predictions, loss=3.5)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_quantity).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_yes_no(env):
    """Binary classification gives one probability."""

    def test_yes_no():
        """Binary classification gives one probability."""
        from neuronkit.lab4_outputs.checks.heads import check_head
        z, targets = ([[2.0], [-1.0]], [[1.0], [1.0]])
        predictions = [[0.8808], [0.2689]]
        return check_head('yes_no', z, targets, predictions=predictions, loss=0.7201)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_yes_no).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_one_of_many(env):
    """Multi-class classification gives each example probabilities that sum to 1."""

    def test_one_of_many():
        """Multi-class classification gives each example probabilities that sum to 1."""
        from neuronkit.lab4_outputs.checks.heads import check_head
        z, targets = ([[2.0, 0.0, -1.0], [1.0, 3.0, 0.0]], [0, 2])
        predictions = [[0.8438, 0.1142, 0.042], [0.1142, 0.8438, 0.042]]
        return check_head('one_of_many', z, targets, predictions=predictions, loss=1.6698)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_one_of_many).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_tags(env):
    """Multi-label classification gives each tag a probability of its own."""

    def test_tags():
        """Multi-label classification gives each tag a probability of its own."""
        from neuronkit.lab4_outputs.checks.heads import check_head
        z, targets = ([[2.0, 0.0, -1.0], [1.0, 3.0, 0.0]], [[1.0, 1.0, 0.0], [0.0, 1.0, 0.0]])
        predictions = [[0.8808, 0.5, 0.2689], [0.7311, 0.9526, 0.5]]
        return check_head('tags', z, targets, predictions=predictions, loss=0.5314)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_tags).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_bounded(env):
    """A bounded value stays between −1 and 1, in training too."""

    def test_bounded():
        """A bounded value stays between −1 and 1, in training too."""
        from neuronkit.lab4_outputs.checks.heads import check_head
        z, targets = ([[2.0, 0.5], [-1.0, 0.0]], [[0.5, 1.0], [-0.5, 0.0]])
        predictions = [[0.964, 0.4621], [-0.7616, 0.0]]
        return check_head('bounded', z, targets, predictions=predictions, loss=0.1433)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_bounded).run_or_return(env)

