from otter.test_files import test_case

OK_FORMAT = False

name = "no_bend"
points = None

@test_case(points=0.0, hidden=False)
def test_most_corners_right_form(env):
    """most_corners_right is a whole number (form only)."""
    from neuronkit.checks import read_count
    read_count(env, 'most_corners_right')

