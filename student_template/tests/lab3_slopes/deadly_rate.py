from otter.test_files import test_case

OK_FORMAT = False

name = "deadly_rate"
points = None

@test_case(points=0.0, hidden=False)
def test_count(env):
    """Training at your rate leaves 26 to 30 neurons dead."""

    def test_count():
        """Training at your rate leaves 26 to 30 neurons dead."""
        from neuronkit.checks import Satisfies, Variable
        from neuronkit.lab3_slopes.checks.learning_rate import verify_deadly_rate
        return Variable('deadly_rate', Satisfies(verify_deadly_rate), shape=())
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_count).run_or_return(env)

