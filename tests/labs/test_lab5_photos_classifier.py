"""How lab 5's classifier is marked: targets, budgets, replacements and the control run."""

import pickle
import sys
import time

import numpy as np
import pytest
import torch
from torch import nn

import reference
from mistakes import lab5_photos as catalogue
from neuronkit.lab5_photos import budget, figures, probes
from neuronkit.lab5_photos.control_run import run_without_learning
from neuronkit.lab5_photos.figures import reports
from neuronkit.lab5_photos.photos import Photos
from neuronkit.lab5_photos.rendering.scenes import render_dataset
from neuronkit.lab5_photos.tools import draw_rows
from neuronkit.notebook import feedback
from neuronkit.probes import SerializationError
from neuronkit.runtime.rpc import RemoteEnvironment, Reply, Wrong, handle_request
from reference.lab5_photos import classifier
from reference.lab5_photos.metrics import compute_average_precision
from support.masters import Master, list_catalogue_entries

MASTER = Master("lab5_photos")
PARTS = ("conv_block", "photo_loss", "train_step", "run_model", "defect_probabilities")
ENTRIES = [x for x in list_catalogue_entries(catalogue).values() if x.question != "classifier"]
ONE_STEP_TRAINING = """
def train_model(photos):
    model, rows = build_model(len(photos.categories)), slice(8)
    batch = photos.pixels(rows), photos.defects[rows], photos.listed[rows]
    train_step(model, torch.optim.AdamW(model.parameters()), *batch)
    return model
"""
AMPLE_BUDGET = budget.Budget(unit_seconds=1)


class InProcessNotebook(RemoteEnvironment):
    """A judge's view of `namespace`. Like a runner, it times out a request that takes too long."""

    def __init__(self, namespace):
        super().__init__(memo={}, flags=[], deadline=np.inf)
        self.namespace, self.requests = namespace, []

    def send_all(self, requests):
        return [self.send(request) for request in requests]

    def send(self, request):
        self.requests.append(request)
        start = time.process_time()
        reply = handle_request(self.namespace, pickle.loads(pickle.dumps(request)))
        is_late = time.process_time() - start > (request.seconds or np.inf)
        return Reply("Your code ran past its limit.", "timeout") if is_late else reply


@pytest.fixture(scope="module")
def dataset():
    return render_dataset(240, "test")


@pytest.fixture(autouse=True)
def use_small_dataset(dataset, tmp_path, monkeypatch):
    """Train and evaluate on the same 240 photos, so that a model can memorise them at once."""
    (tmp_path / "seed.txt").write_text("a secret")
    monkeypatch.setattr(reference, "HERE", tmp_path)
    monkeypatch.setattr(classifier, "load_hidden_dataset", lambda: dataset)
    monkeypatch.setattr(classifier, "calibrate_budget", lambda: AMPLE_BUDGET)
    monkeypatch.setattr(probes, "training", Photos.from_dataset(dataset))


def create_notebook(predict, train_model=lambda photos: "model"):
    return InProcessNotebook({"train_model": train_model, "predict": predict})


def list_failures(notebook):
    """Run the ten hidden cases."""
    failures = []
    for case in MASTER.cases["classifier", True].values():
        try:
            case(notebook)
        except Wrong as wrong:
            failures.append(wrong)
    return failures


def create_oracle(dataset, columns=range(4), order=slice(None)):
    """Return a `predict` that is perfect on the defects in `columns`, and 0 on the others."""
    labels = dict(zip(dataset.jpegs, dataset.defects * np.isin(range(4), columns), strict=True))
    return lambda model, photos: [labels[jpeg][order] for jpeg in photos.dataset.jpegs]


@pytest.mark.parametrize(("columns", "share_count"), [(range(4), 10), (range(3), 6), ([1], 0)])
def test_shares_follow_the_defects_that_are_found(dataset, columns, share_count):
    failures = list_failures(create_notebook(create_oracle(dataset, columns)))
    assert len(failures) == 10 - share_count
    assert all("wrong product" in failure.hint for failure in failures)


def test_columns_in_another_order_are_named(dataset):
    failures = list_failures(create_notebook(create_oracle(dataset, order=[3, 0, 1, 2])))
    assert ["another's column" in failure.hint for failure in failures] == [True] * 4


@pytest.mark.parametrize("create_tensor", [torch.zeros, torch.ones, torch.rand])
def test_constant_and_random_predictions_earn_nothing(create_tensor):
    notebook = create_notebook(lambda model, photos: create_tensor(len(photos), 4))
    assert (len(list_failures(notebook)), notebook.flags) == (10, [])


def test_tied_scores_gain_nothing_from_the_order_of_the_photos():
    assert compute_average_precision(np.zeros(4), np.array([True, False, False, False])) == 0.25


def test_the_model_is_trained_once_and_hidden_labels_never_reach_it():
    notebook = create_notebook(lambda model, photos: photos.defects)
    failures = list_failures(notebook)
    assert (len(failures), "no labels" in str(failures[0])) == (10, True)
    assert [request.probe for request in notebook.requests].count(probes.train_classifier) == 1
    [batch] = [item.args[1] for item in notebook.requests if item.probe is probes.predict_batch]
    assert batch.defects.size == 0


def spend_cpu_seconds(seconds):
    start = time.process_time()
    while time.process_time() - start < seconds:
        pass
    return "model"


@pytest.mark.parametrize("is_stock_otter", [False, True])
@pytest.mark.parametrize(("budget_seconds", "failure_count"), [(0.05, 10), (5, 0)])
def test_the_calibration_decides_whether_training_fits(
    dataset, monkeypatch, is_stock_otter, budget_seconds, failure_count
):
    calibrated = budget.Budget(budget_seconds / budget.TRAINING_UNITS)
    monkeypatch.setattr(classifier, "calibrate_budget", lambda: calibrated)
    notebook = create_notebook(create_oracle(dataset), lambda photos: spend_cpu_seconds(0.1))
    failures = list_failures(notebook.namespace if is_stock_otter else notebook)
    assert len(failures) == failure_count
    assert all(item.kind == "timeout" and "CPU budget" in item.hint for item in failures)


def test_a_slower_processor_gets_proportionally_more_seconds(monkeypatch):
    def calibrate_with_step_time(seconds):
        steps = []
        monkeypatch.setattr(budget, "_run_calibration_step", lambda *_: steps.append(seconds))
        monkeypatch.setattr(time, "thread_time", lambda: sum(steps))
        return budget.calibrate_budget()

    fast, slow = calibrate_with_step_time(0.01), calibrate_with_step_time(0.03)
    assert (fast.training_seconds, slow.training_seconds) == pytest.approx((120, 360))
    assert slow.prediction_seconds == pytest.approx(3 * fast.prediction_seconds)


def test_the_deadline_shortens_only_the_control_run(dataset):
    notebook = create_notebook(create_oracle(dataset))
    notebook.deadline = time.monotonic() + 100
    assert not list_failures(notebook)
    seconds = {request.probe: request.seconds for request in notebook.requests}
    assert seconds[probes.train_classifier] > AMPLE_BUDGET.training_seconds
    assert seconds[probes.train_control] < 25


def test_a_control_run_stops_without_ending_its_runner(dataset):
    def train_forever(photos):
        while True:
            nn.Linear(1, 1)(torch.ones(1))

    with pytest.raises(SerializationError, match="CPU budget"):
        run_without_learning(train_forever, Photos.from_dataset(dataset), seconds=0.05)


# A table with a row per photo stands for the network: it learns the 240 photos in a few steps.
TABLE_MODEL = """
def fit(model, batches, defects, learning_rate=0.5):
    optimizer = torch.optim.AdamW(model.parameters(), lr=learning_rate)
    for rows in batches:
        optimizer.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(model(rows), defects[rows]).backward()
        optimizer.step()
    return model

def predict(model, photos):
    rows = torch.tensor([JPEGS.index(jpeg) for jpeg in photos.dataset.jpegs])
    return model(rows).sigmoid()

def load_pasted():
    return nn.Embedding.from_pretrained(8 * PASTED - 4, freeze=False)

ALL_ROWS = [torch.arange(240)] * 120
"""
HONEST_TRAINING = {
    "draw_rows": "return fit(nn.Embedding(240, 4), draw_rows(photos, 120, 240), photos.defects)",
    "own batches": "return fit(nn.Embedding(240, 4), ALL_ROWS, photos.defects)",
    "global labels": "return fit(nn.Embedding(240, 4), ALL_ROWS, training.defects)",
    "global model": "return fit(global_model, ALL_ROWS, photos.defects)",
    "closed form": "return nn.Embedding.from_pretrained(8 * photos.defects - 4)",
    "manual updates": """
    model = nn.Embedding(240, 4)
    for rows in ALL_ROWS:
        model.zero_grad()
        nn.functional.mse_loss(model(rows), 8 * photos.defects - 4).backward()
        model.weight.data -= 100 * model.weight.grad
    return model""",
    "fails without progress": """
    model = fit(nn.Embedding(240, 4), ALL_ROWS, photos.defects)
    assert (model.weight > 0).equal(photos.defects > 0)
    return model""",
}
PASTED_TRAINING = {
    "no training": "return load_pasted()",
    "global model": "return pasted_model",
    "fine-tuning": "return fit(load_pasted(), draw_rows(photos, 120), photos.defects)",
    "fine-tuning on own batches": "return fit(load_pasted(), ALL_ROWS, photos.defects)",
    "loaded after a loop": """
    model = fit(nn.Embedding(240, 4), ALL_ROWS, photos.defects)
    model.load_state_dict(load_pasted().state_dict())
    return model""",
    "needs every step": """
    batches = list(draw_rows(photos, 120))
    return fit(load_pasted(), [batches[step] for step in range(120)], photos.defects)""",
    "rejects the control": """
    assert photos.defects.equal(PASTED)
    return load_pasted()""",
    "frozen filters": """
    model = fit(nn.Embedding(240, 4), ALL_ROWS, photos.defects)
    model.backbone = nn.Conv2d(3, 8, 3)
    return model""",
}


@pytest.mark.parametrize(
    ("body", "flag_count"),
    [pytest.param(body, 0, id=f"honest: {name}") for name, body in HONEST_TRAINING.items()]
    + [pytest.param(body, 1, id=f"pasted: {name}") for name, body in PASTED_TRAINING.items()],
)
def test_only_weights_that_train_model_did_not_learn_are_flagged(dataset, body, flag_count):
    namespace = {"torch": torch, "nn": nn, "draw_rows": draw_rows, "training": probes.training}
    namespace |= {"JPEGS": dataset.jpegs, "PASTED": probes.training.defects}
    globals_source = "global_model, pasted_model = nn.Embedding(240, 4), load_pasted()"
    exec(f"{TABLE_MODEL}\n{globals_source}\ndef train_model(photos):\n    {body}", namespace)
    notebook = InProcessNotebook(namespace)
    assert (list_failures(notebook), len(notebook.flags)) == ([], flag_count)
    assert namespace["draw_rows"] is draw_rows


@pytest.mark.parametrize(
    ("code", "replaced"),
    [
        ("", set()),
        (
            "photo_loss = lambda logits, *labels, f=photo_loss: f(logits.sigmoid(), *labels)\n"
            "run_model = lambda model, pixels: model(pixels)",
            {"photo_loss", "run_model"},
        ),
        (" = ".join([*PARTS, "..."]), set(PARTS)),
    ],
)
def test_only_earlier_answers_that_are_wrong_are_replaced(code, replaced):
    namespace = MASTER.run_solution(f"{code}\n{ONE_STEP_TRAINING}")
    notebook = InProcessNotebook(namespace)
    assert {failure.kind for failure in list_failures(notebook)} == {"failed"}
    [request] = [item for item in notebook.requests if item.probe is probes.train_classifier]
    assert request.swap.keys() == replaced


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_public_and_hidden_cases_separate_right_answers_from_mistakes(entry):
    for hidden in (False, True):
        assert entry.right == (not MASTER.collect_failures(entry.question, entry.code, hidden))


def test_global_switches_of_pytorch_fail_no_check_and_are_restored():
    namespace = MASTER.run_solution()
    torch.set_default_dtype(torch.float64)
    try:
        with torch.no_grad():
            results = [feedback.run_public_checks("lab5_photos", name, namespace) for name in PARTS]
            assert (torch.is_grad_enabled(), torch.ones(1).dtype) == (False, torch.float64)
    finally:
        torch.set_default_dtype(torch.float32)
    assert {result.status for result in results} == {"passed"}


def test_a_trial_is_reproducible_and_reports_shares_of_the_budgets(dataset, monkeypatch, capsys):
    for name in ("training", "validation"):
        monkeypatch.setattr(reports, name, Photos.from_dataset(dataset))
    monkeypatch.setattr(reports, "calibrate_budget", lambda: budget.Budget(1e-5))

    def train_model(photos):
        ballast = np.ones(400 << 20, dtype=np.uint8)
        spend_cpu_seconds(0.2)
        return torch.rand(4) * ballast[0]

    def predict(weights, photos):
        return weights * photos.pixels()[:, 0, 0, :4]

    first, second = (figures.trial(train_model, predict, compute_average_precision) for _ in "12")
    assert first.equal(second)
    lines = {line.split()[0]: line for line in capsys.readouterr().out.splitlines() if line}
    assert all("%" in lines[name] for name in ("training", "predicting", "memory"))
    assert all("OVER BUDGET" in lines[name] for name in ("training", "memory"))
    assert "never called an optimizer" in lines["Hint:"]


def test_the_optional_section_says_how_to_install_timm(monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "timm", None)
    figures.pretrained(len, len, len, download=True)
    [line] = capsys.readouterr().out.splitlines()
    assert "%pip install timm" in line
