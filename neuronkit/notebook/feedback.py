"""Run a question's public checks in the notebook, and format their outcomes."""

import html
import io
import re
from contextlib import nullcontext, redirect_stdout
from dataclasses import dataclass
from typing import Literal

from neuronkit.notebook.check_effects import record_check_effects
from neuronkit.notebook.handout import find_handout_directory, load_lab_metadata
from neuronkit.runtime.cases import Outcome
from neuronkit.runtime.dependencies import find_dependencies
from neuronkit.runtime.hints import add_hints
from neuronkit.runtime.otter_tests import Question
from neuronkit.runtime.rpc import Env, Namespace

FeedbackStatus = Literal["passed", "failed", "not_attempted"]
SYMBOLS = {"passed": "✓", "failed": "✗", "not_attempted": "○"}
COLOURS = {"passed": "#009E73", "failed": "#D55E00", "not_attempted": "#888888"}


@dataclass(frozen=True)
class FeedbackItem:
    title: str
    detail: str = ""
    hint: str = ""


@dataclass(frozen=True, repr=False)
class Feedback:
    status: FeedbackStatus
    headline: str
    items: tuple[FeedbackItem, ...] = ()

    def __repr__(self) -> str:
        lines = [f"{SYMBOLS[self.status]} {self.headline}"]
        for item in self.items:
            lines += [item.title, item.detail, item.hint and f"Hint: {item.hint}"]
        return "\n".join(filter(None, lines))

    def _repr_html_(self) -> str:
        parts = [f"<b>{SYMBOLS[self.status]} {_render_inline(self.headline)}</b>"]
        for item in self.items:
            parts.append(f"<div style='margin-top:.6em'>{_render_inline(item.title)}</div>")
            if item.detail:
                detail = html.escape(item.detail)
                parts.append(f"<pre style='white-space:pre-wrap;margin:.3em 1em'>{detail}</pre>")
            if item.hint:
                parts.append(f"<div><b>Hint:</b> {_render_inline(item.hint)}</div>")
        colour = COLOURS[self.status]
        style = f"border-left:4px solid {colour};background:{colour}14;padding:.6em 1em"
        return f"<div class='tex2jax_ignore mathjax_ignore' style='{style}'>{''.join(parts)}</div>"


def format_names(names: list[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _render_inline(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", html.escape(text))


def run_public_cases(lab: str, name: str, env: Env) -> list[Outcome]:
    """The outcomes of question `name`'s public cases, with hints."""
    metadata = load_lab_metadata(lab)
    if name not in metadata["questions"]:
        known_names = ", ".join(metadata["questions"])
        raise ValueError(f"{lab} has no question {name!r}. It has: {known_names}")
    question = Question(find_handout_directory(lab) / "tests" / lab / f"{name}.py")
    answers = [answer for names in metadata["question_answers"].values() for answer in names]
    with record_check_effects(env, answers) if isinstance(env, dict) else nullcontext():
        outcomes = question.run(env, hidden=False)
    return add_hints(outcomes, metadata["recorded"].get(name, {}), metadata["hints"])


def get_status(outcomes: list[Outcome]) -> FeedbackStatus:
    statuses = {outcome.status for outcome in outcomes} - {"passed"}
    if not statuses:
        return "passed"
    return "not_attempted" if statuses == {"not_attempted"} else "failed"


def _recheck_dependencies(lab: str, name: str, namespace: Namespace) -> None:
    """Run the public cases of the other questions whose answers question `name` uses."""
    metadata = load_lab_metadata(lab)
    answers = metadata["question_answers"]
    dependencies = find_dependencies(namespace, answers[name])
    for question in metadata["questions"]:
        if question != name and not dependencies.isdisjoint(answers[question]):
            run_public_cases(lab, question, namespace)


def run_public_checks(lab: str, name: str, namespace: Namespace) -> Feedback:
    outcomes = run_public_cases(lab, name, namespace)
    if any(outcome.failing_dependency for outcome in outcomes):
        # That answer may have been corrected since its own check last ran.
        with redirect_stdout(io.StringIO()):
            _recheck_dependencies(lab, name, namespace)
            outcomes = run_public_cases(lab, name, namespace)
    passed = [outcome for outcome in outcomes if outcome.status == "passed"]
    status = get_status(outcomes)
    if status == "passed":
        # A typed answer is often checked for its form alone, which a bare tick would hide.
        titles = [outcome.case.title for outcome in passed if outcome.reads_typed_answers]
        texts = [f"Checked so far: {' '.join(titles)}"] if titles else []
        texts += [outcome.message for outcome in passed if outcome.message]
        headline = f"{name}: public checks passed. Hidden checks run when graded."
        return Feedback(status, headline, tuple(map(FeedbackItem, texts)))
    if status == "failed":
        headline = f"{name}: not yet. {len(passed)} of {len(outcomes)} checks pass."
    else:
        headline = f"{name}: {'partly ' if passed else ''}not attempted"
    return Feedback(status, headline, _list_outcomes(outcomes))


def _list_outcomes(outcomes: list[Outcome]) -> tuple[FeedbackItem, ...]:
    """One item for each case. Repeated hints and "not attempted" messages are shown once."""
    unshown_hints = {outcome.hint: outcome.hint for outcome in outcomes}
    items = []
    for outcome in outcomes:
        if outcome.status == "not_attempted":
            items.append(FeedbackItem(f"○ {outcome.message.removeprefix('Not attempted: ')}"))
        else:
            symbol = SYMBOLS["passed" if outcome.status == "passed" else "failed"]
            hint = unshown_hints.pop(outcome.hint, "")
            items.append(FeedbackItem(f"{symbol} {outcome.case.title}", outcome.message, hint))
    return tuple(dict.fromkeys(items))
