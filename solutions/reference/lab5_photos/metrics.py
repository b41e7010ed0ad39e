"""Hidden cases for `precision_recall`, `average_precision` and `choose_threshold`."""

from fractions import Fraction

import numpy as np

from neuronkit.checks import Call
from neuronkit.lab5_photos.checks.metrics import check_average_precision
from neuronkit.lab5_photos.checks.threshold import ThresholdExample
from neuronkit.lab5_photos.targets import Ranking
from reference import hidden_rng


def create_flags(topic: str, count: int) -> tuple[np.ndarray, np.ndarray, list[float]]:
    """Return `flagged`, `bad`, and their precision and recall, from random outcome counts."""
    rng = hidden_rng(topic)
    counts = rng.choice(np.arange(1, count // 3), 3, replace=False)
    true_positives, false_positives, false_negatives = counts
    outcomes = [(True, True), (True, False), (False, True), (False, False)]
    flagged, bad = rng.permutation(np.repeat(outcomes, [*counts, count - counts.sum()], axis=0)).T
    precision = true_positives / (true_positives + false_positives)
    return flagged, bad, [precision, true_positives / (true_positives + false_negatives)]


def sample_ranking(
    rng: np.random.Generator, count: int, one_bad_in: int, separation: float = 1.2
) -> Ranking:
    bad = rng.permutation(count) < count // one_bad_in
    return 1 / (1 + np.exp(1 - rng.normal(separation * bad))), bad


def check_ranking(count: int, one_bad_in: int) -> Call:
    """Check the AP of `count` photos, whose first and last ranks hold bad ones."""
    scores, bad = sample_ranking(hidden_rng(f"ranking {count}"), count, one_bad_in)
    bad[[scores.argmin(), scores.argmax()]] = True
    return check_average_precision(scores, bad, compute_average_precision(scores, bad))


def compute_average_precision(scores: np.ndarray, bad: np.ndarray) -> float:
    """Use each bad photo's score as a threshold, so that tied photos are flagged together."""
    masks = (scores >= threshold for threshold in scores[bad])
    precisions = [Fraction(int(bad[flagged].sum()), int(flagged.sum())) for flagged in masks]
    return float(sum(precisions) / len(precisions))


def create_threshold_examples(miss_cost: int, alarm_cost: int) -> list[ThresholdExample]:
    """Return several models' results, so that no fixed threshold is right for all of them."""
    rng = hidden_rng(f"threshold {miss_cost} {alarm_cost}")
    costs = miss_cost, alarm_cost
    examples = [_sample_example(rng, exponent, *costs) for exponent in (0.2, 0.5, 2, 5)]
    training, (scores, bad) = examples[0].training, examples[0].validation
    ranks = scores.argsort().argsort()
    # The cheapest threshold flags every photo if misses cost more, and only one if they cost less.
    extreme = ranks != 30 if miss_cost > alarm_cost else np.isin(ranks, [20, len(ranks) - 1])
    return [
        *examples,
        _create_example(training, ((1 + ranks) / 64, extreme), *costs),
        _create_example(training, ((1 + ranks) / 16, bad), *costs).compress_scores(),
    ]


def _find_cheapest_counts(ranking: Ranking, miss_cost: float, alarm_cost: float) -> list[int]:
    """Return each number of photos to flag, from the top of `ranking`, that costs least."""
    scores, bad = ranking
    savings = np.cumsum([0, *np.where(bad, miss_cost, -alarm_cost)[np.argsort(-scores)]])
    return [int(count) for count in np.flatnonzero(savings == savings.max())]


def _create_example(
    training: Ranking, validation: Ranking, miss_cost: float, alarm_cost: float
) -> ThresholdExample:
    [count] = _find_cheapest_counts(validation, miss_cost, alarm_cost)
    descending = [*np.sort(validation[0])[::-1].tolist(), -np.inf]
    above, at_most = descending[count], descending[count - 1]
    return ThresholdExample(training, validation, miss_cost, alarm_cost, above, at_most)


def _sample_example(
    rng: np.random.Generator, exponent: float, miss_cost: int, alarm_cost: int
) -> ThresholdExample:
    """Sample until the best threshold is unique, not extreme, and not best on the training set."""
    while True:
        rankings = sample_ranking(rng, 240, 3, separation=2), sample_ranking(rng, 60, 3)
        # Exact in float32, so that an answer which converts the scores flags the same photos.
        training, validation = (
            ((scores**exponent).astype(np.float32).astype(float), bad) for scores, bad in rankings
        )
        count, *ties = _find_cheapest_counts(validation, miss_cost, alarm_cost)
        if ties or not 2 < count < 57 or len(set(validation[0])) < 60:
            continue
        example = _create_example(training, validation, miss_cost, alarm_cost)
        training_count = (training[0] >= example.at_most).sum()
        if training_count not in _find_cheapest_counts(training, miss_cost, alarm_cost):
            return example
