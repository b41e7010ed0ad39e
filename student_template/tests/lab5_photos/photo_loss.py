from otter.test_files import test_case

OK_FORMAT = False

name = "photo_loss"
points = None

@test_case(points=0.0, hidden=False)
def test_true_listings(env):
    """The loss is right for a blurry photo and a good one."""

    def test_true_listings():
        """The loss is right for a blurry photo and a good one."""
        from neuronkit.lab5_photos.checks.loss import TRUE_LISTINGS, check_loss
        return check_loss(TRUE_LISTINGS)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_true_listings).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_wrong_product(env):
    """A wrong product is left out of the category loss, and stays in the defect loss."""

    def test_wrong_product():
        """A wrong product is left out of the category loss, and stays in the defect loss."""
        from neuronkit.lab5_photos.checks.loss import WRONG_PRODUCT, check_loss
        return check_loss(WRONG_PRODUCT)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_wrong_product).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_large_logits(env):
    """The loss is right for large logits that are wrong."""

    def test_large_logits():
        """The loss is right for large logits that are wrong."""
        from neuronkit.lab5_photos.checks.loss import LARGE_LOGITS, check_loss
        return check_loss(LARGE_LOGITS)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_large_logits).run_or_return(env)

@test_case(points=0.0, hidden=False)
def test_has_gradient(env):
    """Autograd finds the gradient of both parts of the loss."""

    def test_has_gradient():
        """Autograd finds the gradient of both parts of the loss."""
        from neuronkit.lab5_photos.checks.loss import TRUE_LISTINGS, check_gradient
        return check_gradient(TRUE_LISTINGS)
    from neuronkit.runtime.compiled_tests import DataTest
    return DataTest(test_has_gradient).run_or_return(env)

