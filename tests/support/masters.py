"""Run a master's solution and test cases in this process, without a build."""

import re
from functools import cached_property

from autograder.build.cases import compile_cases
from autograder.build.master import read_master
from autograder.build.otter_config import read_otter_config
from autograder.catalogue import Answer
from support import REPOSITORY


def list_catalogue_entries(module):
    return {name: entry for name, entry in vars(module).items() if isinstance(entry, Answer)}


def render_question(name, solution, tests):
    blocks = [
        ("otter", f"# BEGIN QUESTION\nname: {name}"),
        ("otter", "# BEGIN SOLUTION"),
        ("python", solution),
        ("otter", "# END SOLUTION"),
        ("otter", "# BEGIN TESTS"),
        *(("python", test) for test in tests),
        ("otter", "# END TESTS"),
        ("otter", "# END QUESTION"),
    ]
    return "".join(f"```{language}\n{code.strip()}\n```\n\n" for language, code in blocks)


def _find_code_cells(text):
    return re.findall(r"```python\n(.*?)```", text, re.DOTALL)


class Master:
    def __init__(self, lab):
        self.path = REPOSITORY / "assignments" / f"{lab}.md"
        self.text = self.path.read_text(encoding="utf-8")

    @cached_property
    def solution(self):
        cells = _find_code_cells(self.text)
        skipped = re.compile(r"(?m)^((\w+ = )?show\.|def test_|# IGNORE)")
        code = [cell for cell in cells if not skipped.search(cell)]
        return compile("\n".join(code), "solution", "exec")

    @cached_property
    def cases(self):
        """The tests as functions of `env` by name, for each (question, is_hidden)."""
        master, cases = read_master(self.path), {}
        config = read_otter_config(master)
        for question in master.questions:
            for case in compile_cases(question, config, master):
                exec(case.code, {}, cases.setdefault((question.name, case.hidden), {}))
        return cases

    def run_solution(self, code=""):
        """The namespace of the solved notebook, after `code` has run in it."""
        namespace = {}
        exec(self.solution, namespace)
        exec(code, namespace)
        return namespace

    def collect_failures(self, question, code, hidden=True):
        """The error of each case that fails after `code`, by its name without `test_`."""
        env, failures = self.run_solution(code), {}
        for name, case in self.cases[question, hidden].items():
            try:
                case(env)
            except AssertionError as error:
                failures[name.removeprefix("test_")] = error
        return failures
