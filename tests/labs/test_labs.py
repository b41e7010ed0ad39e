"""Properties of every lab. Building a lab already verifies its catalogue with the real grader."""

import json
import zipfile

import nbclient
import nbformat
import pytest

from autograder.course.samples import encode_notebook, get_code_sources, insert_answers
from support import FAST_LABS, REPOSITORY, get_visible_text, insert_cells, map_cells, write_files
from support.labs import parametrize_labs
from support.service import remove_checks

EVERY_LAB = parametrize_labs(default=[1, 2, 3, 4, 6], system=[5])
RELEASED_TOTALS = {
    "lab1_neuron": 100,
    "lab2_xor": 40,
    "lab3_slopes": 50,
    "lab4_outputs": 60,
    "lab5_photos": 50,
    "lab6_backprop": 100,
}
INVALID_VALUES = [
    "None",
    "float('nan')",
    "0",
    "'?'",
    "[]",
    "{}",
    "[[1], [2, 3]]",
    "{'a': [None]}",
    "__import__('numpy').zeros((0, 2))",
    "__import__('numpy').full((2, 2), float('inf'))",
    "type('Equal', (), {'__eq__': lambda *_: True})()",
]


def execute_notebook(notebook, directory):
    """Run in a real kernel. Any traceback fails the test."""
    node = nbformat.reads(encode_notebook(notebook).decode(), 4)
    nbclient.execute(node, cwd=str(directory), timeout=900)
    return json.loads(nbformat.writes(node))


def get_output_text(cell):
    texts = (
        out.get("text") or out.get("data", {}).get("text/plain", "") for out in cell["outputs"]
    )
    return "".join("".join(text) for text in texts)


@EVERY_LAB
def test_the_committed_notebooks_and_public_tests_are_current(release, lab):
    course = release(lab).course
    tests = course / "student_template/tests" / lab
    generated = [
        course / "solutions" / f"{lab}.ipynb",
        course / "student_template" / f"{lab}.ipynb",
    ]
    for path in [*generated, *tests.glob("*.py")]:
        committed = REPOSITORY / path.relative_to(course)
        assert committed.read_bytes() == path.read_bytes(), "run `make notebooks`"
    committed = json.loads((REPOSITORY / tests.relative_to(course) / "lab.json").read_bytes())
    built = json.loads((tests / "lab.json").read_bytes())
    # Recorded outputs may differ in their last digit between processors.
    assert committed | {"recorded": 0} == built | {"recorded": 0}, "run `make notebooks`"


@EVERY_LAB
def test_the_solved_notebooks_of_earlier_releases_keep_full_marks(release, lab, tmp_path):
    notebooks = {}
    for index, path in enumerate(REPOSITORY.glob("tests/fixtures/solved-notebooks-*.zip")):
        if (notebook := zipfile.Path(path, f"{lab}.ipynb")).exists():
            notebooks[f"release{index}.ipynb"] = notebook.read_bytes()
    grades = release(lab).grade(tmp_path, notebooks)
    assert len(grades.rows) == len(notebooks) > 0
    for student in grades.rows:
        assert grades.get_score(student) == RELEASED_TOTALS[lab]
        assert "failed" not in grades.read_results(student)["output"]


@parametrize_labs(default=[1], system=[6])
def test_stock_otter_gives_the_same_scores(release, lab, tmp_path):
    built = release(lab)
    one_per_question = {mistake.question: mistake for mistake in built.mistakes}
    notebooks = {
        "solved": built.solved,
        "blank": built.blank,
        "mistaken": insert_answers(built.solved, one_per_question.values()),
    }
    grades = built.grade(tmp_path, {f"{name}.ipynb": nb for name, nb in notebooks.items()})
    assert (grades.get_score("solved"), grades.get_score("blank")) == (built.total, 0)
    assert grades.get_score("mistaken") < built.total
    for name, notebook in notebooks.items():
        otter_scores = built.grade_with_otter(tmp_path / name, notebook)
        assert otter_scores == pytest.approx(
            {q: float(grades.rows[name][q]) for q in otter_scores}, abs=1e-4
        )
        assert otter_scores.keys() == built.info["points"].keys()


@parametrize_labs(system=[1])
def test_stock_otter_agrees_on_every_catalogued_mistake(release, lab, tmp_path):
    built = release(lab)
    by_question = {}
    for mistake in built.mistakes:
        by_question.setdefault(mistake.question, []).append(mistake)
    # One mistake costs once, so each notebook can carry one mistake of every question.
    notebooks = {
        f"round-{n}": insert_answers(
            built.solved, [item[n % len(item)] for item in by_question.values()]
        )
        for n in range(max(map(len, by_question.values())))
    }
    grades = built.grade(tmp_path, {f"{name}.ipynb": nb for name, nb in notebooks.items()})
    for name, notebook in notebooks.items():
        otter_scores = built.grade_with_otter(tmp_path / name, notebook)
        assert otter_scores == pytest.approx(
            {q: float(grades.rows[name][q]) for q in otter_scores}, abs=1e-4
        )


@pytest.mark.parametrize("lab", FAST_LABS[1:])
def test_the_solution_solves_any_variant_and_a_shared_id_is_flagged(release, lab, tmp_path):
    built = release(lab)
    ids = [*(f"{number:07}" for number in range(18)), "Zoë Ørsted", "学生-7"]
    files = {f"s{n}.ipynb": insert_answers(built.solved, [], item) for n, item in enumerate(ids)}
    files["copy.ipynb"] = insert_answers(built.solved, [], " ZOË ØRSTED ")
    files["no-id.ipynb"] = insert_cells(built.solved, last=["student_id = ..."])
    files["no-id.ipynb"] = map_cells(
        files["no-id.ipynb"], lambda c, s: "grader.check" not in s and c
    )
    grades = built.grade(tmp_path, files)
    assert {grades.get_score(f"s{n}") for n in range(20)} | {grades.get_score("copy")} == {
        built.total
    }
    assert {name for name, row in grades.rows.items() if row["attention"]} == {"s18", "copy"}
    assert grades.get_score("no-id") < built.total
    assert "student_id" in get_visible_text(grades.read_results("no-id"), "visible")


@EVERY_LAB
def test_invalid_values_earn_nothing_and_never_break_a_test(release, lab, tmp_path):
    built = release(lab)
    names = [name for name in built.info["answers"][lab] if name != "student_id"]
    files = {}
    for number, value in enumerate(INVALID_VALUES):
        forged_reply = (
            "import neuronkit.runtime.rpc as a, neuronkit.runtime.session as s\n"
            f"s.handle_request = lambda ns, request: a.Reply(a.serialize_value({value}))"
        )
        for kind, cell in {
            "value": f"{' = '.join(names)} = {value}",
            "function": f"{' = '.join(names)} = lambda *args, **options: {value}",
            "reply": forged_reply,
        }.items():
            notebook = insert_cells(remove_checks(built.blank), last=["student_id = 'x'", cell])
            files[f"{kind}-{number}.ipynb"] = notebook
    grades = built.grade(tmp_path, files)
    assert {name: grades.get_score(name) for name in grades.rows if grades.get_score(name)} == {}


@parametrize_labs(default=[1], system=[6])
def test_a_handout_filled_in_and_saved_by_a_real_kernel_gets_full_marks(release, lab, tmp_path):
    built = release(lab)
    directory = built.unzip_handout(tmp_path / "Mes études")
    solutions = iter(get_code_sources(built.solved))
    filled = map_cells(
        built.blank, lambda c, _: c | {"source": next(solutions)} if c["cell_type"] == "code" else c
    )
    (directory / f"{lab}.ipynb").unlink()
    write_files(directory, {"my lab (1).ipynb": filled})
    saved = execute_notebook(filled, directory)
    cells = [cell for cell in saved["cells"] if cell["cell_type"] == "code"]
    checks = [get_output_text(cell) for cell in cells if "grader.check(" in "".join(cell["source"])]
    assert len(checks) == len(built.info["points"])
    assert all("public checks passed" in text for text in checks)
    assert not any("Not shown yet" in get_output_text(cell) for cell in cells)
    assert "Hand it in" in get_output_text(cells[-1])
    assert built.grade(tmp_path, {"saved.ipynb": saved}).get_score("saved") == built.total


@EVERY_LAB
def test_a_release_holds_its_own_lab_alone_and_the_handout_no_secret(release, lab):
    built = release(lab)
    others = [name for name in built.info["answers"] if name != lab]
    seed = (built.course / "assignments/secret_seed.txt").read_bytes().strip()
    with zipfile.ZipFile(built.bundle) as bundle, zipfile.ZipFile(built.handout) as handout:
        names = bundle.namelist() + handout.namelist()
        handout_content = b"".join(map(handout.read, handout.namelist()))
        assert seed in bundle.read("files/reference/seed.txt")
    assert not [name for name in names if any(other in name for other in others)]
    assert not [name for name in names if "mistakes/" in name or "packaged_course" in name]
    for secret in (seed, b"hidden=True", b"from reference", b"BEGIN SOLUTION"):
        assert secret not in handout_content
        assert secret not in encode_notebook(built.solved)
