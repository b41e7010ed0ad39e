"""Find pairs of submissions that are more alike than chance explains.

A pair's score is the base-10 logarithm of a likelihood ratio: how much more probable its answers
are if they share a source than if they are independent. Each question contributes one factor, which
is large when the pair shares something that the rest of the class lacks. Under independence the
ratio's mean is about 1, so a threshold of T times the class size reports about 1/T of the students.
"""

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping

import msgspec

from autograder.analysis.features import (
    FULL_MARKS,
    MANUAL,
    NOT_ATTEMPTED,
    AnswerFeatures,
    SubmissionFeatures,
)

THRESHOLD_FACTOR = 30
# How answers with a shared source are assumed to relate. The probabilities sum to 1.
SAME_CODE, SIMILAR_CODE, SAME_OUTPUTS, UNRELATED = 0.55, 0.15, 0.05, 0.25
# The frequencies assumed for code that no third submission has, in a class too small to measure.
RIGHT_PRIOR, WRONG_PRIOR, PRIOR_WEIGHT = 0.2, 0.03, 5
MIN_OVERLAP = 0.5  # of two answers' n-grams, weighted by rarity
MAX_BUCKET_SIZE = 12
INDEXED_FEATURE_COUNT = 4
CANDIDATES_PER_SUBMISSION = 6


class SimilarPair(msgspec.Struct, frozen=True):
    first: str
    second: str
    score: float
    evidence: dict[str, str]  # by question, strongest first


def find_similar_pairs(
    features: Mapping[str, SubmissionFeatures],
    grams: Mapping[str, list[int]],
    threshold_factor: float = THRESHOLD_FACTOR,
) -> list[SimilarPair]:
    """Most similar first. `grams` has the n-gram hashes for each code digest in `features`."""
    model = _ClassModel(features, grams)
    threshold = math.log10(threshold_factor * max(len(features), 1))
    pairs = (model.score_pair(*keys) for keys in model.find_candidates())
    return sorted(
        (pair for pair in pairs if pair.score >= threshold),
        key=lambda pair: (-pair.score, pair.first, pair.second),
    )


class _ClassModel:
    """How often each piece of code and each wrong behaviour occurs in the class."""

    def __init__(
        self, features: Mapping[str, SubmissionFeatures], grams: Mapping[str, list[int]]
    ) -> None:
        self._answers = {
            key: {
                question: answer
                for question, answer in answers.items()
                if answer.code_digest and answer.behaviour != NOT_ATTEMPTED
            }
            for key, answers in features.items()
        }
        self._grams = grams
        items = [item for answers in self._answers.values() for item in answers.items()]
        self._code_counts = Counter((question, answer.code_digest) for question, answer in items)
        self._behaviour_counts = Counter((question, answer.behaviour) for question, answer in items)
        self._gram_counts: dict[str, Counter[int]] = defaultdict(Counter)
        for (question, digest), count in self._code_counts.items():
            counts = self._gram_counts[question]
            for gram in grams[digest]:
                counts[gram] += count

    def find_candidates(self) -> set[tuple[str, str]]:
        """A bounded number of pairs for each submission, so that the work is not quadratic."""
        buckets: dict[Hashable, list[str]] = defaultdict(list)
        for key, answers in self._answers.items():
            for index_key in self._list_index_keys(answers):
                buckets[index_key].append(key)
        votes: dict[str, Counter[str]] = defaultdict(Counter)
        for keys in buckets.values():
            # In a large bucket, neighbours are enough to connect everyone in it.
            is_small = len(keys) <= MAX_BUCKET_SIZE
            for first, second in (
                itertools.combinations(keys, 2) if is_small else itertools.pairwise(keys)
            ):
                weight = MAX_BUCKET_SIZE**2 // len(keys) + 1
                votes[first][second] += weight
                votes[second][first] += weight
        return {
            (min(key, other), max(key, other))
            for key, counts in votes.items()
            for other, _ in counts.most_common(CANDIDATES_PER_SUBMISSION)
        }

    def _list_index_keys(self, answers: SubmissionFeatures) -> Iterator[Hashable]:
        codes = [(question, answer.code_digest) for question, answer in answers.items()]
        rarest = sorted(codes, key=lambda code: (self._code_counts[code], code))
        shared = [code for code in rarest if self._code_counts[code] > 1][:INDEXED_FEATURE_COUNT]
        for size in range(1, len(shared) + 1):
            yield from itertools.combinations(shared, size)
        for question, answer in answers.items():
            if 1 < self._behaviour_counts[question, answer.behaviour] <= MAX_BUCKET_SIZE:
                yield question, answer.behaviour
            if self._code_counts[question, answer.code_digest] <= MAX_BUCKET_SIZE:
                counts = self._gram_counts[question]
                rare = sorted(
                    (counts[gram], gram)
                    for gram in self._grams[answer.code_digest]
                    if 1 < counts[gram] <= MAX_BUCKET_SIZE
                )
                yield from ((question, gram) for _, gram in rare[:INDEXED_FEATURE_COUNT])

    def score_pair(self, first: str, second: str) -> SimilarPair:
        left, right = self._answers[first], self._answers[second]
        comparisons = [
            (*self._compare_answers(question, left[question], right[question]), question)
            for question in left
            if question in right
        ]
        score = sum(math.log10(ratio) for ratio, _, _ in comparisons)
        evidence = {q: text for ratio, text, q in sorted(comparisons, reverse=True) if ratio > 2}
        return SimilarPair(first, second, round(score, 2), evidence)

    def _estimate_frequency(self, count: int, prior: float) -> float:
        """The chance that an independent answer has a feature. `count` includes the pair."""
        other_count = max(len(self._answers) - 2, 0)
        return (count - 2 + prior * PRIOR_WEIGHT) / (other_count + PRIOR_WEIGHT)

    def _compare_answers(
        self, question: str, left: AnswerFeatures, right: AnswerFeatures
    ) -> tuple[float, str]:
        """The question's factor of the likelihood ratio, and what it rests on."""
        is_wrong = {FULL_MARKS, MANUAL}.isdisjoint([left.behaviour, right.behaviour])
        kind = "text" if left.behaviour == MANUAL else "wrong code" if is_wrong else "code"
        prior = WRONG_PRIOR if is_wrong else RIGHT_PRIOR
        counts = self._gram_counts[question]
        left_grams, right_grams = (set(self._grams[item.code_digest]) for item in (left, right))
        shared_counts = sorted(counts[gram] for gram in left_grams & right_grams)
        # Each n-gram that nobody else has makes an independent match less likely still.
        unusualness = 1 + shared_counts.count(2)
        terms = [(0.0, "")]
        if left.code_digest == right.code_digest:
            count = self._code_counts[question, left.code_digest]
            ratio = SAME_CODE * unusualness / self._estimate_frequency(count, prior)
            if (left.behaviour == FULL_MARKS) != (right.behaviour == FULL_MARKS):
                text = "the same answer, which is right for only one of the two variants"
            else:
                text = f"the same {kind}"
            terms.append((ratio, f"{text} ({self._format_count(count)})"))
        elif len(shared_counts) >= INDEXED_FEATURE_COUNT:
            weights = {gram: 1 / counts[gram] ** 0.5 for gram in left_grams | right_grams}
            overlap = sum(weights[gram] for gram in left_grams & right_grams) / sum(
                weights.values()
            )
            if overlap >= MIN_OVERLAP:
                count = shared_counts[INDEXED_FEATURE_COUNT - 1]
                ratio = (
                    SIMILAR_CODE * overlap * unusualness / self._estimate_frequency(count, prior)
                )
                terms.append((ratio, f"much of the same {kind} ({self._format_count(count)})"))
        if is_wrong and left.behaviour == right.behaviour:
            count = self._behaviour_counts[question, left.behaviour]
            ratio = SAME_OUTPUTS / self._estimate_frequency(count, prior)
            terms.append((ratio, f"the same wrong outputs ({self._format_count(count)})"))
        return UNRELATED + sum(ratio for ratio, _ in terms), max(terms)[1]

    def _format_count(self, count: int) -> str:
        return f"{count} of {len(self._answers)}"
