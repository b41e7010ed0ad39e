"""Grade the five steps from σ = 1/u to the sigmoid's derivative, by their values at several z."""

from contextlib import suppress

import numpy as np

from neuronkit.checks import Env, Wrong, close, compare_formula, parse_formula, read, verify_chain
from neuronkit.checks.expressions import (
    SIGMA,
    Expression,
    ExpressionError,
    report_expression_errors,
)
from neuronkit.lab3_slopes.activations import estimate_derivative, sigmoid
from neuronkit.lab3_slopes.checks.formulas import (
    PUBLIC_POINTS,
    SYNTAX,
    evaluate_formula,
    find_variables,
)

STEPS = INNER, INNER_DERIVATIVE, OUTER_DERIVATIVE, PRODUCT, RESULT = (
    "step_inner",
    "step_inner_slope",
    "step_outer_slope",
    "step_product",
    "step_result",
)
ADVICE = {
    INNER: "One over it has to be the sigmoid.",
    INNER_DERIVATIVE: "Differentiate your step 1 term by term, with respect to z.",
    OUTER_DERIVATIVE: "Write 1/u as a power of u, and differentiate it with respect to u.",
    PRODUCT: "Multiply steps 2 and 3, then put step 1 in place of u.",
    RESULT: "It has to equal step 4 when you put 1/u in place of σ.",
}


def estimate_targets(z: np.ndarray) -> dict[str, np.ndarray]:
    """The expected values of each step at `z`, from σ alone, by central differences."""
    u, derivative = 1 / sigmoid(z), estimate_derivative(sigmoid, z)
    inner_derivative = estimate_derivative(lambda z: 1 / sigmoid(z), z)
    values = u, inner_derivative, estimate_derivative(np.reciprocal, u), derivative, derivative
    return dict(zip(STEPS, values, strict=True))


def verify_step(env: Env, step: str, z: np.ndarray = PUBLIC_POINTS) -> None:
    """Accept a step that is right, or that follows correctly from an earlier mistake."""
    derivation = _Derivation(env, z)
    targets = derivation.targets
    actual, expected, u = derivation.evaluate(step), targets[step], targets[INNER]
    if close(actual, expected) or derivation.follows_from_earlier_steps(step):
        return
    is_in_z = step == OUTER_DERIVATIVE and find_variables(derivation.get_formula(step)) == {"z"}
    hints = {
        "Your formula is in z, and is not right. This step is in u.": lambda _: is_in_z,
        **{f"This is what step {i} asks for.": targets[name] for i, name in enumerate(STEPS, 1)},
        "This is the sigmoid itself.": 1 / u,
        "This is right for −z in place of z: check the exponent's sign.": estimate_targets(-z)[
            step
        ],
    }
    factors = {
        INNER_DERIVATIVE: {"z": z},
        OUTER_DERIVATIVE: {"u": u},
        PRODUCT: {"u": u, "the exponential": u - 1},
        RESULT: {"σ": 1 / u},
    }.get(step)
    mistakes = {
        INNER: {
            "inner_sign_dropped": 1 / sigmoid(-z),
            "inner_is_part_of_denominator": u - 1,
            "inner_is_whole_sigmoid": 1 / u,
        },
        INNER_DERIVATIVE: {
            "exponent_derivative_forgotten": -expected,
            "constant_kept": expected + 1,
            "power_rule_on_exponential": expected * z / np.e,
        },
        OUTER_DERIVATIVE: {
            "reciprocal_sign_lost": -expected,
            "reciprocal_integrated": np.log(u),
            "power_not_lowered": expected * u,
        },
        PRODUCT: {
            "product_sign_lost": -expected,
            "derivatives_added": targets[INNER_DERIVATIVE] + targets[OUTER_DERIVATIVE],
        },
        RESULT: {"result_sign_flipped": -expected, "result_factor_lost": expected * u},
    }[step]
    advice = ADVICE[step]
    compare_formula(
        actual, expected, "z", z, mistakes=mistakes, hints=hints, factors=factors, advice=advice
    )


class _Derivation:
    """One student's steps. Each is read when it is first needed."""

    def __init__(self, env: Env, z: np.ndarray) -> None:
        self.env, self.z, self.targets = env, z, estimate_targets(z)
        self.formulas: dict[str, Expression] = {}

    def get_formula(self, step: str) -> Expression:
        if step not in self.formulas:
            chain = parse_formula(read(self.env, step), f"`{step}`", SYNTAX)
            evaluators = [lambda member: self.evaluate_with_true_inner(member, step)]
            if step != INNER:
                evaluators.append(self.evaluate_with_own_inner)
            verify_chain(chain, f"`{step}`", *evaluators)
            self.formulas[step] = _select_formula(step, chain)
        return self.formulas[step]

    def evaluate_with_true_inner(self, formula: Expression, step: str) -> np.ndarray:
        return evaluate_formula(formula, self.z, None if step == INNER else self.targets[INNER])

    def evaluate_with_own_inner(self, formula: Expression) -> np.ndarray:
        """The values if u is the student's step 1 and σ is 1/u, provided that step 1 is usable."""
        with suppress(Wrong, ExpressionError):
            inner = self.get_formula(INNER)
            u = evaluate_formula(inner, self.z)
            return evaluate_formula(formula, self.z, u, lambda z: 1 / evaluate_formula(inner, z))
        return evaluate_formula(formula, self.z, self.targets[INNER])

    def evaluate(self, step: str) -> np.ndarray:
        with report_expression_errors(f"`{step}`"):
            return self.evaluate_with_true_inner(self.get_formula(step), step)

    def evaluate_own(self, step: str) -> np.ndarray:
        return self.evaluate_with_own_inner(self.get_formula(step))

    def is_right(self, step: str) -> bool:
        with suppress(Wrong):
            return close(self.evaluate(step), self.targets[step])
        return False

    def follows_from_earlier_steps(self, step: str) -> bool:
        """Whether `step` is a correct use of the student's own earlier steps.

        A constant does not count, nor does a derivation without one right step: either can be
        made consistent without any calculus.
        """
        with suppress(Wrong, ExpressionError), np.errstate(all="ignore"):
            own_values = self.evaluate_own(step)
            if step == INNER or np.ptp(own_values) < 1e-6:
                return False
            if close(own_values, self.targets[step]):  # right, for another choice of u
                return True
            target = self.compute_follow_through_target(step)
            follows = close(own_values, target) or close(self.evaluate(step), target)
            return follows and any(map(self.is_right, STEPS))
        return False

    def compute_follow_through_target(self, step: str) -> np.ndarray:
        if step == INNER_DERIVATIVE:
            inner = self.get_formula(INNER)
            return estimate_derivative(lambda z: evaluate_formula(inner, z), self.z)
        if step == OUTER_DERIVATIVE:
            return estimate_derivative(np.reciprocal, self.evaluate(INNER))
        if step == PRODUCT:
            return np.asarray(
                self.evaluate_own(INNER_DERIVATIVE) * self.evaluate_own(OUTER_DERIVATIVE)
            )
        return self.evaluate_own(PRODUCT)


def _select_formula(step: str, chain: tuple[Expression, ...]) -> Expression:
    """The last member in the variables that `step` allows, which alone tell steps 4 and 5 apart."""
    allowed_variables = {SIGMA} if step == RESULT else {"z", "u"}
    for formula in reversed(chain):
        if find_variables(formula) <= allowed_variables:
            return formula
    if step == RESULT:
        others = " and ".join(sorted(find_variables(chain[-1]) - {SIGMA}))
        message = f"`{step}` should be in σ alone, but it still has {others}."
        raise Wrong(message, mistake="result_not_in_sigma")
    raise Wrong(f"`{step}` should be written without σ.", mistake="sigma_too_early")
