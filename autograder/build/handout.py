"""The contents of `student.zip`."""

import json
import re
from pathlib import PurePosixPath
from typing import Any

import msgspec

from autograder.build.bundle import BundleContents
from autograder.build.files import Files, add_prefix, read_python_sources
from autograder.build.imports import find_imports
from autograder.build.requirements import list_importable_packages
from autograder.course.paths import Course
from autograder.course.samples import encode_notebook
from autograder.course.sources import (
    HANDOUT_DOCUMENT_PATHS,
    HANDOUT_REQUIREMENTS_PATH,
    read_shared_file,
)

TORCH_REQUIREMENT = re.compile(r"^torch(?![\w-]).*\n?", re.MULTILINE)


def generate_student_files(contents: BundleContents, catalogue: dict[str, Any]) -> dict[str, bytes]:
    """The blank notebook and its public tests. `catalogue` is the part that students may have."""
    info, assigned = contents.info, contents.assigned
    modules = {PurePosixPath(name).parts[0].removesuffix(".py") for name in contents.config.files}
    metadata = {
        "questions": list(assigned.cases),
        "answers": info.answers[info.name],
        "packages": sorted({*list_importable_packages(info), *filter(str.isidentifier, modules)}),
        "limits": msgspec.to_builtins(info.limits),
        "question_answers": info.question_answers,
        "preload_modules": info.preload_modules,
        "requirements": info.requirements,
        "cell_prelude": "",  # students do not get the grader's seed
        "files": [*contents.config.files, *contents.config.student_files],
        **catalogue,
    }
    return {
        f"{info.name}.ipynb": encode_notebook(assigned.blank),
        f"tests/{info.name}/lab.json": json.dumps(metadata, ensure_ascii=False).encode() + b"\n",
        **{f"tests/{info.name}/{name}": source for name, source in assigned.public_tests.items()},
    }


def collect_handout_files(course: Course, contents: BundleContents, generated: Files) -> Files:
    packages = contents.packages
    files = {
        **{
            PurePosixPath(path).name: read_shared_file(course, path)
            for path in HANDOUT_DOCUMENT_PATHS
        },
        **contents.config.files,
        "requirements.txt": _render_requirements(course, contents),
        **generated,
        **{name: packages[name] for name in packages if name.startswith("neuronkit/")},
        **add_prefix("data", contents.data.handout),
    }
    return add_prefix(contents.info.name, files)


def _render_requirements(course: Course, contents: BundleContents) -> bytes:
    """Students also run the figures, which may need PyTorch where the grader does not."""
    info = contents.info
    imported_packages = {
        module.partition(".")[0]
        for name, source in read_python_sources(contents.packages).items()
        if name.startswith(f"neuronkit/{info.name}/")
        for module in find_imports(source)
    }
    text = read_shared_file(course, HANDOUT_REQUIREMENTS_PATH).decode()
    if "torch" not in {*info.preload_modules, *imported_packages}:
        text = TORCH_REQUIREMENT.sub("", text)
    return "".join(f"{line}\n" for line in [*text.splitlines(), *info.requirements]).encode()
