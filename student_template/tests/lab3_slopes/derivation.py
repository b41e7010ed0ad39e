from otter.test_files import test_case

OK_FORMAT = False

name = "derivation"
points = None

@test_case(points=0.0, hidden=False)
def test_inner_numerically(env):
    """Step 1: one over your inner function is the sigmoid."""
    from neuronkit.lab3_slopes.checks.derivation import verify_step
    verify_step(env, 'step_inner')

@test_case(points=0.0, hidden=False)
def test_inner_derivative_numerically(env):
    """Step 2: the inner function's derivative is right, or follows from your earlier steps."""
    from neuronkit.lab3_slopes.checks.derivation import verify_step
    verify_step(env, 'step_inner_slope')

@test_case(points=0.0, hidden=False)
def test_outer_derivative_numerically(env):
    """Step 3: the outer function's derivative is right, or follows from your earlier steps."""
    from neuronkit.lab3_slopes.checks.derivation import verify_step
    verify_step(env, 'step_outer_slope')

@test_case(points=0.0, hidden=False)
def test_product_numerically(env):
    """Step 4: their product is right, or follows from your earlier steps."""
    from neuronkit.lab3_slopes.checks.derivation import verify_step
    verify_step(env, 'step_product')

@test_case(points=0.0, hidden=False)
def test_result_numerically(env):
    """Step 5: the derivative in terms of σ alone is right, or follows from your earlier steps."""
    from neuronkit.lab3_slopes.checks.derivation import verify_step
    verify_step(env, 'step_result')

