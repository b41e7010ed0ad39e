"""The expected step for each of lab 4's learning curves, and the simulation that creates them.

Students get the losses alone. After a change here, rewrite their file with
`PYTHONPATH=student_template:solutions python -m reference.lab4_outputs_runs`.
"""

import numpy as np

from neuronkit.checks import Env, expect_choice
from neuronkit.lab4_outputs.checks.typed_answers import STEPS
from neuronkit.lab4_outputs.variants import EPOCH_COUNT, RUNS_FILE, runs_for
from neuronkit.variants import student_id

RUN_SET_COUNT = 10
GROW, LOWER, REGULARISE, SHIP, LONGER = SIMULATED_STEPS = (
    "grow",
    "lower the learning rate",
    "regularise",
    "ship",
    "train longer",
)
TIME = np.linspace(0, 1, EPOCH_COUNT)

# By the expected step, the catalogued mistake for each other one.
MISTAKES = {
    REGULARISE: {
        GROW: "growing_an_overfitted_network",
        SHIP: "judging_by_training_loss",
        LONGER: "waiting_for_a_loss_that_is_not_falling",
        LOWER: "lowering_the_rate_of_a_smooth_run",
    },
    GROW: {
        LONGER: "waiting_for_a_loss_that_is_not_falling",
        LOWER: "lowering_the_rate_of_a_smooth_run",
        REGULARISE: "regularising_an_underfitted_network",
        SHIP: "shipping_short_of_the_goal",
    },
    LONGER: dict.fromkeys(SIMULATED_STEPS, "changing_a_run_that_is_still_improving")
    | {SHIP: "shipping_short_of_the_goal"},
    LOWER: dict.fromkeys(SIMULATED_STEPS, "oscillation_overlooked"),
    SHIP: dict.fromkeys(SIMULATED_STEPS, "changing_a_finished_run"),
}
# No run needs these two options. They keep the last answer from following by elimination.
DISTRACTORS = {"check the split": "split_blamed", "look for a bug": "training_code_blamed"}


def _shuffle_steps() -> list[str]:
    """The step for each stored run. Each occurs once per set, and equally often at each index."""
    rng = np.random.RandomState(0)
    size = len(SIMULATED_STEPS)
    run_sets = []
    for _ in range(RUN_SET_COUNT // size):
        steps, indices = rng.permutation(size), rng.permutation(size)
        run_sets += [steps[(indices + shift) % size] for shift in range(size)]
    return [SIMULATED_STEPS[step] for run_set in rng.permutation(run_sets) for step in run_set]


EXPECTED_STEPS = _shuffle_steps()


def simulate_run(step: str, rng: np.random.RandomState) -> np.ndarray:
    """Training and validation losses, as multiples of the goal, of a run that needs this step."""
    start = rng.uniform(2.5, 3.1)

    def compute_decay(end: float, rate: float) -> np.ndarray:
        remaining = (np.exp(-rate * TIME) - np.exp(-rate)) / (1 - np.exp(-rate))
        return np.asarray(end + (start - end) * remaining)

    final_losses = {
        GROW: (1.35, 1.7),
        LOWER: (1.6, 1.9),
        REGULARISE: (0.15, 0.4),
        SHIP: (0.55, 0.7),
        LONGER: (1.15, 1.35),
    }
    rates = {LONGER: (0.5, 0.9), REGULARISE: (5, 6)}.get(step, (8, 11))
    training = compute_decay(rng.uniform(*final_losses[step]), rng.uniform(*rates))
    if step == LOWER:
        training += rng.uniform(0.1, 0.5, EPOCH_COUNT) * rng.permutation(
            np.resize([-1, 1], EPOCH_COUNT)
        )
    validation = training + rng.uniform(0.07, 0.13)
    if step == REGULARISE:
        validation = compute_decay(rng.uniform(1.15, 1.3), 7) + 0.08 + rng.uniform(0.6, 1) * TIME**2
    return rng.normal([training, validation], [[0.006], [0.014]])


def format_runs_csv() -> str:
    """One run per line, in percent of the goal: its training losses, then its validation losses."""
    rng = np.random.RandomState(1)
    runs = [simulate_run(step, rng).ravel() for step in EXPECTED_STEPS]
    return "".join(",".join(f"{100 * loss:.0f}" for loss in run) + "\n" for run in runs)


def expect_step(env: Env, number: int) -> None:
    expected = EXPECTED_STEPS[runs_for(student_id(env))[number - 1].row]
    expect_choice(env, f"next_step_{number}", STEPS, expected, MISTAKES[expected] | DISTRACTORS)


if __name__ == "__main__":
    RUNS_FILE.write_text(format_runs_csv(), encoding="utf-8")
