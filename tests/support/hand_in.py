"""Two small labs with what the hand-in cell must explain. `shapes` is a stock otter master."""

from nbformat.v4 import new_code_cell, new_markdown_cell

from support import write_files
from support.stock import add_stock_lab, create_question, create_test_cell

HAND_IN_LABS = ("shapes", "layers")
RELU = "def relu(x):\n    return max(x, 0)"
LAYER = "def layer(x, bias):\n    return relu(x + bias)"
WRONG_LAYER = "def layer(x, bias):\n    return relu(x)"
TRAIN = "def train():\n    return [layer(1, 1)]"
BAD_TRAIN = "def train():\n    layer(1, 1)"
DEPRECATED_CALL = "import warnings\nwarnings.warn('old', FutureWarning)"
FIGURES = """
def trial(train):
    if train() is None:
        raise ValueError("`train` gave None")
"""


def create_neuronkit_test(name, arguments, **config):
    imports = "from neuronkit.checks import expect"
    call = f"expect(env, {name!r}, {arguments})"
    return create_test_cell(f"def test_{name}(env):\n    {imports}\n    {call}", **config)


def add_hand_in_labs(course):
    add_stock_lab(
        course,
        "shapes",
        "",
        [new_markdown_cell("## Errors\n\nThis cell fails on purpose."), new_code_cell("1 / 0")],
        DEPRECATED_CALL,
        [new_code_cell("input_that_graders_lack", metadata={"tags": ["otter_ignore"]})],
        create_question("sides", "sides = 4  # SOLUTION", [create_test_cell("sides > 0", "True")]),
        create_question(
            "stack", "stack = [1, 2, 2]  # SOLUTION", [create_test_cell("stack.pop()", "2")]
        ),
    )
    solutions = {"relu": RELU, "layer": LAYER, "train": TRAIN}
    tests = {
        "relu": create_neuronkit_test("relu", "-1, gives=0"),
        "layer": create_neuronkit_test("layer", "1, 2, gives=3"),
        "train": create_neuronkit_test("train", "gives=[2]", hidden=True),
    }
    questions = [
        create_question(name, f"{solution}  # SOLUTION", [tests[name]])
        for name, solution in solutions.items()
    ]
    add_stock_lab(course, "layers", "", *questions, "show.trial(train)")
    package = {"__init__.py": "", "figures.py": FIGURES}
    write_files(course / "student_template/neuronkit/layers", package)
