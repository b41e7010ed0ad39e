"""A lab on another subject, with a DataFrame question and a class, and without any probe."""

import shutil
import zipfile

import pytest

from autograder.catalogue import Answer
from autograder.course.samples import insert_answers
from autograder.judge.bundle import Bundle
from support import Release, replace_in_file
from support.courses import append_text, create_course, invoke_neuronlab
from support.masters import render_question
from support.service import get_failed_questions, grade_notebooks

LAB = "lending"
REFERENCE = """
import pandas as pd

from reference import hidden_rng


def create_loans():
    rng = hidden_rng("loans")
    genres = rng.permutation(["crime", "poetry", "travel"] * 4)
    return pd.DataFrame({"genre": genres, "days": rng.permutation(range(3, 39, 3))})


def summarize(loans):
    groups = {genre: loans.days[loans.genre == genre] for genre in set(loans.genre)}
    rows = {genre: (len(days), days.sum() / len(days)) for genre, days in groups.items()}
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["loans", "mean_days"])
    return table.assign(pace=["slow" if days > 20 else "quick" for days in table.mean_days])
"""
SUMMARY = """
def summarize(loans):
    # BEGIN SOLUTION
    table = loans.groupby("genre").days.agg(loans="size", mean_days="mean")
    return table.assign(pace=table.mean_days.gt(SLOW_DAYS).map({True: "slow", False: "quick"}))
    # END SOLUTION
"""
SUMMARY_TESTS = [
    '''
def test_example():
    """summarize gives one row for each genre."""
    import pandas as pd
    from neuronkit.checks import Call

    loans = pd.DataFrame({"genre": ["art", "law", "art"], "days": [2, 30, 5]})
    columns = {"loans": [2, 1], "mean_days": [3.5, 30], "pace": ["quick", "slow"]}
    return Call("summarize", loans, gives=pd.DataFrame(columns, index=["art", "law"]))
''',
    '''
# HIDDEN
def test_other_loans():
    """summarize is right on other loans, and leaves them unchanged."""
    from neuronkit.checks import Call
    from reference.lending import create_loans, summarize

    return Call("summarize", create_loans(), gives=summarize, unchanged=True)
''',
    '''
# HIDDEN
def test_missing_values():
    """A loan without a genre is left out. One without days is counted, but not averaged."""
    import pandas as pd
    from neuronkit.checks import Call

    loans = pd.DataFrame({"genre": ["art", None, "art", "law"], "days": [4, 9, None, None]})
    columns = {"loans": [2, 1], "mean_days": [4, None], "pace": ["quick", "quick"]}
    return Call("summarize", loans, gives=pd.DataFrame(columns, index=["art", "law"]))
''',
]
RANKING = """
def rank_genres(loans):
    return summarize(loans).mean_days.sort_values(ascending=False)  # SOLUTION
"""
RANKING_TESTS = [
    '''
# HIDDEN
def test_ranking():
    """rank_genres starts with the longest mean loan."""
    import pandas as pd
    from neuronkit.checks import Call, Expected, Solution

    loans = pd.DataFrame({"genre": ["art", "law", "sea", "art"], "days": [2, 30, 1, 5]})
    return Call("rank_genres", loans, gives=Expected(Solution("rank_genres"), ordered=True))
'''
]
SHELF = """
class Shelf:
    def __init__(self, copies):
        self.copies = copies
        self.borrowers = []

    def lend(self, name):
        # BEGIN SOLUTION
        if len(self.borrowers) == self.copies:
            raise LookupError("no copy is left")
        self.borrowers.append(name)
        return self.copies - len(self.borrowers)
        # END SOLUTION
"""
SHELF_TESTS = [
    '''
# HIDDEN
def test_lending():
    """lend returns the number of copies left, and refuses when there is none."""
    from neuronkit.checks import Instance, Raises, Solution

    for copies in (1, 3):
        shelf = Instance("Shelf", copies)
        for name in ["Ann", "Bo", "Cy"][:copies]:
            shelf.call("lend", name, gives=Solution("Shelf"))
        shelf.call("lend", "Di", gives=Raises(LookupError))
        yield shelf.read("borrowers", gives=["Ann", "Bo", "Cy"][:copies])
'''
]
FIELDS_TESTS = [
    '''
# HIDDEN
def test_fields():
    """text_fields lists the right fields."""
    from neuronkit.checks import Choices

    return Choices("text_fields", ["genre", "days", "pace"], equals={"genre", "pace"})
'''
]
CATALOGUE = '''
from autograder.catalogue import mistake


@mistake("shelf", methods_of="Shelf")
def no_limit():
    """A copy is lent even when none is left."""

    def lend(self, name):
        self.borrowers.append(name)
        return self.copies - len(self.borrowers)
'''


def wrap_summary(expression, statement="pass"):
    return (
        "def summarize(loans, solved=summarize):\n"
        f"    table = solved(loans)\n    {statement}\n    return {expression}"
    )


def edit_shelf(old, new):
    assert old in SHELF
    return SHELF.replace(old, new)


# By question, the code that each answer adds to the question's solution.
RIGHT_ANSWERS = {
    "summary": {
        "solution": "",
        "rows_reversed": wrap_summary("table[::-1]"),
        "columns_reversed": wrap_summary("table[table.columns[::-1]]"),
        "other_dtypes": wrap_summary("table.astype({'loans': 'Float32', 'pace': 'category'})"),
    },
    "ranking": {
        "own_extra_parameter": "def summarize(loans, column=None, solved=summarize):\n"
        "    return solved(loans)[column] if column else solved(loans)\n"
        "def rank_genres(loans):\n    return summarize(loans, 'mean_days').nlargest(99)"
    },
    "shelf": {"subclass_raised": edit_shelf("LookupError", "IndexError")},
    "fields": {"typed_as_text": "text_fields = 'Pace and genre'"},
}
WRONG_ANSWERS = {
    "summary": {
        "labels_swapped": wrap_summary("table.set_axis(table.index[::-1])"),
        "column_renamed": wrap_summary("table.rename(columns={'loans': 'count'})"),
        "index_reset": wrap_summary("table.reset_index(drop=True)"),
        "text_wrong": wrap_summary("table.assign(pace=table.pace.str.upper())"),
        "bare_values": wrap_summary("table.to_numpy()"),
        "input_changed": wrap_summary("table", "loans['seen'] = True"),
        "missing_filled": wrap_summary("table.fillna(0)"),
        "unknown_column": wrap_summary("table['Days']"),
        "text_method": wrap_summary("table.pace.upper()"),
        "missing": "del summarize, SLOW_DAYS",
    },
    "ranking": {"unsorted": "rank_genres = lambda loans: summarize(loans).mean_days"},
    "shelf": {
        "other_exception": edit_shelf("LookupError", "ValueError"),
        "never_raises": edit_shelf("raise", "return"),
        "shared_list": edit_shelf("borrowers = []", "borrowers = SHARED") + "SHARED = []",
        "count_off_by_one": edit_shelf("return self.copies", "return 1 + self.copies"),
    },
    "fields": {"option_omitted": "text_fields = ['genre']"},
}


@pytest.fixture(scope="module")
def lending(tmp_path_factory):
    course = create_course(tmp_path_factory.mktemp("lending") / "course")
    append_text(course / "assignments/course.toml", f"\n[labs.{LAB}]\n")
    (course / f"solutions/reference/{LAB}.py").write_text(REFERENCE)
    (course / f"solutions/mistakes/{LAB}.py").write_text(CATALOGUE)
    (course / f"assignments/{LAB}.md").write_text(
        "# A lending library\n\n```python\nimport pandas as pd\n\nSLOW_DAYS = 20\n```\n\n"
        + render_question("summary", SUMMARY, SUMMARY_TESTS)
        + render_question("ranking", RANKING, RANKING_TESTS)
        + render_question("shelf", SHELF, SHELF_TESTS)
        + render_question("fields", "text_fields = {'genre', 'pace'}  # SOLUTION", FIELDS_TESTS)
    )
    invoke_neuronlab("build", LAB, cwd=course)
    return Release(course, LAB)


def test_right_answers_pass_and_each_wrong_one_fails_its_own_question_alone(lending):
    answers = [
        Answer(
            name=name, question=question, code=code, right=group is RIGHT_ANSWERS, hint="", line=0
        )
        for group in (RIGHT_ANSWERS, WRONG_ANSWERS)
        for question, codes in group.items()
        for name, code in codes.items()
    ]
    notebooks = {answer.name: insert_answers(lending.solved, [answer]) for answer in answers}
    results = grade_notebooks(Bundle(lending.bundle), notebooks)
    assert {name: get_failed_questions(result) for name, result in results.items()} == {
        answer.name: set() if answer.right else {answer.question} for answer in answers
    }
    public_case, hidden_case, _ = results["text_wrong"].questions[0].cases
    assert "in row 'art', column 'pace', is 'QUICK', but should be 'quick'" in public_case.feedback
    assert hidden_case.hint.endswith("The text differs only in upper and lower case.")
    assert "no column or row" in results["unknown_column"].questions[0].cases[1].hint
    assert "under `.str`" in results["text_method"].questions[0].cases[1].hint


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        (', methods_of="Shelf"', "", "To replace the method `lend`"),
        ("def lend", "def lendd", "no `lendd` to replace. Did you mean lend?"),
    ],
)
def test_a_mistake_that_replaces_no_method_is_refused(lending, tmp_path, old, new, advice):
    course = shutil.copytree(lending.bundle.parents[2], tmp_path / "course")
    replace_in_file(course / f"solutions/mistakes/{LAB}.py", old, new)
    refusal = invoke_neuronlab("build", LAB, "--question", "shelf", cwd=course, code=1).stderr
    assert advice in refusal


def test_the_handout_holds_no_working_version(lending):
    with zipfile.ZipFile(lending.bundle) as bundle, zipfile.ZipFile(lending.handout) as handout:
        assert b"groupby('genre')" in bundle.read("tests/ranking.py")
        assert not any(b".days.agg(" in handout.read(name) for name in handout.namelist())
