"""Train a student's classifier once, and evaluate it on the hidden photos. Labels stay here."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import partial
from typing import Any

import numpy as np

from neuronkit.checks import (
    Env,
    Solution,
    Wrong,
    ask,
    explain_exception,
    field,
    flag_submission,
    get_remaining_seconds,
    is_confined,
    numbers,
    once,
    run_checks,
    suppress_recording,
)
from neuronkit.lab5_photos import probes
from neuronkit.lab5_photos.budget import PREDICTION_BATCH_SIZE, calibrate_budget
from neuronkit.lab5_photos.checks.classifier import validate_probabilities
from neuronkit.lab5_photos.checks.loss import check_gradient
from neuronkit.lab5_photos.dataset import DEFECTS, Dataset
from neuronkit.lab5_photos.targets import build_rankings, load_targets
from neuronkit.lab5_photos.training_run import TrainingReport
from reference import DATA
from reference.lab5_photos import network, stubs
from reference.lab5_photos.metrics import compute_average_precision

TARGETS = load_targets(DATA)
PREPARATION_SECONDS = 30
TIMEOUT_SLACK_SECONDS = 1  # for the probe's own work around `train_model`
CHANCE_AP = 0.16  # twice the share of bad photos

CONTROL_BUDGET_SHARE = 0.25
CONTROL_DEADLINE_SHARE = 0.2  # in CPU seconds per remaining second; Gradescope has 0.5 CPU
CONTROL_STEP_COUNT = 20
CONTROL_PHOTO_COUNT = 600
MIN_PLAUSIBLE_STEP_COUNT = 100

TIMEOUT_HINTS = {
    "train_model": (
        "Training went past its CPU budget, so the model was not evaluated. Use fewer steps or a "
        "smaller network: `show.trial` prints the share of the budget that a run uses."
    ),
    "predict": (
        f"`predict` went past its CPU budget for a batch of {PREDICTION_BATCH_SIZE} photos. "
        "`show.trial` prints the share of the budget that it uses."
    ),
}
CRASH_HINT = (
    "The run was stopped, most likely at the memory limit. `show.trial` prints the share of it "
    "that a run uses. Use smaller batches, and do not keep tensors from earlier steps."
)


@dataclass(frozen=True)
class Evaluation:
    ap: dict[str, float]  # "overall", and each defect
    probabilities: np.ndarray
    defects: np.ndarray
    report: TrainingReport


def compute_aps(probabilities: np.ndarray, defects: np.ndarray) -> dict[str, float]:
    rankings = build_rankings(probabilities, defects)
    return {name: compute_average_precision(*ranking) for name, ranking in rankings.items()}


def load_hidden_dataset() -> Dataset:
    return Dataset.load(DATA / "hidden.album")


def check_overall_target(env: Env, number: int) -> None:
    _check_target(env, "overall", TARGETS.overall[number - 1])


def check_defect_target(env: Env, defect: str) -> None:
    # A linear model on raw pixels detects screenshots, so one defect alone earns nothing.
    check_overall_target(env, 1)
    _check_target(env, defect, TARGETS.per_defect[defect])


def _check_target(env: Env, name: str, target: float) -> None:
    with suppress_recording():  # general hints would describe only the last request
        evaluation = once(env, "classifier", lambda: _evaluate_classifier(env))
    if evaluation.ap[name] < target:
        raise Wrong(
            f"AP ({name}) is {evaluation.ap[name]:.3f} on the hidden photos; expected {target}.",
            advice=f"This needed an AP ({name}) of {target} on the hidden photos.",
            mistake=_find_mistake(evaluation),
            hint=" ".join(_list_observations(evaluation)),
        )


def _find_mistake(evaluation: Evaluation) -> str:
    if not np.ptp(evaluation.probabilities, axis=0).any():
        return "same_for_every_photo"
    if evaluation.ap["overall"] >= TARGETS.overall[0]:
        return ""
    if not evaluation.report.step_count:
        return "no_optimizer_step"
    if not evaluation.report.is_model_optimized:
        return "other_model_returned"
    return ""


def _list_observations(evaluation: Evaluation) -> Iterator[str]:
    missed = [name for name, target in TARGETS.per_defect.items() if evaluation.ap[name] < target]
    for shift in range(1, len(DEFECTS)):
        shifted = compute_aps(np.roll(evaluation.probabilities, shift, axis=1), evaluation.defects)
        if any(shifted[name] >= TARGETS.per_defect[name] for name in missed):
            yield f"A defect is found in another's column. The order is: {', '.join(DEFECTS)}."
            return
    if evaluation.ap["overall"] < CHANCE_AP:
        yield (
            "The photos are ranked little better than by guessing. Check that the same `rows` "
            "select the pixels and the labels, and that `predict` uses the photos it is given."
        )
    elif missed:
        yield f"These defects are below their targets: {', '.join(missed)}."
    observations = list(evaluation.report.list_observations())
    yield from observations
    if not observations and evaluation.ap["overall"] >= CHANCE_AP:
        yield "The model learned, but not enough. `show.worst_misses` shows what it gets wrong."


def _evaluate_classifier(env: Env) -> Evaluation:
    for name in ("train_model", "predict"):
        _send_request(env, {}, None, probes.require_function, name)
    classifier, dataset = _Classifier(env), load_hidden_dataset()
    report = classifier.train_model()
    probabilities = classifier.predict_defects(dataset)
    aps = compute_aps(probabilities, dataset.defects)
    # Stock otter has no flags, and no time limit for the control run.
    needs_control = is_confined(env) and aps["overall"] >= TARGETS.overall[0]
    if needs_control and (reason := classifier.find_pretrained_weights(report)):
        flag_submission(env, f"The classifier may use pasted weights: {reason}.")
    return Evaluation(aps, probabilities, dataset.defects, report)


class _Classifier:
    """The notebook's `train_model` and `predict`, with replacements for wrong earlier answers."""

    def __init__(self, env: Env) -> None:
        self._env, self._send_request = env, partial(_send_request, env, select_replacements(env))
        # In the judge's process, which the notebook cannot reach, and under the current load.
        self._budget = calibrate_budget()

    def train_model(self) -> TrainingReport:
        self._send_request(PREPARATION_SECONDS, probes.prepare_training)
        seconds = self._budget.training_seconds
        timeout = seconds + TIMEOUT_SLACK_SECONDS
        reply = self._send_request(timeout, probes.train_classifier, "train_model")
        values = (field(reply, item.name) for item in fields(TrainingReport))
        report = TrainingReport(*(numbers(value, "A field", ()).item() for value in values))
        if not report.seconds <= seconds:  # stock otter does not enforce `timeout`
            message = f"Training used {report.seconds / seconds:.0%} of its budget."
            raise Wrong(message, hint=TIMEOUT_HINTS["train_model"], kind="timeout")
        if not report.is_model_returned:
            raise Wrong("`train_model` returned None.", mistake="model_not_returned")
        return report

    def predict_defects(self, dataset: Dataset) -> np.ndarray:
        batches, seconds = [], self._budget.prediction_seconds
        for start in range(0, len(dataset.jpegs), PREDICTION_BATCH_SIZE):
            batch = dataset.select_rows(start, start + PREDICTION_BATCH_SIZE).remove_labels()
            reply = self._send_request(seconds, probes.predict_batch, "predict", batch)
            batches.append(validate_probabilities(reply, len(batch.jpegs)))
        return np.concatenate(batches)

    def find_pretrained_weights(self, report: TrainingReport) -> str:
        """Return evidence that the weights were not learned in `train_model`, or ""."""
        if report.has_frozen_filters:
            return "it reaches a target, though the optimizer never updated its convolutions"
        sample = load_hidden_dataset().select_rows(0, CONTROL_PHOTO_COUNT)
        try:
            self._train_control(CONTROL_STEP_COUNT)
            probabilities = self.predict_defects(sample)
        except Wrong:
            # Honest code can fail here too, such as a loop that runs until its loss is low.
            if report.step_count >= MIN_PLAUSIBLE_STEP_COUNT:
                return ""
            return f"it reaches a target after {report.step_count:.0f} optimizer steps"
        ap = compute_average_precision(*build_rankings(probabilities, sample.defects)["overall"])
        if ap < TARGETS.overall[0]:
            return ""
        return f"it reaches an AP of {ap:.2f} when `train_model` runs with learning switched off"

    def _train_control(self, max_step_count: int | None) -> None:
        seconds = min(
            CONTROL_BUDGET_SHARE * self._budget.training_seconds,
            CONTROL_DEADLINE_SHARE * get_remaining_seconds(self._env),
        )
        args = probes.train_control, "train_model", max_step_count, seconds
        try:
            self._send_request(seconds + TIMEOUT_SLACK_SECONDS, *args)
        except Wrong as wrong:
            if wrong.kind != "error" or not max_step_count:
                raise
            self._train_control(None)  # the loop may need every step, such as to save a checkpoint


def _send_request(
    env: Env, swap: dict[str, Any], seconds: float | None, probe: Callable[..., Any], *args: Any
) -> Any:
    """Call `ask`, and give a failure a hint. `args` start with the answer's name, if any."""
    try:
        with suppress_recording():  # a transcript of all the hidden photos would take 40 MB
            return ask(env, probe, *args, swap=swap, seconds=seconds)
    except Wrong as wrong:
        name = args[0] if args else "train_model"
        error_hints = [
            f"`{name}` raised an error.",
            explain_exception(str(wrong)),
            "Restart the kernel, run all cells, and read the output of `show.trial`.",
        ]
        wrong.hint = {
            "timeout": TIMEOUT_HINTS[name],
            "crashed": CRASH_HINT,
            "error": " ".join(filter(None, error_hints)),
            "failed": f"`{name}` is not a function, or its result is not made of numbers.",
        }.get(wrong.kind, "")
        raise


def select_replacements(env: Env) -> dict[str, Any]:
    """Return a `swap` for the earlier answers that compute wrong values, so a mistake costs once.

    The other answers stay, because the classifier may use options that the student gave them.
    """
    loss = Solution("photo_loss")
    candidates: dict[str, tuple[Any, ...]] = {  # the replacement, then the checks of the answer
        "conv_block": (stubs.conv_block, network.check_block(has_values=True)),
        "photo_loss": (
            loss,
            check_gradient(network.create_loss_example(6, 3, has_large_logits=True)),
        ),
        "train_step": (
            partial(stubs.train_step, loss),
            network.check_steps(3, is_training=False, swap={"photo_loss": loss}),
        ),
        "run_model": (
            stubs.run_model,
            *(network.check_run(n, is_training=True) for n in (50, 450)),
        ),
        "defect_probabilities": (Solution("defect_probabilities"), network.check_probabilities(8)),
    }
    swap = {}
    for name, (replacement, *answer_checks) in candidates.items():
        try:
            run_checks(env, *answer_checks)
        except Wrong:
            swap[name] = replacement
    return swap
