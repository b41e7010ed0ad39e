"""Print lab 5's table of AP and training cost.

Usage: PYTHONPATH=solutions python benchmarks/photos.py [DIRECTORY] [--seeds N]
"""

import argparse
from pathlib import Path

from data.lab5_photos.evaluation import (
    BASELINES,
    SHORTCUTS,
    compute_shortcut_ap,
    compute_targets,
    evaluate_method,
    load_solution,
)
from data.lab5_photos.preparation import create_datasets
from neuronkit.lab5_photos.budget import calibrate_budget
from neuronkit.lab5_photos.photos import DEFECTS, Photos

SOLVED_NOTEBOOK = Path(__file__).parents[1] / "solutions" / "lab5_photos.ipynb"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("directory", nargs="?", type=Path, help="your photos; default: rendered")
    parser.add_argument("--seeds", type=int, default=5, help="runs of the worked solution")
    parser.add_argument("--hidden-seed", type=int, default=0, help="selects the hidden set")
    options = parser.parse_args()
    datasets = create_datasets(options.hidden_seed, options.directory)
    training, hidden = (Photos.from_dataset(datasets[name]) for name in ("training", "hidden"))
    solution = load_solution(SOLVED_NOTEBOOK)
    methods = [(f"{name} on pixels", method, 0) for name, method in BASELINES.items()]
    methods += [(f"worked solution, seed {seed}", solution, seed) for seed in range(options.seeds)]

    print(f"| Model | AP | {' | '.join(DEFECTS)} | Training CPU | Share of budget |")
    print(f"{'|---' * 8}|")
    for name, feature in SHORTCUTS.items():
        print(f"| {name} alone | {compute_shortcut_ap(feature, training, hidden):.3f} |{' |' * 6}")
    runs = []
    for name, method, seed in methods:
        budget = calibrate_budget()
        runs.append(run := evaluate_method(method, training, hidden, seed))
        cells = " | ".join(f"{ap:.3f}" for ap in run.ap.values())
        share = run.seconds / budget.training_seconds
        print(f"| {name} | {cells} | {run.seconds:.0f} s | {share:.0%} |", flush=True)
    print(f"\nThese runs support {compute_targets(runs[: len(BASELINES)], runs[len(BASELINES) :])}")


if __name__ == "__main__":
    main()
