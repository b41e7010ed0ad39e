"""Check `choose_threshold`."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from neuronkit.checks import Env, Wrong, call, format_value, numbers
from neuronkit.lab5_photos.targets import Ranking
from neuronkit.runtime.rpc import record_requests


@dataclass(frozen=True)
class ThresholdExample:
    """The arguments of one call. The right thresholds are those in (`above`, `at_most`]."""

    training: Ranking
    validation: Ranking
    miss_cost: float
    alarm_cost: float
    above: float
    at_most: float

    def accepts_threshold(self, threshold: float) -> bool:
        return self.above < threshold <= self.at_most

    def compress_scores(self) -> "ThresholdExample":
        """Move all scores close to 0.5. Multiples of 1/256 stay exact in float32."""

        def compress(score: Any) -> Any:
            return 0.5 + score / 4096

        return replace(
            self,
            training=(compress(self.training[0]), self.training[1]),
            validation=(compress(self.validation[0]), self.validation[1]),
            above=compress(self.above),
            at_most=compress(self.at_most),
        )


def _create_example(
    *, miss_cost: float, alarm_cost: float, above: float, at_most: float
) -> ThresholdExample:
    """Create a public example. Its scores are multiples of 1/16."""
    training = np.array([4, 6, 10, 13, 15]) / 16, np.array([False, True, True, True, True])
    scores = np.array([12, 2, 14, 5, 9, 1, 11, 7, 3, 8])
    validation = scores / 16, np.isin(scores, [14, 11, 5])
    return ThresholdExample(training, validation, miss_cost, alarm_cost, above, at_most)


PUBLIC_EXAMPLES = {
    "costly misses": _create_example(miss_cost=10, alarm_cost=1, above=3 / 16, at_most=5 / 16),
    "costly alarms": _create_example(miss_cost=1, alarm_cost=10, above=12 / 16, at_most=14 / 16),
    "similar costs": _create_example(miss_cost=5, alarm_cost=2, above=9 / 16, at_most=11 / 16),
}


def check_thresholds(env: Env, *examples: ThresholdExample) -> None:
    thresholds = [_request_threshold(env, example) for example in examples]
    for example, threshold in zip(examples, thresholds, strict=True):
        if not example.accepts_threshold(threshold):
            with record_requests():  # these calls are not part of the case
                hint = _describe_cause(env, examples) or _describe_threshold(
                    env, threshold, example
                )
            raise Wrong(_format_failure(example, threshold), hint=hint)


def _request_threshold(env: Env, example: ThresholdExample) -> float:
    results = {"training": example.training, "validation": example.validation}
    result = call(env, "choose_threshold", results, example.miss_cost, example.alarm_cost)
    try:
        return float(numbers(result, "The threshold", ()))
    except Wrong as wrong:
        wrong.hint = "Return the threshold alone, as one number."
        raise


def _describe_cause(env: Env, examples: tuple[ThresholdExample, ...]) -> str:
    """Name a change to the arguments that makes the answer right on every example."""
    changes: dict[str, Callable[[ThresholdExample], ThresholdExample]] = {
        "The threshold is right when the training results are replaced by the validation results, "
        "so it depends on the training photos. A network looks better on those than it is.": (
            lambda example: replace(example, training=example.validation)
        ),
        "The threshold would be right with the two costs exchanged. A miss is a bad photo below "
        "the threshold, and a false alarm is a good photo at or above it.": (
            lambda example: replace(
                example, miss_cost=example.alarm_cost, alarm_cost=example.miss_cost
            )
        ),
    }
    hints = (hint for hint, change in changes.items() if _solves_all(env, map(change, examples)))
    return next(hints, "")


def _solves_all(env: Env, examples: Iterable[ThresholdExample]) -> bool:
    with suppress(Wrong):
        return all(item.accepts_threshold(_request_threshold(env, item)) for item in examples)
    return False


def _describe_threshold(env: Env, threshold: float, example: ThresholdExample) -> str:
    scores = example.validation[0]
    if not 0 <= threshold <= 1:
        return "The result is not between 0 and 1, as the scores are. Is it a cost or an index?"
    # Blame what is special about `example` only if the answer handles ordinary ones.
    is_usually_right = _solves_all(env, PUBLIC_EXAMPLES.values())
    if is_usually_right and np.ptp(scores) < 0.001:
        return (
            "The scores in this check lie very close together. A grid of thresholds, rounding or "
            "a fixed offset can skip the best one, so try the scores themselves."
        )
    if threshold > scores.max():
        return "The threshold is above every score, so it flags nothing."
    if is_usually_right and example.at_most == scores.min():
        return "Here it is cheapest to flag every photo, so the lowest score is a candidate too."
    if threshold == example.above:
        return "The threshold flags one photo too many. A score equal to the threshold is flagged."
    direction = (
        "high and flags too few" if threshold > example.at_most else "low and flags too many"
    )
    return (
        f"The threshold is too {direction} photos. For each candidate, print the total cost: the "
        "number of misses times `miss_cost`, plus the number of false alarms times `alarm_cost`."
    )


def _format_failure(example: ThresholdExample, threshold: float) -> str:
    rankings = {"training": example.training, "validation": example.validation}
    return "\n".join(
        [
            *(
                f"{name}: scores {format_value(scores)}, bad {format_value(bad)}"
                for name, (scores, bad) in rankings.items()
            ),
            f"miss_cost={example.miss_cost}, alarm_cost={example.alarm_cost}",
            f"gave      {threshold:g}",
            f"expected  above {example.above:g} and at most {example.at_most:g}",
        ]
    )
