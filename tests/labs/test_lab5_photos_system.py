"""Lab 5 with real training, through the real commands."""

import contextlib
import re
import time
import zipfile
from pathlib import Path

import psutil
import pytest

from autograder.course.samples import insert_answers
from data.lab5_photos.evaluation import BASELINES, SHORTCUTS, compute_shortcut_ap, evaluate_method
from neuronkit.lab5_photos import figures
from neuronkit.lab5_photos.dataset import Dataset
from neuronkit.lab5_photos.figures import reports, transfer_learning
from neuronkit.lab5_photos.photos import Photos
from neuronkit.lab5_photos.targets import DEFAULT_TARGETS
from reference.lab5_photos.metrics import compute_average_precision
from support import NEURONLAB, Grades, insert_cells, write_files
from support.masters import Master
from support.service import add_test_cases, get_failed_questions, grade_notebooks, unpack_bundle

pytestmark = pytest.mark.system
LAB = "lab5_photos"
CLASSIFIER_POINTS = 20

OTHER_DESIGN = """
def build_model(n_categories):
    blocks = [conv_block(a, b) for a, b in [(3, 16), (16, 32), (32, 64), (64, 64)]]
    return nn.Sequential(*blocks, MeanAndMax(), nn.Linear(128, 3 + n_categories))

def train_model(photos):
    model = build_model(len(photos.categories))
    dataset = torch.utils.data.TensorDataset(photos.pixels(), photos.defects, photos.listed)
    sampler = torch.utils.data.WeightedRandomSampler(1 + 3 * photos.bad.float(), 1500 * 32)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.005)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimizer, 1500)
    for pixels, *labels in torch.utils.data.DataLoader(dataset, 32, sampler=sampler, num_workers=2):
        train_step(model, optimizer, jitter(pixels), *labels)
        schedule.step()
    return model
"""
GLOBAL_SWITCHES = """
torch.set_grad_enabled(False)
torch.set_default_dtype(torch.float64)
torch.autograd.set_detect_anomaly(True)
"""
RUN_COUNTING_CASE = """
@test_case(points=1, hidden=True)
def test_run(env):
    import os
    from neuronkit.checks import flag_submission
    flag_submission(env, f"run in process {os.getpid()}")
"""
WRONG_ANSWERS = ("no_batch_norm", "gradient_cleared_before_step", "no_eval")


def read_anonymous_bytes(process):
    """Excludes pages of library files, which a memory cap evicts. Shared pages count once."""
    rollup = Path(f"/proc/{process.pid}/smaps_rollup").read_text()
    return 1024 * sum(map(int, re.findall(r"Pss_(?:Anon|Shmem): +(\d+)", rollup)))


def grade_and_measure_memory(built, directory, notebook):
    """Return the submission's row of grades.csv, and the peak memory of its service in MB."""
    write_files(directory, {"student.ipynb": notebook})
    command = [*NEURONLAB, "grade", LAB, directory / "student.ipynb", "--out", directory / "grades"]
    peak_bytes = 0
    with psutil.Popen([*command, "--jobs", "1"], cwd=built.course) as grader:
        while grader.poll() is None:
            with contextlib.suppress(psutil.Error, OSError):
                processes = grader.children(recursive=True)
                peak_bytes = max(peak_bytes, sum(map(read_anonymous_bytes, processes)))
            time.sleep(0.25)
    return Grades(directory / "grades").rows["student"], peak_bytes / 2**20


def test_the_solution_trains_on_replacements_despite_global_switches_within_768_mb(
    release, tmp_path
):
    built = release(LAB)
    mistakes = [mistake for mistake in built.mistakes if mistake.name in WRONG_ANSWERS]
    assert len(mistakes) == len(WRONG_ANSWERS)
    notebook = insert_answers(built.solved, mistakes)
    row, peak_mb = grade_and_measure_memory(
        built, tmp_path, insert_cells(notebook, last=[GLOBAL_SWITCHES])
    )
    assert (float(row["classifier"]), row["attention"]) == (CLASSIFIER_POINTS, "")
    assert 200 < peak_mb < 768


@pytest.mark.exhaustive
def test_another_design_earns_most_of_the_marks_unflagged(release, tmp_path):
    built = release(LAB)
    grades = built.grade(
        tmp_path, {"other.ipynb": built.replace_answer("classifier", OTHER_DESIGN)}
    )
    assert grades.get_score("other") >= built.total - 0.3 * CLASSIFIER_POINTS
    assert not grades.rows["other"]["attention"]


def test_lost_marks_train_a_classifier_at_most_twice(release, tmp_path):
    """An added case sets one flag for each run of the classifier's hidden cases."""
    built = release(LAB)
    bundle = unpack_bundle(built, tmp_path / "bundle")
    add_test_cases(tmp_path / "bundle", "classifier", RUN_COUNTING_CASE)
    names = ("other_model_returned", "costs_swapped")
    notebook = insert_answers(built.solved, [item for item in built.mistakes if item.name in names])
    result = grade_notebooks(bundle, {"student": notebook})["student"]
    assert get_failed_questions(result) == {"classifier", "choose_threshold"}
    assert len(result.flags) == 2


@pytest.fixture
def splits(release, tmp_path):
    with zipfile.ZipFile(release(LAB).bundle) as bundle:
        return [
            Photos.from_dataset(Dataset.load(Path(bundle.extract(f"files/{name}.album", tmp_path))))
            for name in ("data/training", "data/validation", "reference/data/hidden")
        ]


def test_no_shortcut_or_pixel_model_reaches_a_target(splits):
    training, _, hidden = splits
    aps = {name: compute_shortcut_ap(item, training, hidden) for name, item in SHORTCUTS.items()}
    for name, method in BASELINES.items():
        aps[name] = evaluate_method(method, training, hidden).ap["overall"]
    assert max(aps["position"], aps["listed category"]) < 0.12
    assert max(aps.values()) < 0.5 < DEFAULT_TARGETS.overall[0]


def test_pretrained_features_beat_raw_pixels(splits, monkeypatch, capsys):
    """This downloads ResNet-18's weights."""
    validation = Photos.from_dataset(splits[1].dataset.select_rows(0, 480))
    monkeypatch.setattr(transfer_learning, "training", splits[0])
    for module in (transfer_learning, reports):
        monkeypatch.setattr(module, "validation", validation)
    solution = Master(LAB).run_solution()
    answers = solution["train_step"], solution["defect_probabilities"], compute_average_precision
    figures.pretrained(*answers, download=True)
    [line] = [line for line in capsys.readouterr().out.splitlines() if line.startswith("overall")]
    assert float(line.split()[1]) > DEFAULT_TARGETS.overall[0]
