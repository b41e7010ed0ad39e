"""`neuronlab upgrade` takes the release's changes and keeps the instructor's."""

import re
import shutil
import sys
import zipfile
from pathlib import Path

import jupytext
import pytest

from autograder.course import marker
from autograder.course.config import read_settings
from autograder.course.installation import read_core_files
from autograder.course.paths import list_files
from autograder.course.sources import GENERATED_PATH, KIT_PATH, read_release_files
from autograder.course.upgrade import definitions, journal, plan, renames
from support import REPOSITORY, Release, replace_in_file, run_command, write_files
from support.courses import (
    append_text,
    create_course,
    create_format_1_course,
    create_format_2_course,
    invoke_neuronlab,
)

MASTER = "assignments/lab1_neuron.md"
CATALOGUE = "solutions/mistakes/lab1_neuron.py"
CONFIG = "assignments/course.toml"
# A lab written from the first release's docs/author.md, and a notebook that was handed out for it.
OWN_LAB_ARCHIVE = REPOSITORY / "tests/fixtures/course-format-1.zip"
ADDED_TEST = '''```python
# HIDDEN
def test_added_by_the_instructor(env):
    """relu is right at 41."""
    from neuronkit.asking import Wrong
    from neuronkit.checks import call

    if call(env, "relu", 41.0) != 41:
        raise Wrong("relu(41) is not 41.")
```

'''


@pytest.fixture
def old_course(tmp_path, monkeypatch):
    directory = create_format_1_course(tmp_path / "course")
    monkeypatch.chdir(directory)
    return directory


@pytest.fixture
def format_2_course(tmp_path, monkeypatch):
    directory = create_format_2_course(tmp_path / "course")
    monkeypatch.chdir(directory)
    return directory


def upgrade(*options, code=0):
    return invoke_neuronlab("upgrade", *options, code=code).output


def read_tree(directory):
    files = list_files(directory).items()
    return {name: path.read_bytes() for name, path in files if "upgrade-backup" not in name}


def add_own_lab(course, lab="lab6_scaling"):
    with zipfile.ZipFile(OWN_LAB_ARCHIVE) as archive:
        names = [name for name in archive.namelist() if "lab6_scaling" in name]
        files = {n.replace("lab6_scaling", lab): archive.read(n).decode() for n in names}
    write_files(course, {name: text.replace("lab6_scaling", lab) for name, text in files.items()})
    append_text(course / CONFIG, f"\n[labs.{lab}]  # my own\n")
    return files


def remove_question(master, name):
    block = rf"```otter\n# BEGIN QUESTION\nname: {name}\n(?s:.*?)# END QUESTION\n```\n\n"
    text, count = re.subn(block, "", master.read_text())
    assert count == 1
    master.write_text(text)


@pytest.fixture
def edited_course(old_course):
    """With added prose, an added test, a deleted question, changed points and a lab of its own."""
    master = old_course / MASTER
    text = master.read_text().replace("\n\n", "\n\nOffice hours are on Tuesdays.\n\n", 1)
    end_of_tests = text.index("```otter\n# END TESTS", text.index("name: relu\n"))
    master.write_text(text[:end_of_tests] + ADDED_TEST + text[end_of_tests:])
    remove_question(master, "ranges")
    replace_in_file(
        old_course / CONFIG,
        "[labs.lab1_neuron]",
        "[labs.lab1_neuron]\npoints = { softmax = 4 }  # agreed in May",
    )
    add_own_lab(old_course)
    return old_course


def test_a_course_of_format_1_keeps_its_edits_and_gets_the_current_core(edited_course, tmp_path):
    seed = (edited_course / "assignments/secret_seed.txt").read_bytes()
    for command in (["build", "lab6_scaling"], ["grade", "lab6_scaling", MASTER, "--out", "g"]):
        assert "Run `neuronlab upgrade`" in invoke_neuronlab(*command, code=1).stderr
    before = read_tree(edited_course)
    assert f"merged   {MASTER}" in upgrade("--dry-run")
    assert read_tree(edited_course) == before

    upgrade()
    master = (edited_course / MASTER).read_text()
    assert "Office hours are on Tuesdays." in master
    assert "from neuronkit.checks import Wrong\n" in master
    assert "name: ranges" not in master
    assert '("ranges")' not in (edited_course / CATALOGUE).read_text()
    assert "points = { softmax = 4 }  # agreed in May" in (edited_course / CONFIG).read_text()
    assert (edited_course / "assignments/secret_seed.txt").read_bytes() == seed

    invoke_neuronlab("build", "lab6_scaling")
    own_lab = Release(edited_course, "lab6_scaling")
    with zipfile.ZipFile(own_lab.bundle) as bundle:
        for name, content in read_core_files().items():
            assert bundle.read(f"files/neuronkit/{name}") == content
    with zipfile.ZipFile(OWN_LAB_ARCHIVE) as archive:
        handed_out = {"old.ipynb": archive.read("generated-submission.ipynb")}
    assert own_lab.grade(tmp_path, handed_out).get_score("old") == 2
    assert "up to date" in upgrade()


@pytest.mark.system
def test_a_merged_master_builds_with_the_instructors_edits(edited_course):
    upgrade()
    invoke_neuronlab("build", "lab1_neuron", cwd=edited_course)
    lab1 = Release(edited_course, "lab1_neuron")
    assert "Office hours are on Tuesdays." in str(lab1.blank)
    assert lab1.info["points"]["softmax"] == 4
    assert "ranges" not in lab1.info["points"]
    assert "test_added_by_the_instructor" in lab1.info["case_points"]["relu"]


def test_an_unedited_course_becomes_a_new_one_even_with_crlf_line_ends(old_course, tmp_path):
    for path in list_files(old_course).values():
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert "lab6_backprop: a new lab" in upgrade()
    new_course = create_course(tmp_path / "new")
    actual, expected = (
        {name: marker.normalize_text(content) for name, content in read_tree(directory).items()}
        for directory in (old_course, new_course)
    )
    assert read_settings(old_course / CONFIG) == read_settings(new_course / CONFIG)
    differing = {name for name in {*actual, *expected} if actual.get(name) != expected.get(name)}
    assert differing <= {".gitignore", CONFIG}


@pytest.mark.parametrize("write_count", [0, 40])
def test_an_interrupted_upgrade_resumes_and_loses_nothing(
    old_course, tmp_path, monkeypatch, write_count
):
    append_text(old_course / MASTER, "\nSee you next week.\n")
    append_text(old_course / "student_template/README.md", "\nAsk on the forum.\n")
    uninterrupted = Path(shutil.copytree(old_course, tmp_path / "uninterrupted"))
    writes = iter(range(write_count))
    write_atomically = journal.write_atomically

    def write_then_fail(path, content):
        if next(writes, None) is None:
            raise OSError(28, "No space left on device")
        write_atomically(path, content)

    with monkeypatch.context() as patch:
        patch.setattr(journal, "write_atomically", write_then_fail)
        upgrade(code=1)
    assert "neuronlab upgrade" in invoke_neuronlab("build", code=1).stderr
    for directory in (old_course, uninterrupted):
        append_text(directory / "student_template/README.md", "Or by mail.\n")
        monkeypatch.chdir(directory)
        upgrade()
    assert read_tree(old_course) == read_tree(uninterrupted)


def test_deleted_labs_stay_deleted_and_an_own_lab_keeps_its_name(old_course):
    replace_in_file(old_course / CONFIG, "[labs.lab3_slopes]\n", "")
    (old_course / "assignments/lab3_slopes.md").unlink()
    clashing_lab = "lab6_backprop"
    own_files = add_own_lab(old_course, clashing_lab)
    assert f"{clashing_lab}: the release has a lab of this name too" in upgrade()
    files = read_tree(old_course)
    assert {name for name in files if clashing_lab in name} == own_files.keys()
    assert b"Lab 6: scaling inputs" in files[f"assignments/{clashing_lab}.md"]
    assert "assignments/lab3_slopes.md" not in files
    assert "lab3_slopes" not in read_settings(old_course / CONFIG).labs
    assert "up to date" in upgrade()


def test_edits_follow_a_moved_file_and_own_code_follows_renamed_names(old_course):
    kit = old_course / "student_template/neuronkit"
    append_text(kit / "lab1_neuron/diagrams.py", "\n\nCOURSE_CODE = 'CS 101'\n")
    append_text(kit / "probes.py", "\n\ndef count_rows(namespace, name):\n")
    append_text(kit / "probes.py", "    return len(value_of(namespace, name))\n")
    own_module = old_course / "solutions/reference/lab7_mine.py"
    own_module.write_text(
        "from neuronkit.asking import Wrong\n"
        "from neuronkit.plain import NotPlain\n"
        "from neuronkit.probes import count_rows\n"
    )
    output = upgrade()
    assert "diagrams.py: moved to" in output
    assert "probes.py: neuronkit's core now comes from neuronlab" in output
    (moved,) = (kit / "lab1_neuron").rglob("diagrams.py")
    assert moved.read_text().endswith("COURSE_CODE = 'CS 101'\n")
    assert own_module.read_text() == (
        "from neuronkit.checks import Wrong\n"
        "from neuronkit.runtime.serialization import SerializationError as NotPlain\n"
        "from neuronkit.probes_v0_1_0 import count_rows\n"
    )
    namespace = {}
    exec((kit / "probes_v0_1_0.py").read_text(), namespace)
    assert namespace["count_rows"]({"table": [1, 2]}, "table") == 2
    with zipfile.ZipFile(old_course / "assignments/upgrade-backup-1.zip") as backup:
        assert b"def count_rows" in backup.read("before/student_template/neuronkit/probes.py")


def test_a_master_that_is_kept_as_a_notebook_is_merged(old_course):
    notebook = jupytext.read(old_course / MASTER)
    notebook.cells[0].source += "\n\nBring a laptop."
    jupytext.write(notebook, (old_course / MASTER).with_suffix(".ipynb"))
    (old_course / MASTER).unlink()
    upgrade()
    merged, released = (
        [cell.source for cell in jupytext.read(path).cells]
        for path in ((old_course / MASTER).with_suffix(".ipynb"), REPOSITORY / MASTER)
    )
    assert "Bring a laptop." in merged[0]
    assert merged[1:] == released[1:]
    assert not (old_course / MASTER).exists()


def test_a_conflict_is_named_and_blocks_the_build(tmp_path, monkeypatch):
    course = create_course(tmp_path / "course")
    monkeypatch.chdir(course)
    name = "solutions/reference/__init__.py"
    base = marker.read_base_files(course)
    assert b"sha256" in base[name]
    base[name] = base[name].replace(b"sha256", b"md5")
    (course / marker.BASE_PATH).write_bytes(marker.encode_archive(base))
    replace_in_file(course / name, "sha256", "sha512")
    assert f"CONFLICT {name}" in upgrade(code=1)
    assert all(word in (course / name).read_text() for word in ("md5", "sha256", "sha512"))
    refusal = invoke_neuronlab("build", "lab1_neuron", code=1).stderr
    assert re.search(rf"{name}:\d+: a merge conflict is unresolved", refusal)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"format": 99, "release": "9.0"}', "Install neuronlab 9.0 or later"),
        ('{"format": 2, "release": "999.0"}', "Install neuronlab 999.0 or later"),
        ("{", "is damaged"),
    ],
)
def test_a_newer_or_damaged_marker_is_refused(old_course, text, cause):
    (old_course / marker.MARKER_PATH).write_text(text)
    assert cause in upgrade(code=1)


def test_a_course_of_format_2_loses_its_obsolete_keys_and_its_own_labs_build(
    format_2_course, tmp_path
):
    append_text(format_2_course / CONFIG, "allow_handout_answers = true\nweight = 2  # mine\n")
    own_files = {n: c for n, c in read_tree(format_2_course).items() if "running_mean" in n}
    (refusal,) = invoke_neuronlab("build", "running_mean", code=1).stderr.splitlines()
    assert "Run `neuronlab upgrade`" in refusal

    output = upgrade()
    assert "`pure_tests` is removed from lab1_neuron, lab2_xor" in output
    assert "`allow_handout_answers` is removed from running_mean" in output
    config = (format_2_course / CONFIG).read_text()
    assert "weight = 2  # mine" in config
    assert not re.search("pure_tests|allow_handout_answers", config)
    files = read_tree(format_2_course)
    assert files.items() >= own_files.items()
    assert {
        name
        for name, content in read_release_files().items()
        if files.get(name) != content and not GENERATED_PATH.fullmatch(name)
    } == {CONFIG}

    invoke_neuronlab("build", "running_mean")
    handed_out = {"old.ipynb": own_files["solutions/running_mean.ipynb"]}
    assert (
        Release(format_2_course, "running_mean").grade(tmp_path, handed_out).get_score("old") == 2
    )
    assert "up to date" in upgrade()


@pytest.mark.system
def test_an_added_test_that_uses_a_labs_former_helpers_still_runs(format_2_course):
    added_test = '''```python
# HIDDEN
def test_added_by_the_instructor(env):
    """silu is right on a matrix."""
    from reference.lab1_neuron import create_integer_call, expect_calls

    expect_calls(env, create_integer_call("silu", 6, 4))
```

'''
    text = (format_2_course / MASTER).read_text()
    end_of_tests = text.index("```otter\n# END TESTS", text.index("name: silu\n"))
    (format_2_course / MASTER).write_text(text[:end_of_tests] + added_test + text[end_of_tests:])
    upgrade()
    assert "test_added_by_the_instructor" in (format_2_course / MASTER).read_text()
    check = invoke_neuronlab("build", "lab1_neuron", "--question", "silu")
    assert "the solution passes" in check.stdout


def test_a_renamed_core_name_is_rewritten_or_named_though_no_lab_has_changed(tmp_path, monkeypatch):
    course = create_course(tmp_path / "course")
    monkeypatch.chdir(course)
    monkeypatch.setitem(renames.RENAMES, "neuronkit.checks.check_call", "neuronkit.checks.expect")
    cell = "```python\n%matplotlib inline\nfrom neuronkit.checks import {}\n```\n"
    own_files = {
        "assignments/mine.md": cell.format("call, check_call"),
        f"{KIT_PATH}/mine/relative.py": "from ..checks import check_call as check\n",
        f"{KIT_PATH}/mine/attribute.py": "from neuronkit import checks\nchecks.check_call()\n",
        "solutions/reference/mine.py": "import neuronkit.gone\nfrom neuronkit.checks import lost\n",
    }
    write_files(course, own_files)
    output = upgrade(code=1)
    assert (course / "assignments/mine.md").read_text() == cell.format("call, expect as check_call")
    relative = (course / KIT_PATH / "mine/relative.py").read_text()
    assert relative == "from neuronkit.checks import expect as check\n"
    assert re.findall(r"CONFLICT .*/(\w+).py: your lines use (.*)", output) == [
        ("mine", "`neuronkit.gone`, which the release no longer defines"),
        ("mine", "`neuronkit.checks.lost`, which the release no longer defines"),
        ("attribute", "`neuronkit.checks.check_call`, which is now `neuronkit.checks.expect`"),
    ]
    assert "neuronkit.gone" in upgrade(code=1)


def test_a_labs_definitions_that_the_release_removed_are_copied_if_own_code_uses_them(
    tmp_path, monkeypatch
):
    course = create_course(tmp_path / "course")
    monkeypatch.chdir(course)
    removed = {
        "solutions/reference/lab1_neuron_a.py": b"import os\nfrom .lab1_neuron_b import SIZE\n\n"
        b"UNUSED = os.sep\n\ndef _double(x):\n    return 2 * x\n\nCOUNT = _double(SIZE)\n",
        "solutions/reference/lab1_neuron_b.py": b"SIZE = 21\n",
    }
    base = marker.encode_archive(marker.read_base_files(course) | removed)
    own_module = {"solutions/reference/mine.py": "from reference.lab1_neuron_a import COUNT\n"}
    write_files(course, {**removed, **own_module, marker.BASE_PATH: base})
    upgrade()
    assert not any((course / name).exists() for name in removed)
    script = "from reference.mine import COUNT; print(COUNT)"
    assert run_command(sys.executable, "-c", script, cwd=course / "solutions").stdout == "42\n"
    (copy,) = (course / "solutions/reference").glob("lab1_neuron_a_v*.py")
    assert "os" not in copy.read_text().split()


def test_every_row_of_the_rename_tables_leads_to_a_name_that_exists():
    files = read_release_files() | {f"{KIT_PATH}/{n}": c for n, c in read_core_files().items()}
    index = definitions.DefinitionIndex({n: plan.decode_text(files[n]) for n in files}, {}, "")
    final_names = [
        [*renames.generate_new_names(n)][-1] for n in renames.RENAMES | renames.MOVED_FILES
    ]
    assert [name for name in final_names if not index.is_defined(*name.rsplit(".", 1))] == []
