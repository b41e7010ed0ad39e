"""Train a student's classifier once, and evaluate it on the hidden photos. Labels stay here."""

import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

import reference
from neuronkit.checks import Env, Wrong, ask, field, flag_submission, numbers, once
from neuronkit.lab5_photos import probes
from neuronkit.lab5_photos.budget import (
    PREDICTION_BATCH_SIZE,
    Budget,
    calibrate_budget,
)
from neuronkit.lab5_photos.checks.classifier import validate_probabilities
from neuronkit.lab5_photos.checks.loss import check_loss_gradient
from neuronkit.lab5_photos.dataset import DEFECTS, Dataset
from neuronkit.lab5_photos.targets import build_rankings, load_targets
from neuronkit.lab5_photos.training_run import TrainingReport
from neuronkit.runtime.exception_hints import explain_exception
from neuronkit.runtime.rpc import RemoteEnvironment, record_requests
from reference.lab5_photos import network, stubs
from reference.lab5_photos.metrics import compute_average_precision

PREPARATION_SECONDS = 30
TIMEOUT_SLACK_SECONDS = 1  # for the probe's own work around `train_model`
PLATFORM_CPU_SHARE = 0.5  # Gradescope's default
RESERVED_SECONDS = 25  # of CPU time before a deadline, for predictions and the last question
MIN_LIMIT_SECONDS = 5
CHANCE_AP = 0.16  # twice the share of bad photos

CONTROL_BUDGET_SHARE = 0.25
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
    return Dataset.load(reference.DATA / "hidden.album")


def check_overall_target(env: Env, number: int) -> None:
    _check_target(env, "overall", load_targets(reference.DATA).overall[number - 1])


def check_defect_target(env: Env, defect: str) -> None:
    # A linear model on raw pixels detects screenshots, so one defect alone earns nothing.
    check_overall_target(env, 1)
    _check_target(env, defect, load_targets(reference.DATA).per_defect[defect])


def _check_target(env: Env, name: str, target: float) -> None:
    with record_requests():  # the general hints would describe only the last of many requests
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
    if evaluation.ap["overall"] >= load_targets(reference.DATA).overall[0]:
        return ""
    if not evaluation.report.step_count:
        return "no_optimizer_step"
    if not evaluation.report.is_model_optimized:
        return "other_model_returned"
    return ""


def _list_observations(evaluation: Evaluation) -> Iterator[str]:
    targets = load_targets(reference.DATA)
    missed = [name for name, target in targets.per_defect.items() if evaluation.ap[name] < target]
    for shift in range(1, len(DEFECTS)):
        shifted = compute_aps(np.roll(evaluation.probabilities, shift, axis=1), evaluation.defects)
        if any(shifted[name] >= targets.per_defect[name] for name in missed):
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
    swap = select_stubs(env)
    # In the judge's process, which the notebook cannot reach, and under the load of this moment.
    budget = calibrate_budget()
    report = _train_within_budget(env, swap, budget)
    dataset = load_hidden_dataset()
    probabilities = _request_predictions(env, swap, budget, dataset)
    evaluation = Evaluation(
        compute_aps(probabilities, dataset.defects), probabilities, dataset.defects, report
    )
    # Stock otter has no flags, and no time limit for the control run.
    earns_points = evaluation.ap["overall"] >= load_targets(reference.DATA).overall[0]
    needs_control = earns_points and isinstance(env, RemoteEnvironment)
    if needs_control and (reason := _find_pretrained_weights(env, swap, budget, report)):
        flag_submission(env, f"The classifier may use pasted weights: {reason}.")
    return evaluation


def _fit_to_deadline(env: Env, seconds: float) -> float:
    """Return as many of these CPU `seconds` as end in time for the platform to get a result."""
    if not isinstance(env, RemoteEnvironment):
        return seconds
    available = PLATFORM_CPU_SHARE * (env.deadline - time.monotonic()) - RESERVED_SECONDS
    return min(seconds, max(available, MIN_LIMIT_SECONDS))


def _train_within_budget(env: Env, swap: dict[str, Any], budget: Budget) -> TrainingReport:
    _send_request(env, swap, PREPARATION_SECONDS, probes.prepare_training)
    limit = _fit_to_deadline(env, budget.training_seconds + TIMEOUT_SLACK_SECONDS)
    try:
        reply = _send_request(env, swap, limit, probes.train_classifier, "train_model")
    except Wrong as wrong:
        if wrong.kind == "timeout" and limit < budget.training_seconds:
            # This machine is too slow, which is no fault of the student's: give no score.
            raise Wrong(
                f"Training was stopped at {limit / budget.training_seconds:.0%} of its budget, to "
                "meet the platform's timeout. Grade it with `neuronlab grade`, which has none.",
                kind="not_run",
            ) from None
        raise
    report = _parse_report(reply)
    if not report.seconds <= budget.training_seconds:  # stock otter does not enforce `limit`
        message = f"Training used {report.seconds / budget.training_seconds:.0%} of its budget."
        raise Wrong(message, hint=TIMEOUT_HINTS["train_model"], kind="timeout")
    if not report.is_model_returned:
        raise Wrong("`train_model` returned None.", mistake="model_not_returned")
    return report


def _parse_report(reply: Any) -> TrainingReport:
    values: dict[str, Any] = {
        item.name: numbers(field(reply, item.name), item.name, ()).item()
        for item in fields(TrainingReport)
    }
    return TrainingReport(**values)


def _request_predictions(
    env: Env, swap: dict[str, Any], budget: Budget, dataset: Dataset
) -> np.ndarray:
    batches = []
    for start in range(0, len(dataset.jpegs), PREDICTION_BATCH_SIZE):
        batch = dataset.select_rows(start, start + PREDICTION_BATCH_SIZE).remove_labels()
        seconds = budget.prediction_seconds
        reply = _send_request(env, swap, seconds, probes.predict_batch, "predict", batch)
        batches.append(validate_probabilities(reply, len(batch.jpegs)))
    return np.concatenate(batches)


def _find_pretrained_weights(
    env: Env, swap: dict[str, Any], budget: Budget, report: TrainingReport
) -> str:
    """Return evidence that the model did not learn what it knows in `train_model`, or ""."""
    if report.has_frozen_filters:
        return "it reaches a target, though the optimizer never updated its convolutions"
    sample = load_hidden_dataset().select_rows(0, CONTROL_PHOTO_COUNT)
    try:
        _train_control(env, swap, budget)
        probabilities = _request_predictions(env, swap, budget, sample)
    except Wrong:
        # Honest code can fail here too, such as a loop that runs until its loss is low.
        if report.step_count >= MIN_PLAUSIBLE_STEP_COUNT:
            return ""
        return f"it reaches a target after {report.step_count:.0f} optimizer steps"
    ap = compute_average_precision(*build_rankings(probabilities, sample.defects)["overall"])
    if ap < load_targets(reference.DATA).overall[0]:
        return ""
    return f"it reaches an AP of {ap:.2f} when `train_model` runs with learning switched off"


def _train_control(env: Env, swap: dict[str, Any], budget: Budget) -> None:
    def request_run(max_step_count: int | None) -> None:
        limit = _fit_to_deadline(env, CONTROL_BUDGET_SHARE * budget.training_seconds)
        _send_request(env, swap, limit, probes.train_control, "train_model", max_step_count)

    try:
        request_run(CONTROL_STEP_COUNT)
    except Wrong as wrong:
        if wrong.kind != "error":
            raise
        request_run(None)  # the loop may need all of its steps, such as to save a checkpoint


def _send_request(
    env: Env,
    swap: dict[str, Any],
    seconds: float | None,
    probe: Callable[..., Any],
    *args: Any,
) -> Any:
    """Call `ask`, and give a failure a hint. `args` start with the answer's name, if any."""
    try:
        with record_requests():  # discarded at once: all the hidden photos would take 40 MB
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


def select_stubs(env: Env) -> dict[str, Any]:
    """Return stubs for the earlier answers that compute wrong values, so a mistake costs once.

    The other answers stay, because the classifier may use options that the student gave them.
    """
    checks: dict[str, Callable[[], object]] = {
        "conv_block": lambda: network.check_block(env, check_values=True),
        "photo_loss": lambda: check_loss_gradient(
            env, network.create_loss_example(6, 3, has_large_logits=True)
        ),
        "train_step": lambda: network.check_steps(env, 3, is_training=False),
        "run_model": lambda: [
            network.check_run(env, count, is_training=True) for count in (50, 450)
        ],
        "defect_probabilities": lambda: network.check_probabilities(env, 8),
    }
    swap = {}
    for name, check in checks.items():
        try:
            check()
        except Wrong:
            swap[name] = getattr(stubs, name)
    return swap
