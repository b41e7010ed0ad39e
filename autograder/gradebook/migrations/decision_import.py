"""Import an old lab's rubrics, group rules and decisions. Each decision keeps its number."""

import itertools
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import msgspec
from sqlalchemy.orm import Session

from autograder.gradebook import schema
from autograder.gradebook.migrations import old_records as old
from autograder.gradebook.points import round_points

MARKING_TAG = "marking"


@dataclass(frozen=True)
class IdMap:
    """The course's ids for one old lab."""

    lab_id: int
    question_ids: dict[str, int]  # by name, including those that the lab no longer has
    owner_ids: dict[int, list[int]]  # by identity id
    attempts: dict[int, schema.Attempt]  # by old attempt id


class DecisionImporter:
    def __init__(
        self, session: Session, lab: old.Lab, ids: IdMap, scores: dict[str, dict[str, float]]
    ) -> None:
        """`scores` has the automatic score of each question, by submission digest."""
        self._session, self._lab, self._ids, self._scores = session, lab, ids, scores
        self._rows = {i: row for row in lab.rows for i in row.student.identity_ids}
        self._rubric_items = self._import_rubrics()
        self._rule_ids = self._import_rules()

    def _import_rubrics(self) -> dict[tuple[str, int], schema.RubricItem]:
        items: dict[tuple[str, int], schema.RubricItem] = {}
        for question, stored in self._lab.rubrics.items():
            rubric = schema.Rubric(
                question_id=self._ids.question_ids[question],
                base_points=stored.base_points,
                author=stored.author,
                version=stored.version,
            )
            for position, item in enumerate(stored.items):
                new_item = schema.RubricItem(position=position, text=item.text, points=item.points)
                rubric.items.append(items.setdefault((question, item.id), new_item))
            self._session.add(rubric)
        return items

    def _import_rules(self) -> dict[str, int]:
        """By the tag of each rule's decisions."""
        rules = {}
        for stored in self._lab.rules:
            values = msgspec.structs.asdict(stored)
            tag, question_id = (
                f"rule:{values.pop('id')}",
                self._ids.question_ids[values.pop("question")],
            )
            rules[tag] = schema.Rule(question_id=question_id, **values)
        self._session.add_all(rules.values())
        self._session.flush()
        return {tag: rule.id for tag, rule in rules.items()}

    def import_decisions(self) -> None:
        lab, ids = self._lab, self._ids
        last_number = max((decision.id for decision in lab.decisions), default=0)
        spare_numbers = itertools.count(last_number + 1)
        shared_marks = self._find_shared_marks()
        for decision in lab.decisions:
            values = self._convert_decision(decision)
            student_ids: list[int | None] = [*ids.owner_ids[decision.identity_id]]
            if decision.id in shared_marks:
                values |= self._convert_mark(decision)
                student_ids = [None] if shared_marks[decision.id] == decision.id else []
            # What was decided about a group's row becomes a decision about each member.
            numbers = itertools.chain([decision.id], spare_numbers)
            for student_id, number in zip(student_ids, numbers, strict=False):
                self._session.add(schema.Decision(student_id=student_id, number=number, **values))
        self._session.get_one(schema.Lab, ids.lab_id).last_decision_number = next(spare_numbers) - 1
        self._session.flush()

    def _get_attempt_id(self, old_id: int | None) -> int | None:
        return self._ids.attempts[old_id].id if old_id else None

    def _convert_decision(self, decision: old.Decision) -> dict[str, Any]:
        action, ids, row = decision.action, self._ids, self._rows.get(decision.identity_id)
        values = {
            "lab_id": ids.lab_id,
            "kind": action.type,
            "question_id": ids.question_ids.get(action.question or ""),
            "attempt_id": self._get_attempt_id(decision.attempt_id),
            "rule_id": self._rule_ids.get(decision.tag),
            **{name: getattr(action, name) for name in ("points", "due", "text")},
            **{
                name: getattr(decision, name)
                for name in (
                    "max_points",
                    "reason",
                    "author",
                    "created_at",
                    "undone_at",
                    "undone_by",
                )
            },
        }
        counted = row and row.attempt
        if values["rule_id"] and counted and not decision.undone_at:
            values["attempt_id"] = self._get_attempt_id(counted.id)
        if action.type == "override" and row and counted:
            automatic_scores = self._scores.get(counted.submission_digest, {})
            total = round_points(sum(row.question_scores.values()))
            baseline = automatic_scores.get(action.question) if action.question else total
            values["baseline_points"] = baseline
        elif action.type == "attempt_choice":
            values["kind"], values["newest_attempt_id"] = "choice", values["attempt_id"]
            values["attempt_id"] = self._get_attempt_id(action.attempt_id)
        elif action.type == "merge" and action.target_id:
            values["target_student_id"] = ids.owner_ids[action.target_id][0]
        elif action.type == "excusal" and row and counted and self._lab.has_roster:
            origins = {self._lab.identities[i].origin for i in row.student.identity_ids}
            if origins == {"plain"} and row.student.id == decision.identity_id:
                values["kind"] = "dismissal"
        return values

    def _find_shared_marks(self) -> dict[int, int]:
        """By a mark's decision id, that of the first of its copies, one for each group member.

        A mark now holds for every owner of its attempt. One that would replace other points of
        another owner is left out, and stays an override of one student.
        """
        copies: dict[tuple[Any, ...], list[old.Decision]] = defaultdict(list)
        decided_ids: dict[tuple[object, ...], set[int]] = defaultdict(set)
        for decision in self._lab.decisions:
            if decision.action.type == "override" and decision.attempt_id:
                answer = (self._get_attempt_id(decision.attempt_id), decision.action.question)
                decided_ids[answer].add(decision.identity_id)
                if decision.tag == MARKING_TAG:
                    key = (answer, decision.action, decision.created_at, decision.undone_at is None)
                    copies[key].append(decision)
        return {
            decision.id: decisions[0].id
            for (answer, *_), decisions in copies.items()
            if decided_ids[answer] == {decision.identity_id for decision in decisions}
            for decision in decisions
        }

    def _convert_mark(self, decision: old.Decision) -> dict[str, Any]:
        """A mark follows the rubric if that gives its points and text. Otherwise it is fixed."""
        question = decision.action.question or ""
        rubric = self._lab.rubrics.get(question, old.Rubric())
        if not (mark := self._lab.marks.get(question, {}).get(decision.identity_id)):
            return {"kind": "mark"}
        items = [item for item in rubric.items if item.id in mark.item_ids]
        points = rubric.base_points + sum(item.points for item in items) + mark.adjustment
        points = round_points(min(max(points, 0), self._lab.settings.lab.points.get(question, 0)))
        texts = [f"{item.text} ({item.points:+g})" for item in items] + [mark.comment]
        if (points, "; ".join(filter(None, texts))) != (decision.action.points, decision.reason):
            return {"kind": "mark"}
        return {
            "kind": "rubric_mark",
            "points": mark.adjustment,
            "reason": mark.comment,
            "rubric_items": [self._rubric_items[question, item.id] for item in items],
        }
