"""One result in the format of Gradescope's `results.json`, and its text for staff."""

import json
from typing import Any

from autograder.models import CaseResult, LabInfo, Result

MAX_OUTPUT_LENGTH = 50_000  # Gradescope truncates at 100,000 characters


def create_results_document(lab: LabInfo, result: Result) -> dict[str, Any]:
    """The document has no `hidden` test entry, which would hide the total from the student.

    Gradescope requires a number, so `score` is 0 when `result.status` is not "graded". Manual
    questions are marked in Gradescope's own outline, and are not part of the total.
    """
    is_graded = result.status == "graded"
    tests = []
    for number, question in enumerate(result.questions if is_graded else [], 1):
        public_cases = [case for case in question.cases if not case.hidden]
        hidden_cases = [case for case in question.cases if case.hidden]
        if public_cases:
            name = f"{question.name}: public checks"
            tests.append(_create_test_entry(name, f"{number}.1", public_cases, "visible"))
        entry = _create_test_entry(
            question.name, f"{number}.2", hidden_cases or public_cases, lab.visibility
        )
        tests.append(entry | {"score": question.score, "max_score": question.max_score})
    manual_points = sum(lab.points[name] for name in lab.manual_questions)
    return {
        "score": result.score if is_graded else 0,
        "output": _format_summary(lab, result)[:MAX_OUTPUT_LENGTH],
        "output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests,
        "extra_data": {
            "status": result.status,
            "lab": lab.name,
            "max_score": round(lab.max_score - manual_points, 5),
        },
    }


def encode_results_document(document: dict[str, Any]) -> bytes:
    return json.dumps(document, ensure_ascii=False).encode(errors="replace")


def format_staff_output(result: Result, flags: list[str]) -> str:
    """`flags`, then the details of `result`, which may quote hidden inputs and outputs."""
    case_details = [
        f"{question.name}, {case.name}:\n{case.detail}"
        for question in result.questions
        for case in question.cases
        if case.detail and case.status != "not_attempted"
    ]
    return "\n\n".join(filter(None, [*flags, result.detail, *case_details]))[:MAX_OUTPUT_LENGTH]


def _format_summary(lab: LabInfo, result: Result) -> str:
    """Students see this at once, so it holds nothing from after the first hidden input."""
    if result.status != "graded":
        return f"Not graded. {result.reason}"
    lines = [f"Received {result.filename} for {lab.title}.", *result.notes]
    if lab.manual_questions:
        lines.append(f"Marked by staff, and not in this score: {', '.join(lab.manual_questions)}.")
    if result.problems:
        lines += ["", "These lines failed. The rest of the notebook still ran."]
        lines += map(str, result.problems)
    return "\n".join(lines)


def _create_test_entry(
    name: str, number: str, cases: list[CaseResult], visibility: str
) -> dict[str, Any]:
    lines, shown_hints = [], {""}
    for case in cases:
        lines.append(f"{'✓' if case.status == 'passed' else '✗'} {case.title}")
        messages = [case.feedback, "" if case.hint in shown_hints else f"Hint: {case.hint}"]
        lines += ["    " + message.replace("\n", "\n    ") for message in messages if message]
        shown_hints.add(case.hint)
    return {
        "name": name,
        "number": number,
        "status": "passed" if all(case.status == "passed" for case in cases) else "failed",
        "output": "\n".join(lines)[:MAX_OUTPUT_LENGTH],
        "output_format": "text",
        "visibility": visibility,
    }
