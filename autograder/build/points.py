"""The points of each question and test case, after `points_possible` and course.toml."""

from dataclasses import dataclass
from fractions import Fraction

from otter.test_files.abstract_test import TestCase, TestFile

from autograder.build.master import Master, MasterQuestion
from autograder.errors import UserError

MAX_DENOMINATOR = 10**9


@dataclass(frozen=True)
class Points:
    """Each value is the float nearest to its exact share. Only a total is ever rounded."""

    questions: dict[str, float]  # in the notebook's order, manual ones included
    cases: dict[str, list[float]]  # for each question that has tests

    @property
    def manual_questions(self) -> list[str]:
        return [name for name in self.questions if name not in self.cases]


def resolve_points(
    master: Master, overrides: dict[str, float], points_possible: float | None
) -> Points:
    """`points_possible` scales the automatic total. `overrides` then replace single questions."""
    shares = {
        question.name: [
            _to_fraction(share)
            for share in (_divide_stock(question) if question.is_stock else _divide(question))
        ]
        for question in master.questions
        if question.tests
    }
    total = sum(map(sum, shares.values()))
    scale = _to_fraction(points_possible) / total if points_possible and total else Fraction(1)
    questions, cases = {}, {}
    for question in master.questions:
        if question.tests:
            subtotal = sum(shares[question.name])
            factor = scale
            if question.name in overrides:
                factor = _to_fraction(overrides[question.name]) / (subtotal or 1)
            if not subtotal and overrides.get(question.name):
                raise UserError(
                    f"course.toml gives points to `{question.name}`, but none of its tests in "
                    f"{master.path.name} has any. Give it points there."
                )
            cases[question.name] = [float(share * factor) for share in shares[question.name]]
            questions[question.name] = float(subtotal * factor)
        if question.is_manual:
            default = 0 if question.tests else question.config.get("points") or 0
            questions[question.manual_name] = float(overrides.get(question.manual_name, default))
    if unknown := overrides.keys() - questions.keys():
        raise UserError(
            f"course.toml gives points to `{min(unknown)}`, which is not in {master.path.stem}."
        )
    return Points(questions, cases)


def _to_fraction(points: float) -> Fraction:
    """The fraction that `points` stands for: 1/10 for 0.1, and 1/3 for `1 / 3`."""
    return Fraction(points).limit_denominator(MAX_DENOMINATOR)


def _divide(question: MasterQuestion) -> list[float]:
    """Hidden cases share what is not assigned. Public ones do if no hidden case can."""
    configs = [test.config for test in question.tests]
    assigned = sum(config.get("points") or 0 for config in configs)
    total = question.config.get("points", assigned or 1)
    unassigned = [config for config in configs if config.get("points") is None]
    sharing = [config for config in unassigned if config["hidden"]] or unassigned
    for config in sharing:
        config["points"] = (total - assigned) / len(sharing)
    return [config.get("points") or 0 for config in configs]


def _divide_stock(question: MasterQuestion) -> list[float]:
    """Otter's own rules."""
    total = question.config.get("points")
    if isinstance(total, dict):
        total = total.get("each", 1) * len(question.tests)
    cases = [
        TestCase("", "", False, test.config.get("points"), None, None) for test in question.tests
    ]
    try:
        return [case.points for case in TestFile.resolve_test_file_points(total, cases)]
    except (ValueError, TypeError, AssertionError) as error:
        raise UserError(question.begin.format_error(f"`{question.name}`: {error}")) from None
