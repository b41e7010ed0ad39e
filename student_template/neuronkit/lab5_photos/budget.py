"""The classifier's CPU budget, which is a fixed amount of work on any processor.

The unit is one training step of a fixed calibration network. The grader and `show.trial` each time
that step on their own machine, and convert the budget to CPU seconds.
"""

import itertools
import statistics
import time
from dataclasses import dataclass

import torch
from torch.nn import functional

from neuronkit.lab5_photos.training_run import use_fixed_seed

TRAINING_UNITS = 12_000
PREDICTION_UNITS = 150  # for each batch
PREDICTION_BATCH_SIZE = 50

CALIBRATION_CHANNELS = (3, 16, 32, 64)
CALIBRATION_ROUNDS = 7
STEPS_PER_ROUND = 10  # some operating systems count CPU time in ticks of 16 ms


@dataclass(frozen=True)
class Budget:
    unit_seconds: float

    @property
    def training_seconds(self) -> float:
        return TRAINING_UNITS * self.unit_seconds

    @property
    def prediction_seconds(self) -> float:
        return PREDICTION_UNITS * self.unit_seconds


def calibrate_budget() -> Budget:
    """Time the calibration step on this machine. This takes about one CPU second."""
    with use_fixed_seed():
        pixels = torch.rand(32, 3, 56, 56)
        kernels = [
            torch.randn(output_count, input_count, 3, 3, requires_grad=True)
            for input_count, output_count in itertools.pairwise(CALIBRATION_CHANNELS)
        ]
        durations = []
        for _ in range(CALIBRATION_ROUNDS):
            start = time.thread_time()
            for _ in range(STEPS_PER_ROUND):
                _run_calibration_step(pixels, kernels)
            durations.append(time.thread_time() - start)
    return Budget(statistics.median(durations) / STEPS_PER_ROUND)


def _run_calibration_step(maps: torch.Tensor, kernels: list[torch.Tensor]) -> None:
    """Run a forward and a backward pass, with the operations that dominate this lab's training."""
    for kernel in kernels:
        maps = torch.conv2d(maps, kernel, stride=2, padding=1)
        maps = functional.batch_norm(maps, None, None, training=True).abs()
    torch.autograd.grad(maps.square().mean(), kernels)
