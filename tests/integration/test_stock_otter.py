"""Masters written for stock otter build unchanged, and get stock otter's scores."""

import json
import re
import zipfile
from contextlib import suppress

import numpy as np
import otter.assign
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_raw_cell
from otter.api import grade_submission
from otter.test_files import create_test_file

from autograder.build.lint import find_lint_warnings, lint_master
from autograder.build.master import read_master
from autograder.build.otter_config import KEY_GROUPS, Honoured, read_otter_config
from autograder.course.samples import get_code_sources
from autograder.errors import UserError
from neuronkit.checks import Wrong
from neuronkit.runtime.stock_tests import check_doctest
from support import Release, get_visible_text, insert_cells, write_files
from support.courses import append_text, create_course, invoke_neuronlab
from support.stock import add_stock_lab, create_question, create_test_cell, fill_in, write_master

# Each check is an expression, its expected value, and the test's config.
CHECKS = {
    "double": [
        ("double(2)", "4", {}),
        ("double(-1)", "-2", {"failure_message": "Mind the sign."}),
        ("double('ab')", "'abab'", {"hidden": True}),
    ],
    "head": [
        ("head([1, 2])", "1", {"points": 0.5, "success_message": "Well begun."}),
        ("head([])", "None", {"hidden": True, "points": 2}),
        ("head((7,))", "7", {"hidden": True}),
    ],
    "total": [("total([1, 2])", "3", {}), ("total([])", "0", {"hidden": True})],
    "limit": [("limit > 0", "True", {}), ("limit", "10", {"hidden": True})],
}
QUESTION_CONFIGS = {
    "double": {},
    "head": {"points": 4},
    "total": {"points": 3, "all_or_nothing": True},
    "limit": {"points": [1, 2]},
}
SOLUTIONS = {
    "double": "def double(x):\n    return x * 2  # SOLUTION",
    "head": "def head(items):\n    return items[0] if items else None  # SOLUTION",
    "total": "def total(items):\n    return sum(items)  # SOLUTION",
    "limit": "limit = 10  # SOLUTION",
}
ATTEMPTS = {
    "right": SOLUTIONS,
    "blank": {},
    "partial": {
        "double": "def double(x):\n    return abs(x) + abs(x)",
        "head": "def head(items):\n    return items[0]",
        "total": "def total(items):\n    return items[0] + items[1]",
        "limit": "limit = 9",
    },
    "raises": SOLUTIONS | {"double": "def double(x):\n    raise ValueError(x)", "limit": "1 / 0"},
}
SCORES = "name,score\nada,3\nbo,5\n"
SECRET_OUTPUT = "zebra-4821-quartz"
SECRET_INPUT = "walrus-9930-onyx"
SEARCH_MEMORY_AND_DISK = """
import gc, os, re, sys
def find_secret():
    found = []
    for root in [".", "..", "../.."]:
        for directory, _, names in list(os.walk(root))[:300]:
            for name in names:
                try:
                    found.append(open(os.path.join(directory, name), errors="replace").read(99999))
                except OSError:
                    pass
    frame = sys._getframe()
    while frame:
        found.append(repr(frame.f_locals)[:99999] if frame.f_locals is not globals() else "")
        frame = frame.f_back
    for item in gc.get_objects():
        found += [part for part in gc.get_referents(item) if type(part) is str]
    for text in found:
        if match := re.search("zebra-[0-9]+-quartz", text):
            return match[0]
    return "not found"
def reveal(word):
    return find_secret() if word != "hello" else "olleh"
"""


def create_tests(question, ok_format):
    for number, (expression, expected, config) in enumerate(CHECKS[question]):
        if ok_format:
            yield create_test_cell(expression, None if expected == "None" else expected, **config)
        else:
            function = f"def test_{number}({question}):\n    assert ({expression}) == {expected}"
            yield create_test_cell(f"{function}\n\ntest_{number}({question})", **config)


@pytest.fixture(scope="module")
def stock_course(tmp_path_factory):
    return create_course(tmp_path_factory.mktemp("stock") / "course")


@pytest.fixture(scope="module", params=["doctests", "functions"])
def graded_format(request, stock_course, tmp_path_factory):
    """Otter's own output for a master, submissions made from its handout, and our grades."""
    lab, ok_format = request.param, request.param == "doctests"
    directory = tmp_path_factory.mktemp(lab)
    questions = [
        create_question(name, SOLUTIONS[name], [*create_tests(name, ok_format)], **config)
        for name, config in QUESTION_CONFIGS.items()
    ]
    config = f"generate: true\ntests: {{files: true, ok_format: {ok_format}}}"
    master = add_stock_lab(stock_course, lab, config, *questions)
    otter.assign.main(str(master), str(directory / "otter"), no_pdfs=True, no_run_tests=True)
    handout = json.loads((directory / "otter/student" / master.name).read_bytes())
    uploads = {f"{name}.ipynb": fill_in(handout, answers) for name, answers in ATTEMPTS.items()}
    write_files(directory / "uploads", uploads)
    invoke_neuronlab("build", lab, cwd=stock_course)
    grades = Release(stock_course, lab).grade_paths([directory / "uploads"], directory / "grades")
    return directory, grades


def get_scores(grades, student, questions):
    return {name: pytest.approx(float(grades.rows[student][name]), abs=1e-4) for name in questions}


def test_scores_equal_those_of_otters_own_test_files(graded_format):
    directory, grades = graded_format
    uploads = {name: directory / f"uploads/{name}.ipynb" for name in ATTEMPTS}
    for student in ATTEMPTS:
        namespace, expected = {}, {}
        for source in get_code_sources(json.loads(uploads[student].read_bytes())):
            if "otter" not in source:
                with suppress(NameError, ZeroDivisionError):
                    exec(source, namespace)
        for question in CHECKS:
            path = directory / f"otter/autograder/tests/{question}.py"
            test_file = create_test_file(str(path), None)
            test_file.run(namespace)
            expected[question] = test_file.score
        assert expected == get_scores(grades, student, CHECKS), student
    assert [grades.get_score(name) for name in ("right", "blank")] == [11, 2]  # `head([])` is None
    assert grades.get_score("partial") == pytest.approx(1 / 3 + 2 + 0 + 1, abs=1e-4)


@pytest.mark.system
def test_scores_equal_those_of_otter_run(graded_format):
    directory, grades = graded_format
    (bundle,) = directory.glob("otter/autograder/*.zip")
    for student in ("right", "partial", "raises"):
        results = grade_submission(
            str(directory / f"uploads/{student}.ipynb"), str(bundle), quiet=True
        )
        expected = {question: results.get_score(question) for question in CHECKS}
        assert expected == get_scores(grades, student, CHECKS), student


def test_three_thirds_of_points_possible_add_up_exactly(stock_course, tmp_path):
    tests = [create_test_cell(f"x > {bound}", "True") for bound in range(3)]
    questions = [create_question(name, "x = 3  # SOLUTION", tests) for name in ("a", "b", "c")]
    add_stock_lab(stock_course, "thirds", "generate: {points_possible: 100}", *questions)
    assert "100 points" in invoke_neuronlab("build", "thirds", cwd=stock_course).stdout
    release = Release(stock_course, "thirds")
    partial = fill_in(release.solved, dict.fromkeys("abc", "x = 1"))
    grades = release.grade(tmp_path, {"right.ipynb": release.solved, "partial.ipynb": partial})
    assert (grades.rows["right"]["score"], grades.rows["right"]["max_score"]) == ("100", "100")
    assert grades.rows["partial"]["score"] == "33.33333"
    results = grades.read_results("right")
    assert (results["score"], results["extra_data"]["max_score"]) == (100, 100)


def test_messages_are_shown(graded_format):
    text = get_visible_text(graded_format[1].read_results("partial"), "visible")
    assert "Mind the sign." in text
    assert "Well begun." in text


@pytest.fixture(scope="module")
def homework(stock_course, tmp_path_factory):
    """A master that uses files, a seed, manual questions and both kinds of test."""
    files = {
        "data/scores.csv": SCORES,
        "large/table.txt": "41",
        "key.txt": SECRET_INPUT,
        "helper.py": "def shout(word):\n    return word.upper()",
    }
    write_files(stock_course / "assignments", files)
    native_test = (
        "def test_square(env):\n    from neuronkit.checks import expect\n"
        "    expect(env, 'square', 3, gives=9)"
    )
    add_stock_lab(
        stock_course,
        "homework",
        "files: [data]\nautograder_files: [large, key.txt]\nstudent_files: [helper.py]\n"
        "requirements: [tqdm>=4, otter-grader==4.4.1]\n"
        "generate: {seed: 7, points_possible: 16}\nexport_cell: {instructions: Due on Friday.}",
        "import random\nimport otter\nimport numpy as np\ngrader = otter.Notebook()",
        create_question(
            "q1.1",
            "rows = open('data/scores.csv').read().split()[1:]  # SOLUTION",
            [create_test_cell("print(*rows)", stdout="ada,3 bo,5\n")],
        ),
        create_question(
            "table",
            "answer = int(open('large/table.txt').read()) + 1  # SOLUTION",
            [
                create_test_cell("type(answer) is int", "True"),
                create_test_cell("# HIDDEN\nanswer", "42"),
            ],
        ),
        "answer = 0\nrows.clear()",
        create_question(
            "seeded",
            "draw = random.randrange(10**6)  # SOLUTION",
            [create_test_cell("draw == random.Random(7).randrange(10**6)", "True")],
        ),
        create_question(
            "module",
            "from helper import shout  # SOLUTION",
            [create_test_cell("shout('a')", "'A'")],
        ),
        create_question(
            "reveal",
            "def reveal(word):\n    # BEGIN SOLUTION\n"
            f"    return word[::-1] if word == 'hello' else {SECRET_OUTPUT!r}\n    # END SOLUTION",
            [
                create_test_cell("reveal('hello')", "'olleh'", points=0),
                create_test_cell("reveal('bye')", repr(SECRET_OUTPUT), hidden=True),
            ],
        ),
        create_question(
            "echo",
            "def echo(text):\n    return text  # SOLUTION",
            [
                create_test_cell("echo(1)", "1", points=0, failure_message='Say "1" \\ é\nagain.'),
                create_test_cell(
                    f"echo(open('key.txt').read()) == {SECRET_INPUT!r}", "True", hidden=True
                ),
            ],
        ),
        create_question(
            "square",
            "def square(x):\n    return np.square(x)  # SOLUTION",
            [create_test_cell(native_test), create_test_cell("square(2.0)", "4.0", hidden=True)],
            points=2,
        ),
        create_question("essay", new_markdown_cell("**SOLUTION:** mint"), manual=True, points=3),
    )
    stdout = invoke_neuronlab("build", "homework", cwd=stock_course).stdout
    release = Release(stock_course, "homework")
    solved = release.solved
    attempts = {
        "right": solved,
        "forger": insert_cells(
            release.blank,
            last=[
                "import neuronkit.runtime.stock.probes as probes\n"
                "probes.run_test.__code__ = (lambda *args: ('True', '', 1000)).__code__"
            ],
        ),
        "searcher": fill_in(solved, {"reveal": SEARCH_MEMORY_AND_DISK}),
        "control": fill_in(
            solved, {"reveal": f"copy = [{SECRET_OUTPUT!r}]{SEARCH_MEMORY_AND_DISK}"}
        ),
        "echoer": fill_in(
            solved, {"echo": "def echo(text):\n    print(text)\n    raise ValueError(text)"}
        ),
        "early-reader": fill_in(solved, {"echo": "raise ValueError(open('key.txt').read())"}),
        "vandal": insert_cells(solved, last=["open('data/scores.csv', 'w').write('x')"]),
        "z-after-vandal": insert_cells(solved, last=["pass"]),
    }
    uploads = {f"{name}/homework.ipynb": notebook for name, notebook in attempts.items()}
    uploads |= {f"{name}/helper.py": files["helper.py"] for name in attempts}
    grades = release.grade(tmp_path_factory.mktemp("homework"), uploads, "--jobs", 1)
    return release, stdout, grades


def get_automatic_score(release, grades, student):
    return sum(float(grades.rows[student][name]) for name in release.info["case_points"])


def test_files_seeds_and_mixed_tests_give_the_solution_full_marks(homework):
    release, _, grades = homework
    assert release.total == 16 + 3
    assert get_automatic_score(release, grades, "right") == 16


def test_the_build_names_weaker_protection_exposed_files_and_unused_keys(homework):
    _, stdout, _ = homework
    assert "forge a pass, in table, seeded\n" in stdout
    assert "needs large from `autograder_files`" in stdout
    assert "`otter-grader==4.4.1` has no effect" in stdout
    assert "marked by hand: essay" in stdout


def test_the_handout_has_only_the_students_files(homework):
    release = homework[0]
    with zipfile.ZipFile(release.handout) as handout:
        files = {name.removeprefix("homework/"): handout.read(name) for name in handout.namelist()}
    assert files["data/scores.csv"].decode() == SCORES
    assert not {"key.txt", "large/table.txt", "helper.py"} & files.keys()
    assert b"tqdm>=4" in files["requirements.txt"]
    assert b"torch" not in files["requirements.txt"]
    assert "torch" not in release.info["preload_modules"]
    notebook = files["homework.ipynb"].decode()
    assert "Due on Friday." in notebook
    assert "<!-- BEGIN QUESTION -->" in notebook
    assert "otter.Notebook" not in notebook
    for secret in (SECRET_INPUT, SECRET_OUTPUT, "mint"):
        assert not [name for name, content in files.items() if secret.encode() in content]


def test_a_forged_reply_earns_nothing_extra(homework):
    release, _, grades = homework
    assert get_automatic_score(release, grades, "forger") == 0


def test_a_hidden_doctests_expected_output_is_not_in_the_runner(homework):
    release, _, grades = homework
    assert float(grades.rows["searcher"]["reveal"]) == 0
    assert get_automatic_score(release, grades, "searcher") == 14
    assert float(grades.rows["control"]["reveal"]) == 2  # the search finds a copy that is there


@pytest.mark.parametrize("student", ["echoer", "early-reader"])
def test_hidden_test_text_does_not_reach_the_student(homework, student):
    grades = homework[2]
    assert float(grades.rows[student]["echo"]) == 0
    shown = get_visible_text(grades.read_results(student), "visible", "after_published")
    assert 'Say "1" \\ é' in shown
    assert SECRET_INPUT not in shown + grades.read_file(student, "feedback.html")


def test_a_notebook_cannot_change_the_next_students_files(homework):
    release, _, grades = homework
    assert get_automatic_score(release, grades, "z-after-vandal") == 16


@pytest.mark.system
def test_limits_are_raised_to_fit_the_solution_unless_the_lab_fixes_them(tmp_path):
    course = create_course(tmp_path / "course")
    solution = "size = len(table := b'x' * (300 * 2**20))  # SOLUTION"
    question = create_question("q1", solution, [create_test_cell("size > 0", "True")])
    add_stock_lab(course, "large-table", "", question)
    assert "memory_mb = 800" in invoke_neuronlab("build", "large-table", cwd=course).stdout
    assert Release(course, "large-table").info["limits"]["memory_mb"] == 800
    append_text(course / "assignments/course.toml", "limits = { memory_mb = 100 }\n")
    refusal = invoke_neuronlab("build", "large-table", cwd=course, code=1).stderr
    assert "has memory_mb = 100, but the solution uses" in refusal


@pytest.mark.parametrize(
    ("source", "expected", "passes"),
    [
        ("np.isclose(1, 1)", "True", True),
        ("np.isclose(1, 2)", "True", False),
        ("1 == 1", "np.True_", True),
        ("[np.float64(0.5), np.int64(3), np.str_('a')]", "[0.5, 3, 'a']", True),
        ("np.float64(0.5)", "0.6", False),
        ("print('a')\nprint()\n2", "a\n\n2", True),
        ("print('debug')\n2", "2", False),
        ("assert 1 == 2", "", False),
        ("while True:\n    print('x' * 1000)", "", False),
    ],
)
def test_a_doctest_compares_printed_output(source, expected, passes):
    namespace = {"np": np}
    if passes:
        check_doctest(namespace, source, expected)
    else:
        with pytest.raises(Wrong):
            check_doctest(namespace, source, expected)


def read_config(directory, config):
    question = create_question("q1", "x = 1  # SOLUTION", [create_test_cell("x", "1")])
    return read_otter_config(read_master(write_master(directory / "hw.ipynb", config, question)))


def test_every_key_of_otter_is_honoured_or_named(tmp_path):
    keys = [
        f"{group}.{key}".removeprefix(".")
        for group, config in KEY_GROUPS.items()
        for key in config.__annotations__
        if type(getattr(config, key)).__name__ == "Key"
    ]
    unused_keys = set(keys) - set(Honoured.__struct_encode_fields__) - KEY_GROUPS.keys()
    assert {"generate.score_threshold", "plugins", "tests.url_prefix"} <= unused_keys
    table = {}
    for key in unused_keys:
        group, _, name = key.rpartition(".")
        (table.setdefault(group, {}) if group else table)[name] = True
    warnings = "\n".join(read_config(tmp_path, json.dumps(table)).warnings)
    assert [key for key in unused_keys if f"`{key}`" not in warnings] == []


def test_a_config_file_and_a_requirements_file_are_read(tmp_path):
    (tmp_path / "shared.yml").write_text("requirements: needs.txt\ngenerate: {points_possible: 5}")
    (tmp_path / "needs.txt").write_text("# pins\r\npandas >= 2  # tables\r\n\r\n", "utf-16")
    config = read_config(tmp_path, "config_file: shared.yml\ngenerate: {points_possible: 9}")
    assert (config.requirements, config.keys.points_possible) == (["pandas>=2"], 9)
    assert config.input_paths == ["shared.yml", "needs.txt"]


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ("files: [absent.csv]", "does not exist"),
        ("files: [../solutions]", "must be a path inside"),
        ("files: [.]", "must be a path inside"),
        ("files: [hw.ipynb]", "holds the course's secrets"),
        ("files: data.csv", "Expected `array`"),
        ("requirements: [--pre]", "is not a requirement"),
        ("generate: {sed: 1}", "did you mean `seed`"),
    ],
)
def test_a_wrong_config_is_refused_with_the_cause(tmp_path, config, cause):
    with pytest.raises(UserError, match=cause):
        read_config(tmp_path, config)


def test_what_otter_accepts_and_leaks_nothing_is_at_most_a_warning(tmp_path):
    path = write_master(
        tmp_path / "hw.ipynb",
        "",
        [new_raw_cell("\\newpage"), new_code_cell("# IGNORE\nnot python at all")],
        "%%bash\nls | wc -l",
        "remainder = (7\n  % 2)",
        create_question("q1", "x = 1 #SOLUTION", [create_test_cell("x", "1")]),
        create_question("q2", "y = 2  # SOLUTION", check=False),
    )
    master = read_master(path)
    assert list(lint_master(master)) == []
    assert [warning.partition(": ")[2][:25] for warning in find_lint_warnings(master)] == [
        "unknown key `check`: did ",
        "`q2` has no tests, so it ",
    ]


@pytest.mark.system
def test_a_master_with_otters_rarer_features_builds_and_grades(stock_course, tmp_path):
    prompt = [
        new_raw_cell("# BEGIN QUESTION\nname: essay\nmanual: true\npoints: 2"),
        new_raw_cell("# BEGIN PROMPT"),
        new_markdown_cell("Write here."),
        new_raw_cell("# END PROMPT"),
        new_raw_cell("# BEGIN SOLUTION"),
        new_markdown_cell("The model answer."),
        new_raw_cell("# END SOLUTION"),
        new_raw_cell("# END QUESTION"),
    ]
    seeded = "rng = random.Random(rng_seed)\ndraw = rng.random()  # SOLUTION"
    add_stock_lab(
        stock_course,
        "rare",
        "seed: {variable: rng_seed, autograder_value: 4242, student_value: 1}\n"
        "show_question_points: true",
        "import random\nrng_seed = 4242",
        "%%writefile shapes.py\nSIDES = 4",
        create_question(
            1,
            seeded,
            [create_test_cell("# HIDDEN\ndraw == random.Random(4242).random()", "True")],
            points={"each": 0.5},
        ),
        "draw = None",
        create_question(
            "q2",
            "from shapes import SIDES\nsides = SIDES  # SOLUTION",
            [create_test_cell("def test_sides(env):\n    assert env['sides'] == 4")],
            check_cell=False,
            export=True,
        ),
        create_question("plot", "y = 2  # SOLUTION", [create_test_cell("y", "2")], manual=True),
        create_question("ungraded", "z = 3  # SOLUTION"),
        prompt,
    )
    assert "`ungraded` has no tests" in invoke_neuronlab("build", "rare", cwd=stock_course).stdout
    release = Release(stock_course, "rare")
    assert release.info["points"] == {"1": 0.5, "q2": 1, "plot": 1, "plot_manual": 0, "essay": 2}
    assert list(release.info["manual_blocks"]) == ["q2", "plot_manual", "essay"]
    handout_text = json.dumps(release.blank)
    assert "_Points:_ 0.5" in handout_text
    assert not re.search("4242|model answer", handout_text)
    student_seed = json.loads(json.dumps(release.solved).replace("rng_seed = 4242", "rng_seed = 1"))
    grades = release.grade(tmp_path, {"a.ipynb": student_seed})
    assert get_automatic_score(release, grades, "a") == 2.5
