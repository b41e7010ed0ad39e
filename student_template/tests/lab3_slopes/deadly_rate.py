from otter.test_files import test_case

OK_FORMAT = False

name = "deadly_rate"
points = None

@test_case(points=0.0, hidden=False)
def test_count(env):
    """Training at your rate leaves 26 to 30 neurons dead."""
    from neuronkit.lab3_slopes.checks.learning_rate import check_deadly_rate
    check_deadly_rate(env)

