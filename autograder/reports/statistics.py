"""Figures about a whole class."""

import statistics
from collections import defaultdict
from dataclasses import dataclass

from autograder.gradebook.records import GradebookSettings, Mistake, Row

BIN_COUNT = 10


@dataclass(frozen=True)
class ClassStatistics:
    graded_count: int
    median: float | None
    mean: float | None
    histogram: list[int]  # student counts, by tenth of the maximum score
    full_mark_fractions: dict[str, float]  # by question, among those with a score for it
    misconceptions: list[tuple[Mistake, list[Row]]]  # the most common first
    flagged_rows: list[Row]  # those with no score first


def compute_statistics(settings: GradebookSettings, rows: list[Row]) -> ClassStatistics:
    scores = [row.score for row in rows if row.score is not None]
    histogram, max_score = [0] * BIN_COUNT, settings.max_score
    for score in scores:
        histogram[min(int(score / (max_score or 1) * BIN_COUNT + 1e-9), BIN_COUNT - 1)] += 1
    rows_by_mistake = defaultdict(list)
    for row in rows:
        for mistake in row.mistakes:
            rows_by_mistake[mistake].append(row)
    full_mark_fractions = {}
    for name in settings.lab.points:
        points = settings.get_max_points(name)
        found = [row.question_scores[name] for row in rows if name in row.question_scores]
        if points:
            full_mark_fractions[name] = sum(score >= points for score in found) / (len(found) or 1)
    return ClassStatistics(
        graded_count=len(scores),
        median=statistics.median(scores) if scores else None,
        mean=statistics.fmean(scores) if scores else None,
        histogram=histogram,
        full_mark_fractions=full_mark_fractions,
        misconceptions=sorted(
            rows_by_mistake.items(),
            key=lambda item: (-len(item[1]), item[0].question, item[0].name),
        ),
        flagged_rows=sorted((r for r in rows if r.flags), key=lambda row: row.score is not None),
    )
