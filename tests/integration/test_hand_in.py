"""What the hand-in cell says about deleted cells, the handout's own errors and unrun answers."""

import time
from contextlib import closing

import pytest

from autograder.course.samples import get_code_sources
from support import insert_cells, map_cells
from support.hand_in import BAD_TRAIN, LAYER, RELU, TRAIN, WRONG_LAYER
from support.kernel import Kernel
from support.stock import fill_in

pytestmark = pytest.mark.xdist_group("hand-in")


@pytest.fixture(scope="module")
def kernels(hand_in_labs, tmp_path_factory):
    directories = [
        lab.unzip_handout(tmp_path_factory.mktemp("hand-in")) for lab in hand_in_labs.values()
    ]
    with closing(Kernel(directories[0])) as first, closing(Kernel(directories[1])) as second:
        yield dict(zip(hand_in_labs, (first, second), strict=True))


def run_all(kernel, notebook):
    kernel.reset()
    for source in get_code_sources(notebook)[:-1]:
        kernel.run(source)


def test_the_handouts_own_errors_raise_no_alarm_and_the_students_are_located(kernels, hand_in_labs):
    kernel, solved = kernels["shapes"], hand_in_labs["shapes"].solved
    run_all(kernel, solved)
    assert "Hand it in" in kernel.rehearse("shapes.ipynb", solved)

    notebook = fill_in(solved, {"sides": "sides = 4\n1 / 0"})
    run_all(kernel, notebook)
    count = kernel.run("In.index('sides = 4\\n1 / 0')")
    output = kernel.rehearse("shapes.ipynb", insert_cells(notebook, first=["", "pass\nabsent"]))
    assert f"Line 2 of cell [{count}] under “Question sides” fails:\n1 / 0" in output
    assert "Line 2 of a cell near the top fails:\nabsent" in output
    assert output.count(" fails:") == 2


def test_a_value_that_only_checks_changed_raises_no_alarm(kernels, hand_in_labs):
    kernel, solved = kernels["shapes"], hand_in_labs["shapes"].solved
    run_all(kernel, solved)
    kernel.run("grader.check('stack')")
    assert kernel.run("stack").strip() == "[1]"
    assert "Hand it in" in kernel.rehearse("shapes.ipynb", solved)
    kernel.run("stack.append(9)")
    assert "`stack` is [1, 9] here" in kernel.rehearse("shapes.ipynb", solved)


def test_a_deleted_correction_gives_both_values_and_is_unsaved_only_before_a_save(
    kernels, hand_in_labs
):
    kernel = kernels["shapes"]
    notebook = fill_in(hand_in_labs["shapes"].blank, {"sides": "sides = 3"})
    run_all(kernel, notebook)
    time_before_correction = time.time()
    kernel.run("sides = 4")
    for saved_at in (time_before_correction, None):
        output = kernel.rehearse("shapes.ipynb", notebook, saved_at)
        assert "`sides` is 4 here, but 3 when the saved notebook runs" in output
        assert ("unsaved work" in output) == bool(saved_at)


def test_an_answer_that_no_check_calls_is_named_with_its_last_trial(kernels, hand_in_labs):
    kernel, blank = kernels["layers"], hand_in_labs["layers"].blank

    def rehearse(train, *session_cells):
        for source in session_cells:
            kernel.run(source)
        notebook = map_cells(
            fill_in(blank, {"relu": RELU, "layer": LAYER}),
            lambda cell, source: cell | {"source": train} if "def train" in source else cell,
        )
        output = kernel.rehearse("layers.ipynb", notebook)
        assert "`train` was not run here" in output
        assert "runs cleanly" not in output
        assert "`layer` was not run" not in output
        return output

    run_all(kernel, map_cells(blank, lambda cell, source: None if "trial" in source else cell))
    output = rehearse(BAD_TRAIN, RELU, LAYER, BAD_TRAIN)
    assert "`show.trial` has not run it" in output
    assert "Hand it in" not in output
    output = rehearse(BAD_TRAIN, "show.trial(train)")
    assert "used this code, and failed:\nValueError: `train` gave None" in output
    assert "Hand it in" not in output
    assert "Hand it in" in rehearse(TRAIN, TRAIN, "show.trial(train)")
    output = rehearse(BAD_TRAIN, BAD_TRAIN)
    assert "used other code for `train`" in output
    assert "Hand it in" not in output


def test_a_hint_blames_an_earlier_answer_only_while_it_is_wrong(kernels, hand_in_labs):
    kernel = kernels["layers"]
    run_all(kernel, hand_in_labs["layers"].blank)
    check = f"{WRONG_LAYER}\ngrader.check('layer')"
    kernel.run("def relu(x):\n    return x")
    assert "This calls your `relu`, whose own check fails" in kernel.run(check)
    kernel.run(RELU)
    assert "Hint: The function never uses its second parameter" in kernel.run(check)
