"""Grade the five steps from σ = 1/u to the sigmoid's derivative, by their values at several z."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from neuronkit.checks import Env, Wrong, close
from neuronkit.checks.expressions import (
    SIGMA,
    Expression,
    ExpressionError,
    report_expression_errors,
)
from neuronkit.lab3_slopes.activations import estimate_derivative, sigmoid
from neuronkit.lab3_slopes.checks.formulas import (
    check_chain,
    describe_formula_error,
    describe_largest_error,
    evaluate_formula,
    find_matching_key,
    find_variables,
    read_chain,
)

STEPS = INNER, INNER_DERIVATIVE, OUTER_DERIVATIVE, PRODUCT, RESULT = (
    "step_inner",
    "step_inner_slope",
    "step_outer_slope",
    "step_product",
    "step_result",
)
PUBLIC_POINTS = np.array([-2.5, -1.75, -1.0, -0.4, 0.3, 1.0, 1.6, 2.2, 3.0])
GUIDANCE = {
    INNER: "One over it has to be the sigmoid.",
    INNER_DERIVATIVE: "Differentiate your step 1 term by term, with respect to z.",
    OUTER_DERIVATIVE: "Write 1/u as a power of u, and differentiate it with respect to u.",
    PRODUCT: "Multiply steps 2 and 3, then put step 1 in place of u.",
    RESULT: "It has to equal step 4 when you put 1/u in place of σ.",
}


@dataclass(frozen=True)
class Targets:
    """The expected value of each step, at each entry of `z`."""

    z: np.ndarray
    values: dict[str, np.ndarray]


def estimate_targets(z: np.ndarray = PUBLIC_POINTS) -> Targets:
    """Compute the targets from σ alone, by central differences."""

    def compute_inner(z: np.ndarray) -> np.ndarray:
        return np.asarray(1 / sigmoid(z))

    u, derivative = compute_inner(z), estimate_derivative(sigmoid, z)
    factors = estimate_derivative(compute_inner, z), estimate_derivative(np.reciprocal, u)
    return Targets(z, dict(zip(STEPS, (u, *factors, derivative, derivative), strict=True)))


def check_step(env: Env, step: str, targets: Targets | None = None) -> None:
    """Accept a step that is right, or that follows correctly from an earlier mistake."""
    derivation = _Derivation(env, targets or estimate_targets())
    actual, expected = derivation.evaluate(step), derivation.targets[step]
    if close(actual, expected) or derivation.follows_from_earlier_steps(step):
        return
    raise Wrong(
        describe_largest_error(derivation.z, actual, expected),
        mistake=find_matching_key(actual, derivation.compute_mistake_values(step)),
        hint=f"{derivation.describe_error(step)} {GUIDANCE[step]}",
    )


class _Derivation:
    """One student's steps. Each is read when it is first needed."""

    def __init__(self, env: Env, targets: Targets) -> None:
        self.env = env
        self.z, self.targets = targets.z, targets.values
        self.formulas: dict[str, Expression] = {}

    def get_formula(self, step: str) -> Expression:
        if step not in self.formulas:
            chain = read_chain(self.env, step)
            readings = [lambda member: self.evaluate_with_true_inner(member, step)]
            if step != INNER:
                readings.append(self.evaluate_with_own_inner)
            check_chain(step, chain, *readings)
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

    def compute_mistake_values(self, step: str) -> dict[str, np.ndarray]:
        """The values that each catalogued mistake gives for `step`."""
        z, target = self.z, self.targets[step]
        u, sigma = self.targets[INNER], sigmoid(z)
        return {
            INNER: {
                "inner_sign_dropped": 1 / sigmoid(-z),
                "inner_is_part_of_denominator": target - 1,
                "inner_is_whole_sigmoid": sigma,
            },
            INNER_DERIVATIVE: {
                "exponent_derivative_forgotten": -target,
                "constant_kept": target + 1,
                "power_rule_on_exponential": target * z / np.e,
            },
            OUTER_DERIVATIVE: {
                "reciprocal_sign_lost": -target,
                "reciprocal_integrated": np.log(u),
                "power_not_lowered": target * u,
            },
            PRODUCT: {
                "product_sign_lost": -target,
                "derivatives_added": self.targets[INNER_DERIVATIVE]
                + self.targets[OUTER_DERIVATIVE],
            },
            RESULT: {"result_sign_flipped": -target, "result_factor_lost": target / sigma},
        }[step]

    def describe_error(self, step: str) -> str:
        actual, u = self.evaluate(step), self.targets[INNER]
        if step == OUTER_DERIVATIVE and find_variables(self.get_formula(step)) == {"z"}:
            return "Your formula is in z, and is not right. This step is in u."
        other_quantities = {
            f"This is what step {number} asks for.": self.targets[other_step]
            for number, other_step in enumerate(STEPS, 1)
        }
        other_quantities["This is the sigmoid itself."] = 1 / u
        mirrored = estimate_targets(-self.z).values[step]
        other_quantities["This is right for −z in place of z: check the exponent's sign."] = (
            mirrored
        )
        factors = {
            INNER: {},
            INNER_DERIVATIVE: {"z": self.z},
            OUTER_DERIVATIVE: {"u": u},
            PRODUCT: {"u": u, "the exponential": u - 1},
            RESULT: {"σ": 1 / u},
        }[step]
        return find_matching_key(actual, other_quantities) or describe_formula_error(
            actual, self.targets[step], factors
        )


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
