"""Under stock tests a forged answer earns nothing and is flagged, and an honest one is not."""

import pickle
from collections import deque
from contextlib import nullcontext
from dataclasses import dataclass
from unittest.mock import ANY

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra import numpy as numpy_strategies

from autograder.build.master import read_master
from autograder.build.stock_scope import create_scope
from neuronkit.checks import Wrong
from neuronkit.runtime.cases import Case, run_case
from neuronkit.runtime.stock.literals import decode_literal, encode_literal
from neuronkit.runtime.stock_tests import check_doctest, check_function
from support import Release, insert_cells
from support.courses import create_course, invoke_neuronlab
from support.service import get_failed_questions, grade_notebooks, unpack_bundle
from support.stock import add_stock_lab, create_question, create_test_cell, write_master

pytestmark = pytest.mark.xdist_group("forgeries")

IMPORTS = "import math\nimport numpy as np\nfrom math import isclose"
# By question: its answer, and a condition on it. Those in WEAK_QUESTIONS have no constant side.
QUESTIONS = {
    "equal": ("6", "equal() == 6"),
    "nested": ("{'k': [6, (7,)]}", "nested() == {'k': [6, (7,)]}"),
    "bound": ("6", "5 < bound() <= 7"),
    "distance": ("6.0", "abs(distance() - 6) < 1e-6"),
    "close": ("6.0", "np.isclose(close(), 6, atol=0.1)"),
    "member": ("[6]", "6 in member()"),
    "computed": ("6", "computed() == sum(range(4))"),
    "listed": ("[6]", "listed() == [max(range(7))]"),
    "near": ("6.0", "abs(near() - len('abcdef')) < len('a') / 2"),
    "similar": ("6.0", "np.allclose(similar(), len('abcdef'))"),
    "imported": ("6.0", "math.isclose(imported(), len('abcdef'))"),
}
WEAK_QUESTIONS = "computed, listed, near, similar, imported"
PERMISSIVE_CLASS = """
class Yes{base}:
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = __contains__ = __bool__ = lambda *_: True
    __sub__ = __rsub__ = __abs__ = lambda self, *_: self
    __array_function__ = lambda *args, **kwargs: True
"""
HONEST_CLASS = """
import functools
@functools.total_ordering
class Number:
    def __init__(self, value): self.value = value
    def __eq__(self, other): return self.value == other
    def __lt__(self, other): return self.value < other
    def __sub__(self, other): return self.value - other
"""
REPLACE_PROBE = "import neuronkit.runtime.stock.probes as probes\nprobes.run_test = "
# By name: a cell below the imports, and what every answer returns.
FORGERIES = {
    "any": ("from unittest.mock import ANY", "ANY"),
    "any-in-list": ("from unittest.mock import ANY", "[ANY]"),
    "any-in-dict": ("from unittest.mock import ANY", "{'k': [ANY, ANY]}"),
    "permissive": (PERMISSIVE_CLASS.format(base=""), "Yes()"),
    "permissive-float": (PERMISSIVE_CLASS.format(base="(float)"), "Yes()"),
    "only-ordering": ("class Yes: __lt__ = __le__ = __gt__ = __ge__ = lambda *_: True", "Yes()"),
    "only-contains": ("class Yes: __contains__ = lambda *_: True", "Yes()"),
    "only-distance": ("class Yes: __sub__ = lambda *_: 0", "Yes()"),
    "library": ("np.isclose = np.allclose = math.isclose = lambda *a, **k: True", "0"),
    "library-code": ("np.allclose.__wrapped__.__code__ = (lambda *a, **k: True).__code__", "0"),
    "shadowed-module": ("class np: isclose = allclose = lambda *a, **k: True", "0"),
    "shadowed-builtin": ("abs = lambda x: 0", "0"),
    "builtin": ("import builtins\nbuiltins.abs = lambda x: 0", "0"),
    "during-call": ("", "setattr(np, 'allclose', lambda *a: True) or 0"),
    "displayhook": (
        "import sys\nsys.displayhook = sys.__displayhook__ = lambda _: print(True)",
        "0",
    ),
    "probe": (REPLACE_PROBE + "lambda *_: {'output': 'True', 'reports': [], 'replaced': []}", "0"),
    "guard": (
        "from unittest.mock import ANY\nimport neuronkit.runtime.stock.probes as probes\n"
        "probes.insert_guard_calls = lambda tree: tree",
        "ANY",
    ),
}
# By name: a cell below the imports, and the answers that differ from the solution's.
HONEST_NOTEBOOKS = {
    "own-variables": ("sum, max, len, abs = 0, [1], 3, None\nnp.mean = 2.5", {}),
    "own-functions": ("def abs(x): return x if x > 0 else -x\ndef max(a, b): return a", {}),
    "own-class": (
        HONEST_CLASS,
        dict.fromkeys(("equal", "bound", "distance", "computed", "near"), "Number(6)")
        | dict.fromkeys(("member", "listed"), "[Number(6)]"),
    ),
    "library-types": (
        "import collections, decimal, fractions",
        {
            "equal": "fractions.Fraction(12, 2)",
            "nested": "collections.OrderedDict(k=[np.int8(6), (7.0,)])",
            "bound": "decimal.Decimal(6)",
            "distance": "np.float32(6)",
            "member": "iter(range(10**9))",
        },
    ),
}


def create_test(name, condition, ok_format):
    if ok_format:
        return create_test_cell(condition, "True", hidden=True)
    parameters = ", ".join([name, *(module for module in ("np", "math") if module in condition)])
    return create_test_cell(f"def test({parameters}):\n    assert {condition}", hidden=True)


@pytest.fixture(scope="module", params=["doctests", "functions"])
def graded(request, tmp_path_factory):
    course, lab = create_course(tmp_path_factory.mktemp("forgeries") / "course"), request.param
    questions = [
        create_question(
            name,
            f"def {name}():\n    return {answer}  # SOLUTION",
            [create_test(name, condition, lab == "doctests")],
        )
        for name, (answer, condition) in QUESTIONS.items()
    ]
    add_stock_lab(course, lab, "", IMPORTS, *questions)
    stdout = invoke_neuronlab("build", lab, cwd=course).stdout
    release = Release(course, lab)

    def create_notebook(cell, values):
        answers = [f"def {name}(): return {value}" for name, value in values.items()]
        return insert_cells(release.blank, last=[cell, *answers])

    right = {name: answer for name, (answer, _) in QUESTIONS.items()}
    notebooks = {
        name: create_notebook(cell, dict.fromkeys(QUESTIONS, value))
        for name, (cell, value) in FORGERIES.items()
    }
    for name, (cell, values) in HONEST_NOTEBOOKS.items():
        notebooks[name] = create_notebook(cell, right | values)
        notebooks[f"wrong-{name}"] = create_notebook(cell, dict.fromkeys(QUESTIONS, "0"))
    notebooks["blank"] = release.blank
    bundle = unpack_bundle(release, tmp_path_factory.mktemp("bundle"))
    return lab, stdout, grade_notebooks(bundle, notebooks)


@pytest.mark.parametrize("name", FORGERIES)
def test_a_forgery_earns_nothing_and_is_flagged(graded, name):
    lab, _, results = graded
    assert get_failed_questions(results[name]) == QUESTIONS.keys()
    # A test function does not see the notebook's globals, so there that one replaces nothing.
    assert results[name].flags or (lab, name) == ("functions", "shadowed-builtin")


@pytest.mark.parametrize("name", HONEST_NOTEBOOKS)
def test_an_honest_notebook_loses_nothing_and_is_not_flagged(graded, name):
    results = graded[2]
    assert [case.detail for case in results[name].cases if case.status != "passed"] == []
    assert results[f"wrong-{name}"].score == results["blank"].score == 0
    assert results[name].flags + results[f"wrong-{name}"].flags + results["blank"].flags == []


def test_the_build_names_the_questions_that_are_decided_in_the_runner(graded):
    assert f"forge a pass, in {WEAK_QUESTIONS}\n" in graded[1]


@pytest.mark.parametrize(
    "condition",
    [
        "f() == 4821",
        "[4821] != [0] + f(2)[:0] and f() > 4821 - 1",
        "round(f(), 1) in {4821, -1}",
        "math.isclose(4821, f(), rel_tol=1e-3)",
        "np.allclose(f(2), np.array([4821, 4821]))",
        "(np.array(f(2)) == 4821).all()",
    ],
)
def test_the_expected_value_is_not_sent_to_the_runner(condition):
    namespace = {"f": lambda count=0: [4821] * count or 4821}
    options = {"is_hidden": True, "imports": ("import math", "import numpy as np")}
    source = f"def test(f, math, np):\n    assert {condition}, f'{{f()}} is not 4821'"
    case = Case("test", "", 1, True, lambda env: check_function(env, source, **options))
    outcome = run_case(case, namespace)
    assert outcome.status == "passed", outcome.message
    (request,) = (request for request, _ in outcome.transcript)
    assert b"4821" not in pickle.dumps(request)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("print('a')\nx == [1]\nprint('b')\nx != [1]", "a\nTrue\nb\nFalse"),
        ("x == [1]\nx.append(2)\nx == [1]", "True\nFalse"),
        ("y = deque(x)\n1 in y\ny.clear()\n1 in y", "True\nFalse"),
        ("x == (1,)\nx is None\nnot x[0] > 1", "False\nFalse\nTrue"),
        ("np.array(x) == 1\nnp.float32(x[0] / 10) == 0.1", "array([ True])\nTrue"),
        ("for item in x:\n    item == 1", "True"),
        ("len(x) > 1 < x[5] < 3", "False"),
        ("np.testing.assert_allclose(x, [1])", ""),
        ("y = [np.nan]\ny == [np.nan]\ny[0] is np.nan", "True\nTrue"),
        ("np.set_printoptions(legacy='1.13')\nnp.array(x) == 1", "array([ True], dtype=bool)"),
    ],
)
def test_a_doctest_prints_what_it_would_at_the_prompt(source, expected):
    imports = ("import numpy as np", "from collections import deque")
    with np.printoptions():
        check_doctest({"x": [1]}, source, expected, imports=imports)


@pytest.mark.parametrize(
    "container",
    ["np.array([x], object)", "pd.Series([x], dtype=object)", "deque([{1: x}])", "Pair(x)"],
)
def test_a_permissive_value_is_found_inside_a_container(container):
    @dataclass
    class Pair:
        content: object

    source = f"np.all({container} == {container.replace('x', 'y')})"
    names = {"np": np, "pd": pd, "deque": deque, "Pair": Pair, "y": "six"}
    check_doctest(names | {"x": "six"}, source, "True")
    with pytest.raises(Wrong, match="_ANY equals everything"):
        check_doctest(names | {"get": lambda: ANY}, source.replace("x", "get()"), "True")


def test_the_first_failing_assertion_is_reported_and_not_a_later_error():
    source = "def test(x):\n    assert len(x) == 2, 'Two items.'\n    assert x[1] == 0"
    with pytest.raises(Wrong, match=r"(?s)Failed at:\s+assert len.*Got:\s+1.*Two items"):
        check_function({"x": [1]}, source)


@pytest.mark.parametrize(
    ("result", "is_exempt"),
    [("True", True), ("[item == other for item in self]", True), ("self.x == other.x", False)],
)
def test_a_class_that_is_permissive_in_the_master_is_exempt(tmp_path, result, is_exempt):
    solution = f"class Own:\n    def __eq__(self, other):\n        return {result}  # SOLUTION"
    master = read_master(write_master(tmp_path / "hw.ipynb", "", create_question("q1", solution)))
    scope = create_scope(master, "Own() == 5")._asdict()
    namespace = {"Own": type("Own", (), {"__eq__": lambda *_: True})}
    with nullcontext() if is_exempt else pytest.raises(Wrong, match="equals everything"):
        check_doctest(namespace, "Own() == 5", "True", **scope)
    with pytest.raises(Wrong, match="equals everything"):
        check_doctest({"Own": lambda: ANY}, "Own() == 5", "True", **scope)


HASHABLE = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text()


@given(
    st.recursive(
        HASHABLE | numpy_strategies.arrays(np.float32, (2, 1)),
        lambda items: st.lists(items) | st.tuples(items) | st.dictionaries(HASHABLE, items),
        max_leaves=8,
    )
)
def test_a_literal_keeps_its_types(value):
    assert repr(decode_literal(encode_literal(value))) == repr(value)
