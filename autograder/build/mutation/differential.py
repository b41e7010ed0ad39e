"""Compare mutants with their originals, on perturbations of the inputs that the tests use.

This runs as a subprocess in the notebook's working directory, with the lab's packages on its
PYTHONPATH and the directory of tests as its argument. It executes the instructor's own code only,
without confinement.
"""

import copy
import functools
import random
import signal
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from autograder.course.magics import mask_magics
from neuronkit.checks import format_value
from neuronkit.runtime.otter_tests import Question
from neuronkit.runtime.rpc import Namespace, Reply, Request, handle_request

PERTURBATION_COUNT = 12  # of each request
MAX_REQUEST_COUNT = 16  # of each question
CALL_TIMEOUT_SECONDS = 1
RTOL, ATOL = 2e-3, 1e-5  # above float32 rounding


class Comparison(msgspec.Struct, frozen=True):
    question: str
    original: str
    mutant: str


class ComparisonBatch(msgspec.Struct, frozen=True):
    solved_cells: list[str]
    comparisons: list[Comparison]


def find_differences(batch: ComparisonBatch) -> Iterator[str]:
    """For each comparison, an input on which the mutant differs from both right answers, or ""."""
    namespace: Namespace = {"__name__": "__main__"}
    for source in batch.solved_cells:
        with suppress(Exception):  # a stock master's cell may fail, and a cell magic does
            exec(mask_magics(source), namespace)
    solved = dict(namespace)

    @functools.cache
    def get_requests(question: str) -> list[Request]:
        _load_answer(namespace, solved, "")
        return _generate_requests(Question(Path(sys.argv[1], f"{question}.py")), namespace)

    @functools.lru_cache(maxsize=3)  # consecutive mutants share their original and the solution
    def collect_replies(question: str, code: str) -> list[Reply]:
        requests = get_requests(question)
        _load_answer(namespace, solved, code)
        return [_run_request(namespace, request) for request in requests]

    for item in batch.comparisons:
        expected = collect_replies(item.question, item.original)
        actual = collect_replies(item.question, item.mutant)
        differences = (
            f"{format_value(request.args)} gives {format_value(new.value)}, "
            f"not {format_value(old.value)}"
            for request, old, new, worked in zip(
                get_requests(item.question),
                expected,
                actual,
                collect_replies(item.question, ""),
                strict=True,
            )
            # Where the original fails, the perturbation has left the question's domain.
            if not old.failure
            and all(_is_different(new.value, right.value) for right in (old, worked))
        )
        yield next(differences, "")


def _load_answer(namespace: Namespace, solved: Namespace, code: str) -> None:
    namespace.clear()
    namespace.update(solved)
    _seed_generators()
    with suppress(Exception):  # the grader also keeps what ran before a failing statement
        exec(code, namespace)


def _seed_generators() -> None:
    random.seed(0)
    np.random.seed(0)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(0)


def _generate_requests(question: Question, namespace: Namespace) -> list[Request]:
    outcomes = question.run(namespace, hidden=True) + question.run(namespace, hidden=False)
    originals = [request for outcome in outcomes for request, _ in outcome.transcript]
    rng = np.random.default_rng(0)
    perturbed = [
        replace(request, args=_perturb_value(request.args, index, rng))
        for request in originals[:MAX_REQUEST_COUNT]
        if len(request.args) > 1
        for index in range(PERTURBATION_COUNT)
    ]
    return originals + perturbed


def _perturb_value(value: Any, index: int, rng: np.random.Generator) -> Any:
    """Change the floats in `value`, within their own range, so that they stay valid inputs."""
    if type(value) in (list, tuple):
        return type(value)(_perturb_value(item, index, rng) for item in value)
    if type(value) is dict:
        return {key: _perturb_value(item, index, rng) for key, item in value.items()}
    if type(value) is float:
        return value * float(rng.uniform(0.05, 1))
    is_float_array = isinstance(value, np.ndarray) and value.dtype.kind == "f"
    if not is_float_array or not np.isfinite(value).all() or np.isin(value, (0, 1)).all():
        return value  # labels, indexes and sizes have constraints that are unknown here
    match index % 4:
        case 0:
            changed = rng.uniform(value.min(), value.max(), value.shape)
        case 1:
            changed = value * 10 ** rng.uniform(-2, 0, value.shape)
        case 2:
            changed = rng.choice(value.ravel(), value.shape)  # creates ties
        case _:
            changed = np.clip(np.round(value), value.min(), value.max())  # creates exact zeros
    return np.asarray(changed, dtype=value.dtype)


def _raise_timeout(*_: object) -> None:
    raise TimeoutError


def _run_request(namespace: Namespace, request: Request) -> Reply:
    _seed_generators()
    signal.setitimer(signal.ITIMER_PROF, CALL_TIMEOUT_SECONDS)
    try:
        return handle_request(namespace, copy.deepcopy(request))
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)


def _is_different(actual: Any, expected: Any) -> bool:
    if isinstance(actual, dict) and isinstance(expected, dict):
        return any(_is_different(actual.get(key), item) for key, item in expected.items())
    try:
        left, right = (np.squeeze(np.asarray(item, dtype=float)) for item in (actual, expected))
    except TypeError, ValueError:
        if isinstance(actual, list) and isinstance(expected, list) and len(actual) == len(expected):
            return any(map(_is_different, actual, expected, strict=True))
        return repr(actual) != repr(expected)
    if left.shape != right.shape:
        return True
    return bool((np.isfinite(right) & ~np.isclose(left, right, RTOL, ATOL)).any())


def main() -> None:
    batch = msgspec.json.decode(sys.stdin.buffer.read(), type=ComparisonBatch)
    signal.signal(signal.SIGPROF, _raise_timeout)
    with redirect_stdout(sys.stderr):
        differences = list(find_differences(batch))
    sys.stdout.buffer.write(msgspec.json.encode(differences))


if __name__ == "__main__":
    main()
