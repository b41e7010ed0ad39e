"""Print the seconds that lab 5's solution takes to train and predict without the grader.

Usage: PYTHONPATH=AUTOGRADER/source/files python benchmarks/own_training.py AUTOGRADER
"""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

from autograder.course.samples import get_code_sources
from neuronkit.lab5_photos.photos import Photos, training
from neuronkit.lab5_photos.training_run import use_fixed_seed
from neuronkit.notebook.figure_proxy import GRADING_FLAG
from reference.lab5_photos.classifier import load_hidden_dataset


def main(autograder_directory: Path) -> None:
    os.environ[GRADING_FLAG] = "1"
    namespace: dict[str, Any] = {}
    (notebook,) = (autograder_directory / "submission").iterdir()
    for source in get_code_sources(json.loads(notebook.read_bytes())):
        exec(source, namespace)
    start = time.perf_counter()
    with use_fixed_seed():
        model = namespace["train_model"](training)
        namespace["predict"](model, Photos.from_dataset(load_hidden_dataset()))
    print(time.perf_counter() - start)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
