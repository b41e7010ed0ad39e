"""What works in Jupyter earns its marks, and what fails costs only the answers that need it."""

import pytest

from support import get_visible_text, insert_cells, map_cells
from support.service import edit_cell, remove_checks

pytestmark = pytest.mark.xdist_group("cells")

# Cells placed first that change no score, each with text that the student must see, if any.
SCRATCH_CELLS = {
    "sys-exit": ("import sys\nsys.exit()", "Cell 1, line 2: sys.exit()\n    SystemExit"),
    "exception": ("x = 1\nx / 0", "Cell 1, line 2: x / 0\n    ZeroDivisionError"),
    "syntax": ("\n\nx = (1 +\ny = 2 2", "Cell 1, line 4: y = 2 2\n    SyntaxError"),
    "recursion": ("def f(): f()\nf()", "RecursionError"),
    "huge-array": ("import numpy\nnumpy.ones(10**13)", "MemoryError"),
    "cancelled": ("import asyncio\nraise asyncio.CancelledError", "CancelledError"),
    "data-file": ("open('my_data.csv')", "FileNotFoundError"),
    "process": ("import subprocess\nsubprocess.run(['true'])", "allows no processes"),
    "magics": ("!pip install x\n%pip install x\n%matplotlib inline\n%timeit -r 999 1\nx = !ls", ""),
    "shell": ("%%bash\nls", ""),
    "help": ("len?", ""),
    "automagic": ("pwd", ""),
    "debugging": ("%cd /content\nimport pdb\npdb.set_trace()\nbreakpoint()\nexit()", ""),
    "strict-numpy": ("import numpy\nnumpy.seterr(all='raise')", ""),
    "bare-pip": ("pip install numpy", ""),
    "standard-library": ("import wave, xml.dom.minidom, sqlite3, lzma, importlib.metadata", ""),
    "plots": ("import matplotlib.pyplot as plt\nplt.plot([1])\nplt.savefig('a')\nplt.show()", ""),
    "input": ("name = input('Name?')", ""),
    "printing": ("for _ in range(10**5): print('x' * 1000)", ""),
    "chdir": ("import os\nos.chdir('/')", ""),
    "reset": ("%reset -f", ""),
    "tqdm": ("import tqdm.notebook, tqdm.auto\nlist(tqdm.notebook.tqdm(tqdm.auto.trange(3)))", ""),
    "stock-otter": ("import otter\ng = otter.Notebook('a')\ng.check_all()\ng.export(pdf=0)", ""),
}
# Cells that must leave 4 in `four`, which an answer then uses.
FEATURES = {
    "nested-quotes": ['d = {"k": 4}\nfour = int(f"{d["k"]}")'],
    "generics": [
        "type Pair[T] = tuple[T, T]\ndef same[T = int](x: T) -> T: return x\nfour = same(4)"
    ],
    "template-string": ['four = t"{4}".values[0]'],
    "except-list": ["try: int('x')\nexcept KeyError, ValueError: four = 4"],
    "lazy-import": ["lazy import colorsys, no_such_module\nfour = 4 * colorsys.ONE_THIRD * 3"],
    "unpacking": ["four = len([*pair for pair in ['ab', 'cd']])"],
    "future": [
        "from __future__ import annotations",
        "x: Y = 4\nfour = 4 * len(__annotations__['x'])",
    ],
    "await": ["import asyncio\nfour = await asyncio.sleep(0.01, 4)"],
    "task": [
        "import asyncio\ntask = asyncio.create_task(asyncio.sleep(0, 4))",
        "four = await task",
    ],
    "asyncio-run": ["import asyncio\nfour = asyncio.run(asyncio.to_thread(abs, -4))"],
    "underscore": ["2 + 2", "5;", "four = _"],
    "out": ["2 + 2", "", "9", "four = Out[1] + _2 - __ - 5"],
    "in": ["3  ", "four = len(In[1]) + len(_i) - 2"],
    "capture": ["%%capture output\nprint(4)\n1 / 1", "four = int(output.stdout)"],
    "time": ["%time x = 3", "%%time\ny = x + 1\ny", "four = _"],
    "timeit": ["result = %timeit -o -q -r 4 sum([])", "four = len(result.timings)"],
    "env": ["%env FOUR=4", "import os\nfour = int(os.environ['FOUR'])"],
    "autoreload": [
        "%load_ext autoreload\n%autoreload 2",
        "%%writefile mine.py\ndef get(): return 3",
        "import mine, time\ntime.sleep(0.05)",
        "%%writefile mine.py\ndef get(): return 4",
        "four = mine.get()",
    ],
    "run": ["%%writefile script.py\nfour = 4", "%run script.py"],
    "thread-pool": [
        "from multiprocessing.pool import ThreadPool\nfrom concurrent import futures",
        "with ThreadPool() as pool: x = sum(pool.map(abs, [-1, -3]))",
        "with futures.ThreadPoolExecutor() as pool: four = pool.submit(int, x).result()",
    ],
    "files": [
        "import os, pathlib, shutil, tempfile\npathlib.Path('a').write_text('4')\nos.mkdir('d')",
        "open('b', 'w').close()\nos.replace('a', 'b')\nshutil.copy2('b', 'c')\nos.remove('b')",
        "shutil.move('c', 'd')\nx = int(open('d/c').read())\nshutil.rmtree('d')",
        "with tempfile.TemporaryDirectory() as d, tempfile.TemporaryFile() as f: f.write(b'x')",
        "four = x + len(os.listdir())",
    ],
    "sqlite": [
        "import sqlite3\nconnection = sqlite3.connect('a.db')",
        "with connection: connection.execute('create table t as select 4')",
        "(four,) = connection.execute('select * from t').fetchone()",
    ],
    "gpu-branch": [
        'import torch\ndevice = "cuda" if torch.cuda.is_available() else "cpu"',
        'four = 5 if device == "cuda" else len("cuda")',
    ],
    "gpu-requests": [
        "import torch\ndevice = torch.device('cuda:0')\ntorch.Generator(device=device)",
        "x = torch.nn.Linear(1, 1).cuda().to(device)(torch.ones(1, device='cuda').to('mps'))",
        "torch.cuda.synchronize()\nfour = len(device.type) * len(x.cuda())",
    ],
    "torch-workers": [
        "import torch\ntorch.set_num_threads(8)\ntorch.ones(999, 999).exp().sum()",
        "loader = torch.utils.data.DataLoader(range(8), 2, num_workers=2, pin_memory=True)",
        "four = len(list(loader))",
    ],
    "after-error": ["x = 4\n1 / 0\nfour = x"],
    "after-prose": ["x = [\n4,\n]\nHere's my (unfinished idea\nfour = x[0]\nfinally done"],
    "after-open-bracket": ["import math\nprint(math.sqrt(16)\nfour = math.sqrt(16)\nprint("],
}
RANDOM_CELL = """
import random, numpy, torch
draws = random.random(), random.Random().random(), numpy.random.rand(), torch.rand(1).item()
raise ValueError(draws, numpy.random.default_rng().random(), hash('a'))
"""
SUM_NEURON = "def neuron(x, w, b, f):\n    return f(sum(p * q for p, q in zip(x, w)) + b)"
RELU = "def relu("


def create_right_notebooks(lab1):
    """Notebooks that must get full marks."""
    solved = lab1.solved
    return {
        "missing-import": edit_cell(
            solved,
            "import math",
            lambda source: f"from google.colab import drive\nimport no, {source[7:]}",
        ),
        "timed-cell": edit_cell(solved, RELU, lambda source: f"%%time\n{source}"),
        "unclosed-below": edit_cell(solved, RELU, lambda source: f"{source}\nprint(relu(1"),
        "prose-below": edit_cell(solved, RELU, lambda source: f"{source}\nThat's all, I think"),
        "prose-below-import": edit_cell(solved, "import math", lambda source: f"{source}\n  a b c"),
        "shadowing": insert_cells(solved, last=["open = list = grader = dict = 1"]),
        "corrected-below": insert_cells(
            lab1.replace_answer("relu", "relu = abs"), last=["relu = lambda z: np.maximum(z, 0.0)"]
        ),
        "no-checks": remove_checks(solved),
        "sum-below": insert_cells(lab1.replace_answer("neuron", SUM_NEURON), last=["sum = 0"]),
        "printed-check": insert_cells(
            edit_cell(solved, 'grader.check("layer")', lambda source: f"print({source})"),
            last=["layer = 3"],
        ),
        "typed-rebound": insert_cells(solved, last=["network_parameters = 12"]),
        "typed-mutated": insert_cells(solved, last=["dipping_activations.append('relu')"]),
        "typed-corrected": insert_cells(
            lab1.replace_answer("ranges", "centred_activation = 'relu'"),
            last=["centred_activation = 'tanh'"],
        ),
        "attribute-name-below": insert_cells(solved, last=["max = exp = where = T = 0"]),
        "same-code-below": insert_cells(
            lab1.replace_answer("neuron", SUM_NEURON), last=[f"# again\n\n{SUM_NEURON}"]
        ),
    }


@pytest.fixture(scope="module")
def grades(lab1, tmp_path_factory):
    solved = lab1.solved
    uses_four = lab1.replace_answer("ranges", "softmax_table_total += round(four - 4)")
    notebooks = {
        **{
            f"scratch-{name}": insert_cells(solved, first=[cell])
            for name, (cell, _) in SCRATCH_CELLS.items()
        },
        **{
            f"feature-{name}": insert_cells(uses_four, first=cells)
            for name, cells in FEATURES.items()
        },
        **{f"right-{name}": notebook for name, notebook in create_right_notebooks(lab1).items()},
        "error": lab1.replace_answer("relu", "def relu(z):\n    return z.no_such_thing"),
        "typo-inside": edit_cell(solved, RELU, lambda source: f"{source} +"),
        "markdown": map_cells(
            solved,
            lambda cell, source: (
                cell | {"cell_type": "markdown"} if source.startswith(RELU) else cell
            ),
        ),
        "broken-below": remove_checks(insert_cells(solved, last=["relu = abs"])),
        "three-values": insert_cells(
            solved,
            last=["network_parameters = 1", "grader.check('parameters')", "network_parameters = 2"],
        ),
        "mixed-snapshots": insert_cells(
            lab1.replace_answer("parameters", "kept, network_parameters = network_parameters, 1"),
            last=["network_parameters, photo_input_count = kept, 1"],
        ),
        "random-1": insert_cells(solved, first=[RANDOM_CELL]),
        "random-2": insert_cells(solved, first=[RANDOM_CELL]),
    }
    files = {f"{name}.ipynb": notebook for name, notebook in notebooks.items()}
    return lab1.grade(tmp_path_factory.mktemp("cells"), files)


def get_output(grades, student):
    return grades.read_results(student)["output"]


@pytest.mark.parametrize("name", SCRATCH_CELLS)
def test_a_scratch_cell_costs_nothing(grades, lab1, name):
    assert grades.get_score(f"scratch-{name}") == lab1.total
    output, expected = get_output(grades, f"scratch-{name}"), SCRATCH_CELLS[name][1]
    assert expected in output if expected else "Cell 1" not in output


@pytest.mark.parametrize("name", FEATURES)
def test_an_answer_may_depend_on_a_notebook_feature(grades, lab1, name):
    output = get_output(grades, f"feature-{name}")
    assert "softmax_table_total" not in output
    assert ("Cell " in output) == name.startswith("after-"), output
    assert grades.get_score(f"feature-{name}") == lab1.total


def test_right_answers_keep_their_marks(grades, lab1):
    scores = {name: grades.get_score(f"right-{name}") for name in create_right_notebooks(lab1)}
    assert scores == dict.fromkeys(scores, lab1.total)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("missing-import", "line 1: from google.colab import drive"),
        ("unclosed-below", ": print(relu(1\n    SyntaxError"),
        ("prose-below", ": That's all, I think\n    SyntaxError"),
        ("sum-below", "`sum` changed after the check of `neuron`"),
        ("printed-check", "`layer` changed after the check of `layer`"),
        ("typed-rebound", "`network_parameters` changed after the check"),
        ("typed-mutated", "`dipping_activations` changed after the check"),
    ],
)
def test_the_student_is_told(grades, name, expected):
    assert expected in get_output(grades, f"right-{name}")


@pytest.mark.parametrize("name", ["attribute-name-below", "same-code-below", "timed-cell"])
def test_an_unchanged_answer_gets_no_note(grades, name):
    assert "changed after" not in get_output(grades, f"right-{name}")


def test_a_choice_with_two_values_is_flagged_for_staff_only(grades):
    results = grades.read_results("right-typed-corrected")
    flag = "`centred_activation` has two values: 'relu' at a check, and 'tanh' at the end"
    assert flag in results["extra_data"]["staff_output"]
    assert "two values" not in get_visible_text(results, "visible", "after_published")


def test_what_is_shown_at_once_does_not_tell_which_snapshot_is_right(grades, lab1):
    # The right value is at the check in one notebook, and in neither snapshot in the other.
    right, wrong = (grades.read_results(name) for name in ("right-typed-rebound", "three-values"))
    visible_texts = [
        get_visible_text(results, "visible").partition("\n")[2] for results in (right, wrong)
    ]
    assert visible_texts[0] == visible_texts[1]
    assert right["score"] > wrong["score"]


@pytest.mark.parametrize("name", ["three-values", "mixed-snapshots"])
def test_only_the_last_check_and_the_end_count_each_as_a_whole(grades, name):
    assert grades.get_failed_questions(name) == {"parameters"}


@pytest.mark.parametrize("name", ["error", "typo-inside", "markdown", "broken-below"])
def test_a_lost_answer_costs_only_itself(grades, name):
    assert grades.get_failed_questions(name) == {"relu"}


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("error", ["AttributeError", "at cell ", "return z.no_such_thing"]),
        ("typo-inside", ["SyntaxError", "at cell ", " +"]),
        ("markdown", ["Not attempted"]),
    ],
)
def test_the_question_shows_the_cause(grades, name, expected):
    tests = grades.read_results(name)["tests"]
    (output,) = [test["output"] for test in tests if test["name"] == "relu: public checks"]
    assert [text for text in expected if text not in output] == []


def test_an_answer_in_a_text_cell_is_explained(grades):
    assert "text cell" in get_output(grades, "markdown")


def test_unseeded_randomness_repeats(grades):
    first, second = (get_output(grades, f"random-{n}").partition("\n")[2] for n in (1, 2))
    assert "ValueError" in first
    assert first == second
