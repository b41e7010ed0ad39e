"""The notebook's `grader` object. Its imports are deferred until `start` has installed packages."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from neuronkit.notebook.figure_proxy import is_grading

if TYPE_CHECKING:
    from neuronkit.notebook.feedback import Feedback
    from neuronkit.runtime.check_log import SkippedCheck


class Grader:
    """Checks do nothing under a grader, which runs the same tests once the notebook has ended."""

    def __init__(self, lab: str, namespace: dict[str, Any]) -> None:
        self.lab = lab
        self.namespace = namespace

    def check(self, question: str) -> "Feedback | SkippedCheck":
        """Run one question's public checks on your answers as they are now."""
        from neuronkit.runtime.check_log import CHECK_LOG, record_check

        if is_grading():
            return record_check(question, self.namespace)
        from neuronkit.notebook.feedback import run_public_checks
        from neuronkit.notebook.handout import load_lab_metadata

        with suppress(OSError):  # `run_public_checks` reports a missing handout
            CHECK_LOG.question_answers = load_lab_metadata(self.lab)["question_answers"]
        record_check(question, self.namespace)
        return run_public_checks(self.lab, question, self.namespace)

    def rehearse(self, notebook: str | None = None) -> "Feedback | None":
        """Run the saved notebook in a fresh process, as the grader will, and check it."""
        if is_grading():
            return None
        from neuronkit.notebook.hand_in import rehearse

        return rehearse(self.lab, self.namespace, notebook)
