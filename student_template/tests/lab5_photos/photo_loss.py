from otter.test_files import test_case

OK_FORMAT = False

name = "photo_loss"
points = None

@test_case(points=0.0, hidden=False)
def test_true_listings(env):
    """The loss is right for a blurry photo and a good one."""
    from neuronkit.lab5_photos.checks.loss import TRUE_LISTINGS, check_loss
    check_loss(env, TRUE_LISTINGS)

@test_case(points=0.0, hidden=False)
def test_wrong_product(env):
    """A wrong product is left out of the category loss, and stays in the defect loss."""
    from neuronkit.lab5_photos.checks.loss import WRONG_PRODUCT, check_loss
    check_loss(env, WRONG_PRODUCT)

@test_case(points=0.0, hidden=False)
def test_large_logits(env):
    """The loss is right for large logits that are wrong."""
    from neuronkit.lab5_photos.checks.loss import LARGE_LOGITS, check_loss
    check_loss(env, LARGE_LOGITS)

@test_case(points=0.0, hidden=False)
def test_has_gradient(env):
    """Autograd finds the gradient of both parts of the loss."""
    from neuronkit.lab5_photos.checks.loss import TRUE_LISTINGS, check_loss_gradient
    check_loss_gradient(env, TRUE_LISTINGS)

