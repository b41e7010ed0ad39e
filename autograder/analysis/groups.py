"""Group a class's answers to one question by behaviour, and within that by normalized code."""

from collections import Counter, defaultdict
from collections.abc import Mapping

import msgspec

from autograder.analysis.features import FULL_MARKS, NOT_ATTEMPTED, AnswerFeatures

SPLITTER_COUNT = 200


class AnswerGroup(msgspec.Struct, frozen=True):
    behaviour: str
    score: float
    hint: str
    variants: dict[str, list[str]]  # code digest -> the keys with that code; largest first

    @property
    def size(self) -> int:
        return sum(map(len, self.variants.values()))

    @property
    def is_wrong(self) -> bool:
        return self.behaviour not in (FULL_MARKS, NOT_ATTEMPTED)

    @property
    def is_catalogued(self) -> bool:
        return "@" in self.behaviour

    def list_keys(self, code_digest: str | None = None) -> list[str]:
        """The keys in the group, or in one of its variants."""
        return [
            key
            for digest, keys in self.variants.items()
            if code_digest in (None, digest)
            for key in keys
        ]


def sort_by_content(grams: Mapping[str, list[int]]) -> list[str]:
    """The keys of `grams`, ordered so that those with many common n-grams are neighbours."""
    counts = Counter(gram for values in grams.values() for gram in values)
    # An n-gram that half of the answers have splits the class best.
    splitters = sorted(counts, key=lambda gram: (abs(2 * counts[gram] - len(grams)), gram))
    weights = {gram: 1 << bit for bit, gram in enumerate(reversed(splitters[:SPLITTER_COUNT]))}
    return sorted(grams, key=lambda key: (sum(weights.get(gram, 0) for gram in grams[key]), key))


def group_answers(answers: Mapping[str, AnswerFeatures]) -> list[AnswerGroup]:
    """Wrong answers with no hint, with a general one, with a catalogued one; then the rest."""
    members: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    examples: dict[str, AnswerFeatures] = {}
    for key, answer in answers.items():
        members[answer.behaviour][answer.code_digest].append(key)
        examples.setdefault(answer.behaviour, answer)
    groups = [
        AnswerGroup(
            behaviour,
            examples[behaviour].score,
            examples[behaviour].hint,
            dict(sorted(variants.items(), key=lambda item: -len(item[1]))),
        )
        for behaviour, variants in members.items()
    ]
    return sorted(
        groups, key=lambda g: (not g.is_wrong, g.is_catalogued, bool(g.hint), -g.size, g.behaviour)
    )
