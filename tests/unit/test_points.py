"""Shares of points add up to exactly their total."""

import random

from autograder.build.master import read_master
from autograder.build.points import resolve_points
from autograder.models import QuestionResult, Result, sum_points
from support.stock import create_question, create_test_cell, write_master


def test_scaled_questions_and_their_cases_add_up_exactly(tmp_path):
    rng = random.Random(0)
    for question_count in (3, 6, 7, 11, 13):
        totals = [rng.choice([0.1, 0.7, 1, 2]) for _ in range(question_count)]
        questions = [
            create_question(
                f"q{index}",
                "x = 1  # SOLUTION",
                [create_test_cell("x", "1") for _ in range(rng.choice([1, 3, 7, 9]))],
                points=total,
            )
            for index, total in enumerate(totals)
        ]
        master = read_master(write_master(tmp_path / "hw.ipynb", "", *questions))
        assert list(resolve_points(master, {}, None).questions.values()) == totals
        assert resolve_points(master, {"q0": 0.3}, 100).questions["q0"] == 0.3
        points = resolve_points(master, {}, 100)
        results = [QuestionResult(name, p, p, []) for name, p in points.questions.items()]
        assert Result("graded", questions=results).score == 100
        assert sum_points(share for shares in points.cases.values() for share in shares) == 100
