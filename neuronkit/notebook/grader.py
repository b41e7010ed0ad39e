"""The notebook's `grader` object. Its imports are deferred until `start` has installed packages."""

from typing import TYPE_CHECKING, Any

from neuronkit.notebook.figure_proxy import is_grading

if TYPE_CHECKING:
    from neuronkit.notebook.feedback import Feedback
    from neuronkit.runtime.snapshots import SkippedCheck


class Grader:
    """Checks do nothing under a grader, which runs the same tests once the notebook has ended."""

    def __init__(self, lab: str, namespace: dict[str, Any]) -> None:
        self.lab = lab
        self.namespace = namespace

    def check(self, question: str) -> "Feedback | SkippedCheck":
        """Run one question's public checks on your answers as they are now."""
        from neuronkit.runtime.snapshots import record_check

        skipped = record_check(question, self.namespace)
        if is_grading():
            return skipped
        from neuronkit.notebook.feedback import run_public_checks

        return run_public_checks(self.lab, question, self.namespace)

    def rehearse(self, notebook: str | None = None) -> "Feedback | None":
        """Run the saved notebook in a fresh process, as the grader will, and check it."""
        if is_grading():
            return None
        from neuronkit.notebook.hand_in import rehearse

        return rehearse(self.lab, self.namespace, notebook)
