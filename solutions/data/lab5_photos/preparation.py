"""Create the three photo sets, and write each for those who may read it."""

from pathlib import Path
from random import Random

from data.lab5_photos.directory import create_cropped_dataset, read_directory
from data.lab5_photos.evaluation import BASELINES, compute_targets, evaluate_method, load_solution
from neuronkit.lab5_photos.dataset import Dataset
from neuronkit.lab5_photos.photos import PHOTO_COUNTS, Photos
from neuronkit.lab5_photos.rendering.scenes import render_dataset
from neuronkit.lab5_photos.targets import Targets
from reference import hidden_rng

HIDDEN_COUNT = 3600
SOLUTION_SEED_COUNT = 3  # the first seed is the one that the grader uses
WEAK_AP = 0.7


def create_datasets(hidden_seed: int, directory: Path | None) -> dict[str, Dataset]:
    """Return the training, validation and hidden sets. Only the last depends on `hidden_seed`."""
    counts = {**PHOTO_COUNTS, "hidden": HIDDEN_COUNT}
    seeds: dict[str, int | str] = {**{name: name for name in PHOTO_COUNTS}, "hidden": hidden_seed}
    if directory is None:
        return {name: render_dataset(count, seeds[name]) for name, count in counts.items()}
    split = read_directory(directory)
    return {
        name: create_cropped_dataset(getattr(split, name), count, Random(seeds[name]))
        for name, count in counts.items()
    }


def measure_targets(solved_notebook: Path, training: Photos, hidden: Photos) -> Targets:
    solution = load_solution(solved_notebook)
    targets = compute_targets(
        [evaluate_method(baseline, training, hidden) for baseline in BASELINES.values()],
        [evaluate_method(solution, training, hidden, seed) for seed in range(SOLUTION_SEED_COUNT)],
    )
    for defect, target in targets.per_defect.items():
        if target < WEAK_AP:
            print(f"The worked solution is weak on {defect} here, so that target is only {target}.")
    return targets


def prepare_data(
    handout: Path,
    public: Path,
    secret: Path,
    solved_notebook: Path,
    photo_directory: Path | None = None,
) -> None:
    datasets = create_datasets(int(hidden_rng("photos").integers(2**62)), photo_directory)
    datasets["hidden"].save(secret / "hidden.album")
    for destination in [public] if photo_directory is None else [public, handout]:
        for name in PHOTO_COUNTS:
            datasets[name].save(destination / f"{name}.album")
    if photo_directory is not None:
        training, hidden = (Photos.from_dataset(datasets[name]) for name in ("training", "hidden"))
        targets = measure_targets(solved_notebook, training, hidden)
        for destination in (handout, public, secret):
            targets.save(destination)
