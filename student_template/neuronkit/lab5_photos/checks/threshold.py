"""Check `choose_threshold`.

A case records its results on all of its examples before it judges one, since several catalogued
mistakes can agree on the first wrong threshold. So these cases are test functions.
"""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from neuronkit.checks import Env, Wrong, call, format_arguments, numbers, suppress_recording
from neuronkit.lab5_photos.targets import Ranking


@dataclass(frozen=True)
class ThresholdExample:
    """The arguments of one call. The right thresholds are those in (`above`, `at_most`]."""

    training: Ranking
    validation: Ranking
    miss_cost: float
    alarm_cost: float
    above: float
    at_most: float

    def compress_scores(self) -> "ThresholdExample":
        """Move all scores close to 0.5. Multiples of 1/256 stay exact in float32."""
        training, validation = (
            (0.5 + scores / 4096, bad) for scores, bad in (self.training, self.validation)
        )
        above, at_most = 0.5 + self.above / 4096, 0.5 + self.at_most / 4096
        return replace(self, training=training, validation=validation, above=above, at_most=at_most)


_SCORES = np.array([12, 2, 14, 5, 9, 1, 11, 7, 3, 8])  # in sixteenths
_TRAINING = np.array([4, 6, 10, 13, 15]) / 16, np.array([False, True, True, True, True])
_VALIDATION = _SCORES / 16, np.isin(_SCORES, [14, 11, 5])
PUBLIC_EXAMPLES = {
    "costly misses": ThresholdExample(_TRAINING, _VALIDATION, 10, 1, 3 / 16, 5 / 16),
    "costly alarms": ThresholdExample(_TRAINING, _VALIDATION, 1, 10, 12 / 16, 14 / 16),
    "similar costs": ThresholdExample(_TRAINING, _VALIDATION, 5, 2, 9 / 16, 11 / 16),
}


def check_thresholds(env: Env, *examples: ThresholdExample) -> None:
    thresholds = [_request_threshold(env, example) for example in examples]
    for example, threshold in zip(examples, thresholds, strict=True):
        if not example.above < threshold <= example.at_most:
            with suppress_recording():
                hint = _find_cause(env, examples) or _describe_threshold(env, threshold, example)
            *arguments, (_, above), (_, at_most) = vars(example).items()
            raise Wrong(
                f"{format_arguments('choose_threshold', dict(arguments))}\n"
                f"gave      {threshold:g}\nexpected  above {above:g} and at most {at_most:g}",
                hint=hint,
            )


def _request_threshold(env: Env, example: ThresholdExample) -> float:
    results = {"training": example.training, "validation": example.validation}
    result = call(env, "choose_threshold", results, example.miss_cost, example.alarm_cost)
    try:
        return float(numbers(result, "The threshold", ()))
    except Wrong as wrong:
        wrong.hint = "Return the threshold alone, as one number."
        raise


def _find_cause(env: Env, examples: tuple[ThresholdExample, ...]) -> str:
    """Name a change to the arguments that makes the answer right on every example."""
    if _solves_all(env, (replace(item, training=item.validation) for item in examples)):
        return (
            "The threshold is right when the training results are replaced by the validation "
            "results, so it depends on the training photos. A network looks better on those than "
            "it is."
        )
    swapped = (replace(x, miss_cost=x.alarm_cost, alarm_cost=x.miss_cost) for x in examples)
    if _solves_all(env, swapped):
        return (
            "The threshold would be right with the two costs exchanged. A miss is a bad photo "
            "below the threshold, and a false alarm is a good photo at or above it."
        )
    return ""


def _solves_all(env: Env, examples: Iterable[ThresholdExample]) -> bool:
    with suppress(Wrong):
        return all(item.above < _request_threshold(env, item) <= item.at_most for item in examples)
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
