"""Answer extraction, code normalization and similarity."""

import random

import pytest

from autograder.analysis.answers import extract_answers
from autograder.analysis.features import FULL_MARKS, AnswerFeatures
from autograder.analysis.groups import group_answers, sort_by_content
from autograder.analysis.normalization import compute_code_features
from autograder.analysis.similarity import find_similar_pairs
from autograder.models import Cell, LabInfo, Limits

LAB = LabInfo(
    "lab", "", {}, {}, "import math\nx = ...", Limits(), "visible", {"q": ["f"], "r": ["x"]}
)
ORIGINAL = (
    "def f(z):\n    total = 0\n    for value in z:\n        total += value * 2\n    return total"
)


def test_an_answer_is_its_last_definition_with_the_helpers_that_it_uses():
    sources = [
        "import math\nunused = 1\ng = 2",
        "def f(): ...",
        "%time\ndef f():\n    return g",
        "x = ...",
    ]
    answers = extract_answers([Cell(number, text) for number, text in enumerate(sources, 1)], LAB)
    assert answers.keys() == {"q"}
    assert (answers["q"].source, answers["q"].cell_numbers) == (
        "g = 2\ndef f():\n    return g",
        (1, 3),
    )


def test_an_answer_with_a_syntax_error_is_its_whole_cell():
    assert (
        extract_answers([Cell(1, "def f(:\n    return 1")], LAB)["q"].source
        == "def f(:\n    return 1"
    )


@pytest.mark.parametrize(
    ("old", "new", "is_equal"),
    [
        ("total", "s", True),
        ("(z):", "(z: list) -> float:\n    'Mine.'\n    # a comment\n    print(z)", True),
        ("value * 2", "(value\n*2.0)", True),
        ("* 2", "* 3", False),
        ("return total", "return value", False),
        ("\n    return", "\n        return", False),
    ],
)
def test_normalization_removes_names_comments_and_layout_only(old, new, is_equal):
    original, changed = (
        compute_code_features(s, ("f",)) for s in (ORIGINAL, ORIGINAL.replace(old, new))
    )
    assert (original.digest == changed.digest) == is_equal


def test_groups_with_no_hint_come_first_and_right_answers_last():
    kinds = (
        [(FULL_MARKS, "")] * 5 + [("hinted", "A hint")] * 3 + [("rare", "")] + [("common", "")] * 2
    )
    answers = {
        str(i): AnswerFeatures(kind, "code", 0, hint) for i, (kind, hint) in enumerate(kinds)
    }
    assert [group.behaviour for group in group_answers(answers)] == [
        "common",
        "rare",
        "hinted",
        FULL_MARKS,
    ]


def test_answers_with_common_words_are_adjacent():
    order = sort_by_content({"a": [1, 2], "b": [8, 9], "c": [1, 2, 3], "d": [7, 8, 9]})
    assert {*order[:2]} in ({"a", "c"}, {"b", "d"})


def generate_independent_class(size, seed):
    """Each of ten answers is drawn from a long-tailed distribution, whose tail is wrong."""
    rng, features = random.Random(seed), {}
    for student in range(size):
        ranks = {f"q{index}": int(rng.paretovariate(1.2)) for index in range(10)}
        features[str(student)] = {
            question: AnswerFeatures(
                FULL_MARKS if rank < 6 else f"wrong-{rank}", f"code-{rank}", 0, ""
            )
            for question, rank in ranks.items()
        }
    return features


def find_pairs(features):
    digests = {answer.code_digest for answers in features.values() for answer in answers.values()}
    return find_similar_pairs(features, {digest: [index] for index, digest in enumerate(digests)})


@pytest.mark.parametrize("size", [30, 1000])
def test_a_copy_with_three_mistakes_is_first_and_independent_work_is_rarely_reported(size):
    features = generate_independent_class(size, seed=size)
    assert (
        len({key for pair in find_pairs(features) for key in (pair.first, pair.second)})
        <= size / 100
    )
    features["0"] |= {f"q{index}": AnswerFeatures("wrong-9", "code-9", 0, "") for index in range(3)}
    features["copy"] = features["0"]
    top = find_pairs(features)[0]
    assert (top.first, top.second) == ("0", "copy")
    assert top.evidence["q0"].startswith("the same wrong code")


def test_answers_that_fit_only_the_other_variant_are_named():
    features = generate_independent_class(50, seed=0)
    for key, behaviour in (("0", FULL_MARKS), ("1", "wrong")):
        features[key] = {f"q{i}": AnswerFeatures(behaviour, "typed", 0, "") for i in range(4)}
    assert "right for only one of the two variants" in find_pairs(features)[0].evidence["q0"]
