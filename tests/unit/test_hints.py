"""The three layers of hints, and the by-hand rule, on test cases that run in this process."""

import numpy as np
import pytest

from neuronkit.checks import by_hand, describe_difference, expect, stub
from neuronkit.runtime.cases import Case, run_case
from neuronkit.runtime.hints import add_hints

Z = np.array([-2.0, -0.5, 0.25, 1.5])
TABLE = np.array([[1.5, 2.25, -3.0], [0.5, -1.0, 4.0]])


def create_case(name, answer, z, function=np.tanh, hidden=False, banned=None, **options):
    def run_test(env):
        expect(env, answer, z, gives=function(z), **options)
        if banned:
            by_hand(env, answer, banned=banned, helpers=["sigmoid"])

    return Case(name, name, 1, hidden, run_test)


def run_cases(code, cases, recorded=None):
    namespace = {"__name__": "__main__"}
    exec(compile(f"import functools, math, numpy as np\n{code}", "<cell 1>", "exec"), namespace)
    outcomes = [run_case(case, namespace) for case in cases]
    return add_hints(outcomes, recorded or {}, {"known": "The catalogued hint."})


@pytest.mark.parametrize(
    ("actual", "expected", "phrase"),
    [
        (-TABLE, TABLE, "opposite sign"),
        (TABLE.T, TABLE, "transposed"),
        (TABLE / 2, TABLE, "too small by a factor of exactly 2"),
        (TABLE * 1.7, TABLE, "same factor"),
        (TABLE + 0.3, TABLE, "same amount"),
        (np.trunc(TABLE), TABLE, "fractional part"),
        (TABLE, TABLE.mean(), "a mean of your result"),
        (TABLE.sum(), TABLE.mean(), "one of the input's sizes"),
        (TABLE[None], TABLE, "extra axis"),
        (TABLE[::-1], TABLE, "another order"),
        (
            np.where(TABLE < 0, 7, np.tanh(TABLE)),
            np.tanh(TABLE),
            "only where the input is negative",
        ),
        (np.where(TABLE < 0, np.nan, TABLE), TABLE, "`nan`"),
        ("0.3", 0.3, "not made of numbers"),
        (0.6863, 0.3137, "1 minus"),
        (8, 64, "too low"),  # a square root only by coincidence
        (TABLE < 0, TABLE > 0, "are swapped in every entry"),
        (0.77, 0.3, "too high"),  # any two numbers differ by some factor and some offset
    ],
)
def test_a_relation_is_named_without_quoting_a_value(actual, expected, phrase):
    hint = describe_difference(actual, expected, [TABLE])
    assert phrase in hint
    assert "." not in hint.replace(". ", "").rstrip(".")


@pytest.mark.parametrize("actual", [TABLE, None])
def test_a_right_or_missing_result_has_no_relation(actual):
    assert describe_difference(actual, TABLE) == ""


@pytest.mark.parametrize(
    ("body", "phrase"),
    [
        ("return math.tanh(z)", "takes a single number"),
        ("return z if z > 0 else 0", "one `True` or `False`"),
        ("return z + np.ones(3)", "incompatible shapes"),
        ("return 1 / 0", "divided by zero"),
        ("return z ^ 2", "A power is `**`"),
        ("print(z)", "returned `None`"),
        ("return np.arange(4)", "never uses its first parameter"),
        ("result = np.tanh(z); z *= 2; return result", "changed an array"),
    ],
)
def test_a_common_failure_is_explained(body, phrase):
    (outcome,) = run_cases(f"def f(z):\n    {body}", [create_case("a", "f", Z, unchanged=True)])
    assert phrase in outcome.hint


@pytest.mark.parametrize("change", ["z[0] = z[0] + 1", "z.pop()"])
def test_changing_a_list_of_arrays_counts_as_changing_the_input(change):
    code = f"def f(z):\n    result = np.tanh(z)\n    {change}\n    return result"
    (outcome,) = run_cases(code, [create_case("a", "f", [Z, -Z], unchanged=True)])
    assert "changed an argument" in outcome.message


def test_a_hidden_case_hint_holds_no_text_from_the_notebook():
    code = "def f(z):\n    raise IndexError('SECRET', z)"
    (outcome,) = run_cases(code, [create_case("a", "f", Z, hidden=True)])
    assert outcome.hint.startswith("An index is out of range")
    assert "SECRET" not in outcome.hint


def test_the_input_that_sets_a_failing_case_apart_is_named():
    cases = [create_case("array", "f", Z), create_case("number", "f", -1.0)]
    passed, failed = run_cases("def f(z):\n    return [math.tanh(x) for x in z]", cases)
    assert (passed.hint, failed.status) == ("", "error")
    assert "a plain number as the input" in failed.hint


def test_a_catalogued_mistake_is_named_only_when_it_agrees_in_every_case():
    cases = [create_case("vector", "f", Z), create_case("table", "f", TABLE)]
    recorded = {o.case.name: {"known": o.outputs} for o in run_cases("f = np.sin", cases)}
    assert [o.mistake for o in run_cases("f = np.sin", cases, recorded)] == ["known", "known"]
    for other in ("np.tanh", "np.cos"):  # passes the second case, or fails it differently
        code = f"def f(z):\n    return np.sin(z) if z.ndim == 1 else {other}(z)"
        assert [o.mistake for o in run_cases(code, cases, recorded)] == ["", ""]


def test_a_failing_earlier_answer_is_named_in_place_of_a_symptom():
    cases = [create_case("first", "f", Z), create_case("second", "g", Z)]
    _, second = run_cases("f = np.sin\ndef g(z):\n    return f(z)", cases)
    assert second.hint == "This calls your `f`, whose own check fails. Fix that first."


@pytest.mark.parametrize(
    "code",
    [
        "def f(z): return np.tanh(z)",
        "f = np.tanh",
        "alias = np.tanh\ndef f(z): return alias(z)",
        "def f(z, g=np.tanh): return g(z)",
        "table = {'t': np.tanh}\ndef f(z): return table['t'](z)",
        "def f(z): return getattr(np, 'ta' + 'nh')(z)",
        "def f(z):\n    module = np\n    return module.tanh(z)",
        "def f(z): return eval('np.tanh(z)')",
        "def f(z): return list(map(math.tanh, z))",
        "f = np.vectorize(math.tanh)",
        "g = functools.partial(np.tanh)\ndef f(z): return g(z)",
        "def make(g): return lambda z: g(z)\nf = make(np.tanh)",
        "class A:\n    def __call__(self, z): return np.tanh(z)\nf = A()",
        "def f(z):\n    from numpy import tanh\n    return tanh(z)",
    ],
)
def test_a_banned_call_is_found_however_it_is_reached(code):
    (outcome,) = run_cases(code, [create_case("a", "f", Z, banned=["numpy.tanh", "math.tanh"])])
    assert "is to be written by hand" in outcome.message


@pytest.mark.parametrize(
    "code",
    [
        "def f(z): return np.sinh(z) / np.cosh(z)",
        "def f(z, check=False):\n    return np.tanh(z) if check else np.sinh(z) / np.cosh(z)",
        "def f(z): return getattr(np, 'sinh')(z) / np.cosh(z)",
        "def sigmoid(z): return (np.tanh(z / 2) + 1) / 2\nf = lambda z, e=eval: 2 * "
        "sigmoid(2 * z) - 1",
    ],
)
def test_a_banned_name_that_the_answer_does_not_call_is_allowed(code):
    (outcome,) = run_cases(code, [create_case("a", "f", Z, banned=["numpy.tanh"])])
    assert outcome.status == "passed"


def test_a_stub_replaces_an_earlier_answer_during_one_case_only():
    @stub
    def sigmoid(z):
        return (np.tanh(z / 2) + 1) / 2

    code = "sigmoid = abs\ndef f(z): return getattr(np, 'add')(2 * sigmoid(2 * z), -1)"
    swapped = create_case("a", "f", Z, banned=["numpy.tanh"], swap={"sigmoid": sigmoid})
    outcomes = run_cases(code, [swapped, create_case("b", "f", Z)])
    assert [outcome.status for outcome in outcomes] == ["passed", "failed"]
