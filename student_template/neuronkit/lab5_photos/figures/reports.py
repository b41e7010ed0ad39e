"""Print the classifier's targets, and how a trained model compares with them."""

import time
from typing import Any

import numpy as np

from neuronkit import load_limits
from neuronkit.lab5_photos.budget import PREDICTION_BATCH_SIZE, calibrate_budget
from neuronkit.lab5_photos.figures.experiments import Answer, predict_in_batches, require_answers
from neuronkit.lab5_photos.figures.memory import MemoryMonitor
from neuronkit.lab5_photos.photos import DATA_DIRECTORY, training, validation
from neuronkit.lab5_photos.targets import build_rankings, load_targets
from neuronkit.lab5_photos.training_run import run_training, use_fixed_seed, warm_up_training

# What counts against the grader's memory limit but is in a kernel before `trial` starts: the
# decoded photos, PyTorch's compiled kernels, and freed memory that the allocator has kept.
RESERVED_MEMORY_MB = 150
SAFE_SHARE = 0.75


def targets() -> None:
    """Print the AP targets for the photos in use, and the budgets on this computer."""
    loaded, budget = load_targets(DATA_DIRECTORY), calibrate_budget()
    print(f"Overall AP, one share for each target: {', '.join(map(str, loaded.overall))}")
    for defect, target in loaded.per_defect.items():
        print(f"AP on {defect}, one share: {target}")
    print(
        f"On this computer the budgets are about {budget.training_seconds:.0f} CPU seconds for "
        f"training, {budget.prediction_seconds:.1f} for predicting {PREDICTION_BATCH_SIZE} photos, "
        f"and {load_limits('lab5_photos')['memory_mb']:.0f} MB of memory."
    )


def trial(train_model: Answer, predict: Answer, average_precision: Answer) -> Any:
    """Train as the grader will, report on the validation photos, and return the model."""
    require_answers(train_model, predict, average_precision)
    print("Training on one thread, as the grader does ...", flush=True)
    warm_up_training(training)
    batch_count, budget = len(validation) / PREDICTION_BATCH_SIZE, calibrate_budget()
    with MemoryMonitor() as memory:
        model, report = run_training(train_model, training)
        if model is None:
            raise ValueError("`train_model` gave None: end it with `return model`")
        start = time.process_time()
        with use_fixed_seed():
            probabilities = predict_in_batches(predict, model, validation)
        prediction_seconds = (time.process_time() - start) / batch_count
    print("\nShare of the grader's budget")
    _print_usage("training", report.seconds, budget.training_seconds, "CPU seconds here")
    _print_usage("predicting", prediction_seconds, budget.prediction_seconds, "CPU seconds here")
    _print_usage(
        "memory", RESERVED_MEMORY_MB + memory.peak_mb, load_limits("lab5_photos")["memory_mb"], "MB"
    )
    if not print_validation_aps(probabilities, average_precision):
        for observation in report.list_observations():
            print(f"Hint: {observation}")
    return model


def print_validation_aps(probabilities: np.ndarray, average_precision: Answer) -> bool:
    """Print each AP beside its targets, and return whether all the targets are reached."""
    loaded, is_complete = load_targets(DATA_DIRECTORY), True
    print(f"\n{'Validation photos':<18}{'AP':>6}   targets (✓ reached, ✗ not yet)")
    for name, ranking in build_rankings(probabilities, validation.dataset.defects).items():
        ap = float(average_precision(*ranking))
        values = loaded.overall if name == "overall" else [loaded.per_defect[name]]
        verdicts = "  ".join(f"{'✓' if ap >= target else '✗'} {target:.2f}" for target in values)
        print(f"{name:<18}{ap:>6.3f}   {verdicts}")
        is_complete &= ap >= max(values)
    return is_complete


def _print_usage(name: str, used: float, limit: float, unit: str) -> None:
    warning = ""
    if used > limit:
        warning = " OVER BUDGET: this would lose the classifier's points."
    elif used > SAFE_SHARE * limit:
        warning = f" Close to the limit: aim for {SAFE_SHARE:.0%} or less."
    decimals = 0 if limit > 10 else 2
    amounts = f"{used:.{decimals}f} of {limit:.{decimals}f} {unit}"
    print(f"{name:<18}{used / limit:>6.0%}   {amounts}.{warning}")
