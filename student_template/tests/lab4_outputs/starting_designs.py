from otter.test_files import test_case

OK_FORMAT = False

name = "starting_designs"
points = None

@test_case(points=0.0, hidden=False)
def test_design_for_orders_form(env):
    """design_for_orders names one of the designs."""

    def test_design_for_orders_form():
        """design_for_orders names one of the designs."""
        from neuronkit.checks import Choice
        from neuronkit.lab4_outputs.checks.typed_answers import DESIGNS
        return Choice('design_for_orders', DESIGNS)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_design_for_orders_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_design_for_reviews_form(env):
    """design_for_reviews names one of the designs."""

    def test_design_for_reviews_form():
        """design_for_reviews names one of the designs."""
        from neuronkit.checks import Choice
        from neuronkit.lab4_outputs.checks.typed_answers import DESIGNS
        return Choice('design_for_reviews', DESIGNS)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_design_for_reviews_form).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_design_for_photos_form(env):
    """design_for_photos names one of the designs."""

    def test_design_for_photos_form():
        """design_for_photos names one of the designs."""
        from neuronkit.checks import Choice
        from neuronkit.lab4_outputs.checks.typed_answers import DESIGNS
        return Choice('design_for_photos', DESIGNS)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_design_for_photos_form).run_or_return(env)

