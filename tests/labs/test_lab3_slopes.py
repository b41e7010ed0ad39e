"""Lab 3's derivation grading, its variants, and the experiments that its questions rest on."""

import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import torch

import reference
from neuronkit.checks import Wrong, run_checks
from neuronkit.lab3_slopes import deep_network, dying_relu
from neuronkit.lab3_slopes.checks.derivation import STEPS, verify_step
from neuronkit.lab3_slopes.checks.formulas import PUBLIC_POINTS
from neuronkit.lab3_slopes.figures.formulas import curve_and_slope
from neuronkit.lab3_slopes.variants import curve_for
from reference import lab3_slopes as cases
from reference import lab3_slopes_typed as expected
from support.masters import Master

ROOT = Path(__file__).parents[2]
MASTER = Master("lab3_slopes")
IDS = [f"s{number:07}" for number in range(300)]
SPELLINGS = {
    "step_inner": "1 + e^-z; 1+exp(-z); u = e^(-z) + 1; 1 + np.exp(-z); 1 + e**-z; 1 + e⁻ᶻ; "
    "1 + 1/e^z; (e^z + 1)/e^z; 1 + e^{−z}; 1 + math.e**(-1*z); 1 + E^-Z",
    "step_inner_slope": "-e^-z; -exp(-z); du/dz = −e^(−z); -1/e^z; 0 - e**-z; -np.exp(-z); -e⁻ᶻ; "
    "(-1)e^-z; e^-z * -1; u' = -(e^z)^-1; 1 - u",
    "step_outer_slope": "-1/u^2; -u^-2; -u**(-2); dσ/du = −1/u²; -(1/u)^2; -1/(u*u); -1/u/u; "
    "-u⁻²; (-1)u^-2; -1/(1 + e^-z)^2; -1/(uu)",
    "step_product": "e^-z/(1+e^-z)^2; exp(-z)/(1+exp(-z))**2; e^z/(1+e^z)^2; e⁻ᶻ/(1+e⁻ᶻ)²; "
    "(-1/(1+e^-z)^2)(-e^-z); e^-z(1+e^-z)^-2; 1/(e^z + 2 + e^-z); sech²(z/2)/4; "
    "e^-z/(1 + 2e^-z + e^(-2z)); dσ/dz = np.exp(-z)/(1+np.exp(-z))**2; e^-z/u^2",
    "step_result": "σ(1-σ); s(1-s); sigma*(1-sigma); σ − σ²; (1-s)s; σ(z)(1-σ(z)); s - s**2; "
    "σ' = σ·(1 − σ); sigmoid(z)*(1-sigmoid(z)); 1/4 - (σ - 1/2)^2; σ^2(1/σ - 1); σ(z) - σ^2(z)",
}
RIGHT = {step: spellings.split("; ")[0] for step, spellings in SPELLINGS.items()}


@pytest.fixture(scope="module", autouse=True)
def secret_seed(tmp_path_factory):
    directory = tmp_path_factory.mktemp("reference")
    (directory / "seed.txt").write_text("lab 3")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(reference, "HERE", directory)
        yield


@pytest.fixture(scope="module")
def hidden():
    """The master's hidden cases, by name."""
    groups = (group for (_, is_hidden), group in MASTER.cases.items() if is_hidden)
    return {name: case for group in groups for name, case in group.items()}


@pytest.fixture(scope="module")
def solve():
    """The worked answers to the variant questions, for any id."""
    source = "\n".join(re.findall(r"(?s)```python\n([^`]*# SOLUTION NO PROMPT.*?)```", MASTER.text))
    code = compile(source, "solution", "exec")

    def answers(student_id):
        namespace = {"np": np, "student_id": student_id}
        exec(code, namespace)
        return namespace

    return answers


def catch_failure(check, *args):
    try:
        check(*args)
    except Wrong as wrong:
        return wrong
    return None


def find_passing_steps(answers):
    """The numbers of the steps that earn marks. The live check must agree with the hidden one."""
    live, graded = (
        [n for n, step in enumerate(STEPS, 1) if not catch_failure(verify_step, answers, step, z)]
        for z in (PUBLIC_POINTS, cases.sample_points("derivation"))
    )
    assert live == graded
    return graded


def make_answers(*formulas):
    return dict(zip(STEPS, formulas, strict=True))


@pytest.mark.parametrize("step", STEPS)
def test_each_step_accepts_equivalent_spellings(step):
    for spelling in SPELLINGS[step].split("; "):
        assert find_passing_steps(RIGHT | {step: spelling}) == [1, 2, 3, 4, 5], spelling


@pytest.mark.parametrize("number", [1, 2, 3, 4, 5])
def test_each_step_earns_its_own_marks(number):
    step = STEPS[number - 1]
    assert find_passing_steps(dict.fromkeys(STEPS, ...) | {step: RIGHT[step]}) == [number]


@pytest.mark.parametrize(
    ("formula", "steps"),
    [("σ(1-σ)", [5]), ("σ(z)(1-σ(z))", [5]), ("e^-z/(1+e^-z)^2", [4]), ("0", []), ("e^z", [])],
)
def test_one_formula_in_every_step_earns_only_the_step_that_it_answers(formula, steps):
    assert find_passing_steps(dict.fromkeys(STEPS, formula)) == steps


@pytest.mark.parametrize(
    ("mistake", "answers"),
    [
        (1, make_answers("1 + e^z", "e^z", "-1/u^2", "-e^z/(1+e^z)^2", "-s(1-s)")),
        (1, make_answers("2 + e^-z", "-e^-z", "-1/(2+e^-z)^2", "e^-z/u^2", "s - 2s^2")),
        (1, make_answers("e^-z", "-e^-z", "-1/(1+u)^2", "e^-z/(1+u)^2", "s(1-s)")),
        (2, make_answers("1 + e^-z", "e^-z", "-1/u^2", "-e^-z/(1+e^-z)^2", "s(s-1)")),
        (3, make_answers("1 + e^-z", "-e^-z", "-1/u", "e^-z/(1+e^-z)", "1 - s")),
        (4, make_answers("1 + e^-z", "-e^-z", "-1/u^2", "1/(1+e^-z)^2", "s^2")),
    ],
)
def test_an_error_carried_forward_costs_once(mistake, answers):
    assert find_passing_steps(answers) == [number for number in range(1, 6) if number != mistake]


def test_zeros_do_not_follow_from_a_zero():
    assert find_passing_steps(make_answers("1 + e^-z", "0", "-1/u^2", "0", "0")) == [1, 3]


@pytest.mark.parametrize(
    ("step", "formula", "hint"),
    [
        ("step_inner_slope", "1 + e^-z", "what step 1 asks for"),
        ("step_inner_slope", "-e^z", "right for −z"),
        ("step_outer_slope", "-2/u^2", "constant factor"),
        ("step_product", "e^-z/(1 + e^-z)", "times u"),
        ("step_result", "σ(1 + σ)", "too far from 0"),
        ("step_result", "σ(1 + σ) = σ(1 - σ)", "not equal"),
    ],
)
def test_an_uncatalogued_step_gets_a_true_observation(step, formula, hint):
    failure = catch_failure(verify_step, RIGHT | {step: formula}, step)
    assert not failure.mistake
    assert hint in failure.hint


def test_a_chain_may_use_the_own_inner_function():
    answers = make_answers("1 + e^z", "e^z", "-1/u^2", "-e^z/u^2 = -e^z/(1+e^z)^2", "-s(1-s)")
    assert find_passing_steps(answers) == [2, 3, 4, 5]


def test_the_reference_gives_the_textbook_figures():
    assert expected.find_peak(cases.ACTIVATIONS["sigmoid"]) == (0, 0.25)
    assert expected.find_peak(cases.ACTIVATIONS["tanh"]) == (0, 1)
    run_checks({"ten_slope_bound": 9.5e-7}, expected.check_bound())


def test_a_wrong_peak_does_not_cost_the_bound_as_well(hidden):
    assert not catch_failure(
        hidden["test_bound"], {"sigmoid_peak": 0.5, "ten_slope_bound": 0.5**10}
    )
    assert catch_failure(hidden["test_bound"], {"sigmoid_peak": 0, "ten_slope_bound": 0})


@pytest.mark.parametrize(
    ("case", "answers", "hint"),
    [
        ("test_bound", {"ten_slope_bound": 9.5e-6}, "power of ten"),
        ("test_sigmoid_start", {"sigmoid_saturates_at": 4606}, "index"),
        ("test_sigmoid_peak", {"sigmoid_peak": "1/4", "sigmoid_peak_at": 0.5}, "not an output"),
    ],
)
def test_an_uncatalogued_number_gets_a_true_observation(hidden, case, answers, hint):
    assert hint in catch_failure(hidden[case], answers | {"student_id": IDS[0]}).hint


@pytest.mark.parametrize("activation", cases.ACTIVATIONS)
def test_expected_derivatives_agree_with_autograd(activation):
    for is_extreme in (False, True) if activation in ("sigmoid", "tanh") else (False,):
        call, _ = cases.check_random_inputs(activation, is_extreme)
        inputs = torch.tensor(call.args[0], requires_grad=True)
        deep_network.ACTIVATIONS[activation](inputs).sum().backward()
        np.testing.assert_allclose(call.gives, inputs.grad, atol=1e-9)


@pytest.mark.parametrize(("case", "activation"), [("square", "tanh"), ("narrowing", "ReLU")])
def test_expected_layer_gradients_agree_with_autograd(hidden, case, activation):
    def step_back(G, W, Z, slope):
        change = torch.zeros((len(G), W.shape[1]), dtype=torch.float64, requires_grad=True)
        outputs = deep_network.ACTIVATIONS[activation](torch.tensor(Z) + change @ torch.tensor(W).T)
        return torch.autograd.grad(outputs, change, torch.tensor(G))[0]

    assert not catch_failure(hidden[f"test_{case}_layer"], {"step_back": step_back})


@pytest.mark.parametrize("negative_slope", [0, 0.01])
def test_numpy_training_agrees_with_pytorch(negative_slope):
    X, targets, initial_parameters = dying_relu._make_task()
    parameters = [torch.tensor(values, requires_grad=True) for values in initial_parameters]
    W, b, v, c = parameters
    optimizer = torch.optim.Adam(parameters, lr=0.2, betas=(0.9, 0.99))
    for _ in range(dying_relu.INITIAL_STEP_COUNT):
        optimizer.zero_grad()
        hidden = torch.nn.functional.leaky_relu(torch.tensor(X) @ W.T + b, negative_slope)
        (hidden @ v + c - torch.tensor(targets)).square().mean().backward()
        optimizer.step()
    run = dying_relu.train_network(0.2, negative_slope=negative_slope)
    for actual, parameter in zip(run.parameters, parameters, strict=True):
        np.testing.assert_allclose(actual, parameter.detach(), atol=1e-6)


def test_checks_and_reference_do_not_import_pytorch():
    code = (
        "import sys, reference.lab3_slopes_typed, neuronkit.lab3_slopes.checks.curve, "
        "neuronkit.lab3_slopes.checks.learning_rate; sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], cwd=ROOT / "solutions", check=True)


@pytest.mark.parametrize(
    ("activation", "function", "hint"),
    [
        ("sigmoid", lambda z: (1 - z) * cases.sigmoid(z), "negative for some z"),
        ("ReLU", lambda z: z < 0, "swapped"),
        ("leaky ReLU", lambda z: np.where(z > 1, 1, 0.01), "For z > 0 your result varies"),
        ("leaky ReLU", lambda z: np.where(z > 0, 1, 0.1), "For z < 0"),
        ("SiLU", lambda z: cases.sigmoid(z) - z * cases.sigmoid_slope(z), "right at z = 0"),
        ("SiLU", lambda z: 1 + z * cases.sigmoid_slope(z), "wrong even at z = 0"),
    ],
)
def test_an_uncatalogued_derivative_gets_a_true_observation(activation, function, hint):
    answers = {cases.ANSWER_NAMES[activation]: function}
    assert hint in catch_failure(run_checks, answers, *cases.check_random_inputs(activation)).hint


@pytest.mark.parametrize(
    ("function", "hint"),
    [
        (lambda Z: (Z > 0).any(axis=0), "swapped"),
        (lambda Z: (Z < 1e-6).all(axis=0), "however small"),
        (lambda Z: (Z == 0).all(axis=0), "misses a dead neuron"),
    ],
)
def test_an_uncatalogued_dead_mask_gets_a_true_observation(hidden, function, hint):
    assert hint in catch_failure(hidden["test_borderline_layer"], {"dead_neurons": function}).hint


def test_changing_the_input_costs_only_its_own_case():
    def relu_slope(z):
        z[:] = z > 0
        return z

    answers = {"relu_slope": relu_slope}
    run_checks(answers, *cases.check_random_inputs("ReLU"), *cases.check_kink("ReLU"))
    assert "changed" in catch_failure(cases.verify_inputs_unchanged, answers, "ReLU").hint


def test_a_figure_takes_a_wrapped_number_as_the_checks_do():
    fig = curve_and_slope(IDS[0], ..., np.array([3.0]), [0.5])
    assert fig.axes[1].lines[-1].get_xydata().tolist() == [[0.5, 3.0]]


VARIANT_CASES = [
    "test_derivative",
    "test_peak",
    "test_peak_position",
    "test_sigmoid_start",
    "test_tanh_start",
]


def collect_variant_failures(hidden, answers):
    return [wrong for case in VARIANT_CASES if (wrong := catch_failure(hidden[case], answers))]


def test_every_variant_is_solvable_and_the_textbook_solves_none(hidden, solve):
    textbook = {"curve_slope": "σ(z)(1 - σ(z))", "curve_peak": 0.25, "curve_peak_at": 0}
    assert len(set(map(curve_for, IDS))) > 0.95 * len(IDS)
    for student_id in IDS:
        assert not collect_variant_failures(hidden, solve(student_id))
        copied = textbook | {"student_id": student_id}
        assert all(catch_failure(hidden[case], copied) for case in VARIANT_CASES[:3])


def test_a_friends_answers_lose_nearly_all_variant_marks(hidden, solve):
    lost = [
        len(collect_variant_failures(hidden, solve(friend) | {"student_id": own}))
        / len(VARIANT_CASES)
        for friend, own in zip(IDS[:150], IDS[150:], strict=True)
    ]

    assert np.mean(lost) > 0.97


def test_variant_mistakes_get_their_own_hint_under_any_id(hidden, solve):
    catalogue = runpy.run_path(str(ROOT / "solutions/mistakes/lab3_slopes.py"))
    mistakes = [
        entry
        for entry in catalogue.values()
        if getattr(entry, "question", "") in ("own_curve", "saturation") and not entry.right
    ]
    assert mistakes
    for student_id in IDS[:40]:
        for mistake in mistakes:
            answers = solve(student_id)
            exec(mistake.code, answers)
            assert {wrong.mistake for wrong in collect_variant_failures(hidden, answers)} == {
                mistake.name
            }


def compute_input_norms(**options):
    return {
        name: deep_network.compute_relative_norms(
            deep_network.run_backward_pass(name, **options).gradients
        )[0]
        for name in deep_network.RECOMMENDED_VARIANCE
    }


def test_with_recommended_initialization_only_the_sigmoid_gradient_vanishes():
    norms = compute_input_norms()
    assert norms.pop(MASTER.run_solution()["faintest_network"]) < 0.25**10
    assert min(norms.values()) > 0.1
    assert norms["ReLU"] > norms["tanh"]


def test_default_initialization_shrinks_the_relu_gradient_with_the_same_neurons_inactive():
    recommended, default = (
        deep_network.run_backward_pass("ReLU"),
        deep_network.run_backward_pass("ReLU", torch_default=True),
    )
    assert np.array_equal(np.sign(recommended.pre_activations), np.sign(default.pre_activations))
    assert compute_input_norms(torch_default=True)["ReLU"] < compute_input_norms()["ReLU"] / 1000


def test_at_every_accepted_rate_on_the_slider_only_leaky_relu_revives_neurons(hidden):
    check = hidden["test_dead_count_graded"]
    rates = [n / 100 for n in range(1, 41)]
    rates = [rate for rate in rates if not catch_failure(check, {"deadly_rate": rate})]
    assert len(rates) >= 4
    for rate in rates:
        revived = [
            name
            for name, run in dying_relu.run_recovery_attempts(rate).items()
            if min(run.dead_counts) < run.dead_counts[0]
        ]
        assert revived == [MASTER.run_solution()["working_rescue"]]
