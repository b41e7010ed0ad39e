"""Checks of `precision_recall` and `average_precision`."""

import numpy as np
from numpy.typing import ArrayLike

from neuronkit.checks import Call, Expected, close, is_passing

DENOMINATORS = {"precision": "flagged photos", "recall": "bad photos"}


def check_precision_recall(flagged: ArrayLike, bad: ArrayLike, gives: ArrayLike) -> Call:
    flagged, bad = np.array(flagged, dtype=bool), np.array(bad, dtype=bool)
    expected = np.array(gives, dtype=float)

    def explain_result(actual: np.ndarray) -> str:
        is_right = [close(*pair) for pair in zip(actual, expected, strict=True)]
        if not flagged.any() and is_right[1]:
            return "When nothing is flagged, the precision must be 0. Handle that before dividing."
        if close(actual, expected, atol=0.006) or close(actual, 100 * expected):
            return ""
        if expected.all() and close(*(actual / expected)):
            return (
                "Precision and recall are off by the same factor, so look at the numerator that "
                "they share: the number of true positives, which are both flagged and bad."
            )
        return " ".join(
            f"The {metric} is right on this input."
            if is_right[index]
            else f"The {metric} is too {'high' if actual[index] > expected[index] else 'low'}: "
            f"it is the number of true positives over the number of {denominator}."
            for index, (metric, denominator) in enumerate(DENOMINATORS.items())
        )

    pair = Expected(expected, form="two numbers for every input: the precision, then the recall")
    return Call("precision_recall", flagged, bad, gives=pair, explain=explain_result)


def check_average_precision(scores: ArrayLike, bad: ArrayLike, gives: float) -> Call:
    name, scores, bad = "average_precision", np.array(scores), np.array(bad, dtype=bool)

    def explain_result(actual: np.ndarray) -> str:
        is_rounded = close(actual, gives, atol=0.005)
        if is_rounded or close(actual, 100 * gives):
            return ""
        order = np.argsort(scores)[::-1]
        if is_passing(Call(name, scores[order], bad[order], gives=gives)):
            return (
                "The result is right when the same photos arrive sorted from the highest score "
                "down, so look at how you sort them. `np.argsort` gives indexes, not ranks."
            )
        if is_passing(Call(name, 1 - scores, bad, gives=gives)):
            return "The result is the AP of the reversed ranking. Start from the highest score."
        if close(actual, gives * bad.sum()):
            return "The result is the sum of the precisions. AP is their mean."
        observation = f"The result is too {'high' if actual > gives else 'low'}."
        if not is_passing(Call(name, scores[order], np.sort(bad)[::-1], gives=1)):
            return (
                f"{observation} It is not 1 for a ranking with every bad photo on top, so trace "
                "that case by hand: each precision in it is 1."
            )
        return (
            f"{observation} Print the values that you average: there should be one for each bad "
            "photo, the number of bad photos so far over the number of photos so far."
        )

    return Call(name, scores, bad, gives=gives, explain=explain_result)
