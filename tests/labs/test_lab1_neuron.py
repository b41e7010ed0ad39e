"""What is particular to lab 1: its reference, partial credit, hints, and figures."""

import os
import subprocess
import sys

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional

import reference
from mistakes import lab1_neuron as catalogue
from neuronkit.checks import Wrong, close
from neuronkit.lab1_neuron import figures
from neuronkit.lab1_neuron.checks.examples import EXAMPLES
from neuronkit.lab1_neuron.checks.functions import FUNCTION_NAMES
from neuronkit.lab1_neuron.figures import activations, experiments
from reference import lab1_neuron_typed
from support import REPOSITORY
from support.masters import Master, list_catalogue_entries

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")
MASTER = Master("lab1_neuron")
ANSWERS = list_catalogue_entries(catalogue)
collect_failures = MASTER.collect_failures


@pytest.fixture(autouse=True)
def seed(request, tmp_path, monkeypatch):
    (tmp_path / "seed.txt").write_text(getattr(request, "param", "any seed"))
    monkeypatch.setattr(reference, "HERE", tmp_path)


@pytest.mark.parametrize("name", [*activations.LABELS, "softmax"])
def test_each_activation_of_the_solution_equals_pytorch(name):
    z = np.concatenate([np.linspace(-1000, 1000, 201), np.linspace(-8, 8, 201)]).reshape(-1, 3)
    kwargs = {"dim": -1} if name == "softmax" else {}
    expected = getattr(functional, name)(torch.tensor(z), **kwargs)
    np.testing.assert_allclose(MASTER.run_solution()[name](z), expected, rtol=1e-9, atol=1e-12)


def test_the_expected_forward_pass_equals_pytorch():
    solved, draw_normal = MASTER.run_solution(), np.random.default_rng(0).normal
    X = draw_normal(size=(3, 4))
    layers = [
        (draw_normal(size=shape), draw_normal(size=shape[0]), solved[name])
        for shape, name in [((6, 4), "gelu"), ((2, 6), "tanh")]
    ]
    outputs = torch.tensor(X)
    for W, b, f in layers:
        outputs = functional.linear(outputs, torch.tensor(W), torch.tensor(b))
        outputs = getattr(functional, f.__name__)(outputs)
    np.testing.assert_allclose(solved["mlp"](X, layers), outputs)


def test_the_lab_and_its_first_figure_run_without_pytorch(tmp_path):
    program = f"""
import pathlib, sys, reference
from neuronkit.lab1_neuron import figures
from support.masters import Master
reference.HERE = pathlib.Path({str(tmp_path)!r})
master = Master("lab1_neuron")
assert not any(master.collect_failures(name, "", hidden) for name, hidden in master.cases)
figures.neuron_diagram()
assert "torch" not in sys.modules
"""
    roots = [REPOSITORY / name for name in ("", "student_template", "solutions", "tests")]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, roots))}
    subprocess.run([sys.executable, "-c", program], env=environment, check=True)


@pytest.mark.parametrize("seed", ["one", "two", "three"], indirect=True)
def test_any_seed_separates_right_answers_from_mistakes(seed):
    for answer in ANSWERS.values():
        assert answer.right == (not collect_failures(answer.question, answer.code)), answer.name


def test_public_checks_catch_every_mistake_in_a_function():
    for answer in ANSWERS.values():
        passed = not collect_failures(answer.question, answer.code, hidden=False)
        assert passed == (answer.right or answer.question not in FUNCTION_NAMES), answer.name


@pytest.mark.parametrize(
    ("name", "case"),
    [
        ("sigmoid_overflows", "extreme_inputs"),
        ("tanh_overflows", "extreme_inputs"),
        ("softmax_overflows", "extreme_inputs"),
        ("leaky_stored_in_integers", "any_shape"),
        ("leaky_threshold_above_zero", "typical_inputs"),
        ("leaky_zero_alpha_replaced", "any_alpha"),
        ("channels_omitted", "inputs"),
    ],
)
def test_breaking_one_rule_costs_one_case(name, case):
    assert list(collect_failures(ANSWERS[name].question, ANSWERS[name].code)) == [case]


@pytest.mark.parametrize("name", FUNCTION_NAMES)
def test_changing_the_input_costs_a_fifth(name):
    code = f"""
def {name}(first, *args, solved={name}, **kwargs):
    result = np.array(solved(first, *args, **kwargs))
    if np.ndim(first):
        first += 1
    return result
"""
    assert len(collect_failures(name, code)) / len(MASTER.cases[name, True]) == 1 / 5


def test_a_wrong_earlier_answer_costs_nothing_later():
    assert not collect_failures("silu", ANSWERS["sigmoid_mirrored"].code)


def test_a_layer_may_pass_lists_to_its_activation():
    assert not collect_failures("layer", "layer = lambda X, W, b, f: f((X @ W.T + b).tolist())")


def test_a_library_call_earns_nothing_but_gelu_may_use_numpy_tanh():
    assert len(collect_failures("tanh", "tanh = np.tanh")) == len(MASTER.cases["tanh", True])
    assert not collect_failures("gelu", "tanh = np.tanh\n" + ANSWERS["gelu_from_own_tanh"].code)


def test_an_earlier_answer_cannot_hide_a_library_call():
    code = """
def sigmoid(z, name="sigmoid"):
    import torch
    return getattr(torch, name)(torch.tensor(z))
def relu(z):
    return sigmoid(z, "relu")
"""
    assert len(collect_failures("relu", code)) == len(MASTER.cases["relu", True])


@pytest.mark.parametrize("name", FUNCTION_NAMES)
def test_the_solution_passes_the_examples_that_choose_hints(name):
    function = MASTER.run_solution()[name]
    for example in EXAMPLES[name]:
        assert close(function(*example.args), example.gives, atol=1e-4), example.hint


@pytest.mark.parametrize(
    ("question", "code", "observation"),
    [
        ("neuron", "neuron = lambda x, w, b, f: f(w @ x + 2 * b)", "right with b = 0"),
        ("neuron", "neuron = lambda x, w, b, f: f(f(w @ x + b))", "Apply `f` exactly once"),
        ("layer", "layer = lambda X, W, b, f: f(X @ W.T + b.sum())", "matrix product is right"),
        ("sigmoid", "sigmoid = lambda z: 1 / (1 + np.exp(-2 * z))", "right at z = 0"),
        ("ranges", "tanh_range = (-1, np.inf)", "never approaches your upper bound"),
        ("ranges", "relu_range = (1, np.inf)", "outputs below your lower bound"),
        ("ranges", "dipping_activations = ['gelu']", "You omit"),
        ("parameters", "network_parameters += 1000", "too high"),
    ],
)
def test_an_uncatalogued_mistake_gets_a_true_observation(question, code, observation):
    (hint, *_) = (wrong.hint for wrong in collect_failures(question, code).values())
    assert observation in hint


@pytest.mark.parametrize("constant", ["0", "1", "1e30", "np.inf", "np.nan", "(19, 267, 712)"])
def test_a_constant_carried_through_the_counts_earns_nothing(constant):
    code = f"photo_input_count = first_layer_parameters = network_parameters = {constant}"
    assert len(collect_failures("parameters", code)) == 3


@pytest.mark.parametrize(
    ("question", "code", "advice"),
    [
        ("ranges", "centred_activation = tanh", "in quotes"),
        ("ranges", "dipping_activations = [gelu, silu]", "in quotes"),
        ("ranges", "centred_activation = ['tanh', 'relu']", "one option"),
        ("ranges", "centred_activation = ...", "Not attempted"),
        ("parameters", "photo_input_count = 150,528", "commas"),
    ],
)
def test_a_malformed_answer_fails_only_its_own_part(question, code, advice):
    (wrong,) = collect_failures(question, code, hidden=False).values()
    assert advice in f"{wrong} {wrong.hint}"


def test_the_parameter_counts_equal_pytorch():
    with torch.device("meta"):
        network = nn.Sequential(nn.Linear(150_528, 128), nn.Linear(128, 64), nn.Linear(64, 4))
    sizes = [parameter.numel() for parameter in network.parameters()]
    assert sum(sizes[:2]) == lab1_neuron_typed.FIRST_LAYER_PARAMETER_COUNT
    assert sum(sizes) == lab1_neuron_typed.NETWORK_PARAMETER_COUNT


def test_the_typed_answers_match_the_explorer():
    curves = {name: activations.compute_curves(name) for name in activations.LABELS}
    non_monotonic = {name for name, (_, derivatives) in curves.items() if derivatives.min() < 0}
    zero_centred = [name for name, (values, _) in curves.items() if close(values, -values[::-1])]
    code = f"dipping_activations, centred_activation = {non_monotonic}, {zero_centred}"
    assert not collect_failures("ranges", code)


def test_the_explorer_lists_only_the_selected_activations():
    readout = activations.draw_explorer(0, sigmoid=True, tanh=False).axes[2].texts[0].get_text()
    assert [line.split() for line in readout.splitlines()[2:]] == [["sigmoid", "0.5000", "0.2500"]]


def test_the_sliders_can_separate_the_photos():
    env = MASTER.run_solution()
    fig = experiments.draw_decision_boundary(env["neuron"], env["sigmoid"], blur=7, text=6, bias=-5)
    assert fig.axes[0].get_title().startswith("12 of 12")


def test_figures_draw_the_student_answer_and_refuse_a_blank():
    expected, actual = figures.compare("relu", lambda z: -z).axes[0].lines[:2]
    assert (expected.get_ydata()[-1], actual.get_ydata()[-1]) == (5, -5)
    with pytest.raises(Wrong):
        figures.why_bend(lambda X, layers: None)
