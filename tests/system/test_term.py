"""A whole term through the real commands, against a gradebook that is computed here."""

import math
import random
import shutil
from datetime import UTC, datetime, timedelta

import pytest

from autograder.backends.selection import Backend
from autograder.course.config import read_settings
from autograder.course.paths import Course
from autograder.course.samples import generate_class, get_code_sources
from autograder.judge.bundle import Bundle
from autograder.models import Cell, Job, Submission
from support import (
    FAST_LABS,
    create_zip,
    insert_cells,
    read_csv,
    replace_in_file,
    run_neuronlab,
    write_files,
)
from support.gradebook import LATE_POLICY, TRUNCATED_NOTEBOOK, create_gradescope_export

pytestmark = pytest.mark.system

STUDENTS = [f"s{number:03}" for number in range(300)]
DUE = datetime(2027, 2, 1, 12, tzinfo=UTC)
NOTEBOOK_COUNT = 10  # distinct sets of answers in each lab
LAB1 = FAST_LABS[0]
UNDETECTED_ANSWER = (
    "def relu(z):\n    return np.where(np.asarray(z) == -7777.5, 1, np.maximum(z, 0))"
)
NEW_TEST = '''```python
# HIDDEN
def test_one_more_input(env):
    """relu is right on one more input."""
    import numpy as np
    from neuronkit.checks import expect

    expect(env, "relu", np.array([-7777.5]), gives=[0])
```

'''


def grade_directly(course, lab, notebooks):
    """Each notebook's scores by question, from the judge alone, with no gradebook."""
    jobs = [
        Job(str(index), Submission("a", [Cell(*c) for c in enumerate(get_code_sources(nb), 1)]))
        for index, nb in enumerate(notebooks)
    ]
    backend = Backend(
        Course(course, read_settings(course / "assignments/course.toml"), True), print
    )
    bundle = Bundle(course / "dist" / lab / "gradescope.zip")
    results = dict(backend.grade(bundle, jobs, []))
    scores = [{q.name: q.score for q in results[job.key].questions} for job in jobs]
    return scores, bundle.lab.max_score


def test_a_term_of_300_students(release, tmp_path):
    rng, releases = random.Random(0), {lab: release(lab) for lab in FAST_LABS}
    course = shutil.copytree(releases[LAB1].course, tmp_path / "course")
    config = course / "assignments/course.toml"
    weights = {lab: index + 1 for index, lab in enumerate(FAST_LABS)}
    for lab, weight in weights.items():
        settings = f"[labs.{lab}]\ndue = {DUE.isoformat()}\nweight = {weight}"
        replace_in_file(config, f"\n[labs.{lab}]", f"\n{settings}")
    config.write_text(f"{config.read_text()}\n{LATE_POLICY}")
    roster = "".join(f"Sample {sid},{sid},{sid}@example.edu\n" for sid in STUDENTS)
    write_files(course, {"roster.csv": f"Name,SID,Email\n{roster}"})

    def run(*arguments):
        return run_neuronlab(*arguments, cwd=course).stdout

    notebooks, uploads = {}, {}  # uploads: (student, time, notebook index or None), by lab
    for lab, built in releases.items():
        generated = generate_class(built.solved, built.catalogue, NOTEBOOK_COUNT, 0.7, rng)
        notebooks[lab] = [notebook for _, notebook in generated]
        if lab == LAB1:
            notebooks[lab][0] = built.replace_answer("relu", UNDETECTED_ANSWER)
        indexes = range(NOTEBOOK_COUNT)
        first = [(sid, DUE - timedelta(hours=5), rng.choice(indexes)) for sid in STUDENTS[:285]]
        second = [
            (sid, DUE + timedelta(minutes=rng.randint(-60, 5000)), rng.choice([*indexes, None]))
            for sid in rng.sample(STUDENTS[2:285], 40)
        ]
        second += [(sid, DUE + timedelta(hours=30), 1) for sid in STUDENTS[285:295]]
        uploads[lab] = first + second
        for name, download in (("first", first), ("second", second)):
            submissions = []
            for sid, time, index in download:
                notebook = TRUNCATED_NOTEBOOK if index is None else notebooks[lab][index]
                # Equal submissions are graded once, so make some of them differ.
                if lab == LAB1 and index is not None and sid.endswith(("0", "5")):
                    notebook = insert_cells(notebook, last=[f"# {sid}"])
                submissions.append((sid, time.strftime("%F %T.000000000 Z"), notebook))
            write_files(course, {f"{name}.zip": create_zip(create_gradescope_export(submissions))})
        run("grade", lab, "first.zip", "--roster", "roster.csv")
        run("grade", lab, "second.zip")

    extension = DUE + timedelta(hours=24)
    run("extend", f"grades/{LAB1}", "s290", "--due", extension.isoformat(), "--reason", "Ill")
    run("override", f"grades/{LAB1}", "s000", "--question", "gelu", "--points", 1, "--reason", "x")
    run("excuse", f"grades/{FAST_LABS[1]}", "s001", "--reason", "Away")
    replace_in_file(config, f"\n[labs.{LAB1}]", f"\n[labs.{LAB1}]\npoints = {{ softmax = 25 }}")
    assert "(softmax " in run("grade", LAB1)
    master = course / f"assignments/{LAB1}.md"
    text = master.read_text()
    offset = text.index("```otter\n# END TESTS", text.index("name: relu\n"))
    master.write_text(text[:offset] + NEW_TEST + text[offset:])
    assert "(relu " in run("grade", LAB1)
    run("gradebook", *(f"grades/{lab}" for lab in FAST_LABS), "--out", "term.csv")

    expected = {sid: {} for sid in STUDENTS}
    max_scores = {}
    for lab in FAST_LABS:
        scores, max_scores[lab] = grade_directly(course, lab, notebooks[lab])
        for sid, time, index in sorted(uploads[lab], key=lambda upload: upload[1]):
            if index is not None:
                overrides = {"gelu": 1} if (lab, sid) == (LAB1, "s000") else {}
                delay = time - (extension if (lab, sid) == (LAB1, "s290") else DUE)
                days = math.ceil(delay / timedelta(days=1)) if delay > timedelta(minutes=15) else 0
                expected[sid][lab] = sum((scores[index] | overrides).values()) * (1 - days / 10)
    rows = read_csv(course / "term.csv")
    del expected["s001"][FAST_LABS[1]]  # excused
    assert [row["student"] for row in rows] == STUDENTS
    for row in rows:
        points = expected[row["student"]]
        labs = [lab for lab in FAST_LABS if (lab, row["student"]) != (FAST_LABS[1], "s001")]
        weighted = sum(weights[lab] * points.get(lab, 0) / max_scores[lab] for lab in labs)
        total = 100 * weighted / sum(weights[lab] for lab in labs)
        actual = {name: float(row[name]) for name in (*FAST_LABS, "total") if row[name]}
        assert actual == pytest.approx(points | {"total": total}, abs=1e-4), row["student"]
