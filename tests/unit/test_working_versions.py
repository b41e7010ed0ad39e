"""What the build embeds in hidden tests, and how a question's requests are sent."""

import pickle

import pytest

from autograder.build.cases import compile_cases
from autograder.build.master import read_master
from autograder.build.otter_config import read_otter_config
from neuronkit.runtime.otter_tests import Question
from neuronkit.runtime.rpc import RemoteEnvironment, handle_request
from support.masters import render_question

DOUBLE = """
FACTOR = 2  # SOLUTION NO PROMPT

def double(x):
    return FACTOR * x + offsets[0]  # SOLUTION
"""
QUADRUPLE = "def quadruple(x):\n    return double(double(x))  # SOLUTION"
NOTEBOOK = "offsets = [0]\ndouble = lambda x: x\nquadruple = lambda x: double(double(x))"


class RecordingEnvironment(RemoteEnvironment):
    def __init__(self, code):
        super().__init__({}, [], float("inf"))
        self.namespace, self.batches = {}, []
        exec(code, self.namespace)

    def send_all(self, requests):
        self.batches.append([pickle.dumps(request) for request in requests])
        return [handle_request(self.namespace, pickle.loads(item)) for item in self.batches[-1]]


def create_question(directory, *bodies, hidden=True):
    """The second question of a lab, with one test for each of `bodies`."""
    tests = [
        f"{'# HIDDEN' * hidden}\ndef test_{index}({'env' * ('env' in body)}):\n"
        f"    from neuronkit.checks import Call, Solution, expect\n    {body}"
        for index, body in enumerate(bodies)
    ]
    (directory / "lab.md").write_text(
        "```python\noffsets = [0]\n```\n\n"
        + render_question("double", DOUBLE, [])
        + render_question("quadruple", QUADRUPLE, tests)
    )
    master = read_master(directory / "lab.md")
    cases = compile_cases(master.questions[1], read_otter_config(master), master)
    (directory / "quadruple.py").write_text(
        "from otter.test_files import test_case\nname = 'quadruple'\n"
        + "".join(f"@test_case(hidden={hidden})\n{case.code}\n" for case in cases)
    )
    return Question(directory / "quadruple.py")


@pytest.mark.parametrize(
    ("body", "hidden", "status"),
    [
        ("return Call('quadruple', 1, gives=4)", True, "passed"),
        ("expect(env, 'quadruple', 1, gives=4)", True, "passed"),
        ("return Call('quadruple', 1, gives=4)", False, "failed"),
        ("return Call('quadruple', 1, gives=4, swap={})", True, "failed"),
        ("return Call('double', 1, gives=2)", True, "failed"),
        ("return Call('double', 1, gives=Solution('double'))", False, "grader_error"),
    ],
)
def test_only_a_hidden_case_replaces_an_earlier_answer(tmp_path, body, hidden, status):
    env = RecordingEnvironment(NOTEBOOK)
    question = create_question(tmp_path, body, hidden=hidden)
    question.prepare()
    assert [outcome.status for outcome in question.run(env, hidden=hidden)] == [status]
    assert env.namespace["double"](1) == 1
    payload = b"".join(item for batch in env.batches for item in batch)
    assert (b"FACTOR" in payload) == (status == "passed")


def test_the_solution_of_the_current_question_cannot_be_sent(tmp_path):
    body = "expect(env, 'quadruple', 1, gives=4, swap={'double': Solution('quadruple')})"
    (outcome,) = create_question(tmp_path, body).run(RecordingEnvironment(NOTEBOOK), hidden=True)
    assert "would reach the notebook before its question is graded" in outcome.message


def test_cases_as_data_are_computed_once_and_sent_together(tmp_path, capsys):
    body = "print('computed'); return [Call('quadruple', x, gives=4 * x) for x in (1, 2)]"
    question = create_question(tmp_path, body, body, body)
    for env in (RecordingEnvironment(NOTEBOOK), RecordingEnvironment(NOTEBOOK)):
        assert {outcome.status for outcome in question.run(env, hidden=True)} == {"passed"}
        assert [len(batch) for batch in env.batches] == [6]
    assert capsys.readouterr().out.count("computed") == 3
