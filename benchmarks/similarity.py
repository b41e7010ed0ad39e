"""Measure answer groups and similarity on real attempts, beside copydetect.

python -m benchmarks.similarity ATTEMPTS.json.gz

The file maps each question to its `setup`, `tests` (pairs of a call and its result) and `attempts`.
Attempts are executed without confinement, so use a data set that you trust.
"""

import ast
import gzip
import json
import random
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import redirect_stdout
from itertools import accumulate
from pathlib import Path
from typing import Any

import click
from copydetect import CopyDetector

from autograder.analysis.features import SubmissionFeatures, compute_features, normalize_answers
from autograder.analysis.groups import group_answers
from autograder.analysis.similarity import find_similar_pairs
from autograder.models import CaseResult, Cell, LabInfo, Limits, QuestionResult, Submission
from autograder.storage import compute_digest

type Sources = dict[str, str]  # source by question
type Pair = frozenset[str]
COVERED_SHARE = 0.8


def run_attempt(name: str, question: dict[str, Any], source: str) -> QuestionResult:
    outputs = []
    for call, expected in question["tests"]:
        namespace: dict[str, Any] = {"print": lambda *args, **kwargs: None}
        try:
            exec(f"{question['setup']}\n{source}", namespace)
            actual = eval(call, namespace)
            outputs.append("" if actual == ast.literal_eval(expected) else repr(actual))
        except Exception as error:
            outputs.append(type(error).__name__)
    cases = [CaseResult("", "", True, 1, "failed" if output else "passed") for output in outputs]
    return QuestionResult(name, outputs.count(""), len(outputs), cases, compute_digest(outputs))


def disguise_source(source: str, question: str, rng: random.Random) -> str:
    """Rename every local, reformat, and add comments and a docstring."""
    tree = ast.parse(source)
    nodes = list(ast.walk(tree))
    bound = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    names = {name: f"value_{rng.randrange(10**6)}" for name in sorted(bound - {question})}
    for node in nodes:
        if isinstance(node, ast.Name):
            node.id = names.get(node.id, node.id)
        elif isinstance(node, ast.arg):
            node.arg = names.get(node.arg, node.arg)
        elif isinstance(node, ast.FunctionDef):
            node.body.insert(0, ast.Expr(ast.Constant("My own words.")))
    return "\n".join(
        f"{line}  # step {index}\n" if line.endswith(":") else line
        for index, line in enumerate(ast.unparse(tree).split("\n"))
    )


def analyse_class(
    data: dict[str, Any], submissions: dict[str, Sources]
) -> tuple[dict[str, SubmissionFeatures], dict[str, list[int]]]:
    names = {name: [name] for name in data}
    lab = LabInfo("", "", dict.fromkeys(data, 1), {}, "", Limits(), "visible", names)
    features = {}
    grams: dict[str, list[int]] = {}
    for key, sources in submissions.items():
        results = [run_attempt(name, data[name], source) for name, source in sources.items()]
        cells = [Cell(number, source) for number, source in enumerate(sources.values(), 1)]
        codes = normalize_answers(Submission("", cells), lab)
        features[key] = compute_features(
            {q: code.digest for q, code in codes.items()}, results, lab
        )
        grams |= {code.digest: code.grams for code in codes.values()}
    return features, grams


def rank_with_copydetect(submissions: dict[str, Sources]) -> list[Pair]:
    with tempfile.TemporaryDirectory() as directory, redirect_stdout(None):
        for key, sources in submissions.items():
            Path(directory, f"{key}.py").write_text("\n".join(sources.values()), encoding="utf-8")
        detector = CopyDetector(test_dirs=[directory], extensions=["py"], silent=True, display_t=0)
        detector.run()
        found = sorted(detector.get_copied_code_list(), key=lambda item: -item[0] - item[1])
    return list(dict.fromkeys(frozenset(Path(path).stem for path in item[2:4]) for item in found))


def list_attempts(question: dict[str, Any]) -> list[str]:
    return [attempt["source"] for attempt in question["attempts"] if not attempt["endless"]]


def measure_groups(data: dict[str, Any]) -> Iterator[str]:
    for name, question in data.items():
        submissions = {str(i): {name: source} for i, source in enumerate(list_attempts(question))}
        features, _ = analyse_class(data, submissions)
        groups = group_answers({key: answers[name] for key, answers in features.items()})
        sizes = sorted((group.size for group in groups if group.is_wrong), reverse=True)
        count = sum(total < COVERED_SHARE * sum(sizes) for total in accumulate(sizes)) + 1
        yield f"{name}: {count} of {len(sizes)} groups cover 80% of {sum(sizes)} wrong answers"


def measure_similarity(data: dict[str, Any], size: int, copy_count: int, seed: int) -> Counter[str]:
    rng = random.Random(seed)
    samples = {name: rng.sample(list_attempts(question), size) for name, question in data.items()}
    submissions = {f"s{i}": {name: samples[name][i] for name in data} for i in range(size)}
    planted = set()
    for key in rng.sample(sorted(submissions), copy_count):
        sources = submissions[key].items()
        submissions[f"{key}copy"] = {q: disguise_source(source, q, rng) for q, source in sources}
        planted.add(frozenset([key, f"{key}copy"]))
    features, grams = analyse_class(data, submissions)
    start = time.process_time()
    reported = [frozenset([p.first, p.second]) for p in find_similar_pairs(features, grams)]
    middle = time.process_time()
    baseline = rank_with_copydetect(submissions)
    end = time.process_time()
    ranked = [frozenset([p.first, p.second]) for p in find_similar_pairs(features, grams, 1e-9)]
    counts = Counter(
        (q, a.code_digest) for answers in features.values() for q, a in answers.items()
    )
    # A copy whose answers each occur elsewhere in the class cannot be told from a coincidence.
    distinctive = {
        pair
        for pair in planted
        if any(counts[q, answer.code_digest] == 2 for q, answer in features[min(pair)].items())
    }
    return Counter(
        {
            "planted copies": copy_count,
            "planted among as many top pairs": len(planted.intersection(ranked[:copy_count])),
            "planted with an answer that no third student has": len(distinctive),
            "of those, among as many top pairs": len(distinctive.intersection(ranked[:copy_count])),
            "planted among reported pairs": len(planted.intersection(reported)),
            "reported pairs": len(reported),
            "copydetect: planted among as many top pairs": len(planted & {*baseline[:copy_count]}),
            "CPU ms": round(1000 * (middle - start)),
            "copydetect: CPU ms": round(1000 * (end - middle)),
        }
    )


@click.command()
@click.argument("path", type=click.Path(exists=True, path_type=Path))
@click.option("--size", default=100, help="Students in each class, before the copies are added.")
@click.option("--copies", default=10, help="Disguised copies planted in each class.")
@click.option("--classes", default=10)
@click.option("--seed", default=0)
def main(path: Path, size: int, copies: int, classes: int, seed: int) -> None:
    data = json.loads(gzip.decompress(path.read_bytes()))
    print(*measure_groups(data), sep="\n")
    runs = (measure_similarity(data, size, copies, seed + index) for index in range(classes))
    for name, total in sum(runs, Counter()).items():
        print(f"{name}: {total}")


if __name__ == "__main__":
    main()
