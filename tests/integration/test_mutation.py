"""`neuronlab build --mutate` finds the small changes to right answers that the tests miss."""

import pytest

from autograder.build.mutation.operators import generate_mutants
from support import replace_in_file, write_files
from support.courses import create_course, invoke_neuronlab

MASTER = '''```otter
# ASSIGNMENT CONFIG
files: [limit.txt]
```

```python
%matplotlib inline
LIMIT = float(open("limit.txt").read())
```

```otter
# BEGIN QUESTION
name: cap
```

```otter
# BEGIN SOLUTION
```

```python
def cap(x):
    return LIMIT if x > LIMIT else x * x  # SOLUTION
```

```otter
# END SOLUTION
```

```otter
# BEGIN TESTS
```

```python
def test_values():
    """cap is right."""
    from neuronkit.checks import Call

    yield Call("cap", 9.0, gives=4.0)
    yield Call("cap", 0.0, gives=0.0)
```

```otter
# END TESTS
```

```otter
# END QUESTION
```
'''


def test_survivors_are_listed_until_they_are_caught_or_accepted(tmp_path):
    course = create_course(tmp_path / "course")
    files = {"course.toml": "[labs.caps]\n", "caps.md": MASTER, "limit.txt": "4"}
    write_files(course / "assignments", files)
    report = invoke_neuronlab("build", "caps", "--mutate", cwd=course, code=1).stdout
    assert "cap/solution: x * x -> x + x\n" in report
    assert "x > LIMIT -> x < LIMIT" not in report  # it loses marks
    assert "1 behave like their original" in report  # `x >= LIMIT`

    case = 'yield Call("cap", 2.0, gives=4.0)\n    yield Call("cap", 0.0'
    replace_in_file(course / "assignments/caps.md", 'yield Call("cap", 0.0', case)
    accepted = 'ACCEPTED_MUTANTS = {"cap/... -> x + x": "A reason."}\n'
    write_files(course, {"solutions/mistakes/caps.py": accepted})
    report = invoke_neuronlab("build", "caps", "--question", "cap", "--mutate", cwd=course).stdout
    assert "1 are in ACCEPTED_MUTANTS, 0 behave differently" in report


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("a < b", {"a <= b", "a > b"}),
        ("a - b", {"a + b", "a", "b"}),
        ("x.sum(axis=-1)", {"x", "x.sum()", "x.mean(axis=-1)", "x.sum(axis=0)", "x.sum(axis=1)"}),
        ("w.T", {"w"}),
    ],
)
def test_each_mutant_differs_from_the_code_in_one_node(code, expected):
    mutants = [mutant.code.removeprefix("y = ") for mutant in generate_mutants(f"y = {code}")]
    assert expected <= {*mutants}
    assert len({code, *mutants}) == len(mutants) + 1


def test_printing_and_annotations_are_not_mutated():
    assert [*generate_mutants("def f(x: list[1 + 1]):\n    print(x + 1)\n    assert x > 0")] == []
