"""A master's `# ASSIGNMENT CONFIG`. Each key is honoured, or reported as having no effect."""

import difflib
import posixpath
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct
from nbformat import NotebookNode
from otter.assign.assignment import Assignment
from otter.run import AutograderConfig
from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from autograder.build.master import Master, MasterCell
from autograder.course.paths import list_files
from autograder.errors import UserError

KEY_GROUPS = {
    "": Assignment,
    "export_cell": Assignment.ExportCellValue,
    "generate": AutograderConfig,
    "seed": Assignment.SeedValue,
    "tests": Assignment.TestsValue,
}
RESERVED_PREFIXES = ("secret_seed.", "release.", "neuronkit", "upgrade-")
# What replaces some of the keys that have no effect.
REPLACEMENTS = {
    "check_all_cell": "the hand-in cell runs every public test",
    "environment": "list pip packages under `requirements`",
    "export_cell": "students hand in the notebook itself",
    "generate.score_threshold": "scores are not pass or fail, so apply it in your gradebook",
    "generate.show_hidden": "set `visibility` in course.toml",
    "generate.zips": "notebooks and zips are both graded",
    "init_cell": "the build always adds its own set-up cell",
    "name": "the lab is named after its master",
    "run_tests": "the build always grades the solution",
}


class Honoured(Struct, frozen=True):
    """The keys that have an effect. `GROUP.KEY` is a key nested under `GROUP`."""

    config_file: str = ""
    requirements: str | list[str] = []
    files: list[str] = []
    autograder_files: list[str] = []
    student_files: list[str] = []
    show_question_points: bool = False
    strip_solutions_from_all_cells: bool = False
    ok_format: bool | None = msgspec.field(name="tests.ok_format", default=None)
    instructions: str = msgspec.field(name="export_cell.instructions", default="")
    points_possible: Annotated[float, Meta(gt=0, le=1_000_000)] | None = msgspec.field(
        name="generate.points_possible", default=None
    )
    generate_seed: int | None = msgspec.field(name="generate.seed", default=None)
    generate_seed_variable: str = msgspec.field(name="generate.seed_variable", default="")
    seed_variable: str = msgspec.field(name="seed.variable", default="")
    autograder_seed: int | None = msgspec.field(name="seed.autograder_value", default=None)
    student_seed: int | None = msgspec.field(name="seed.student_value", default=None)


@dataclass(frozen=True)
class OtterConfig:
    keys: Honoured
    requirements: list[str]
    files: dict[str, Path]  # for students and the grader, by path relative to the notebook
    autograder_files: dict[str, dict[str, Path]]  # for the grader only, by entry of the config
    student_files: dict[str, Path]  # the solution's versions of files that students hand in
    input_paths: list[str]  # every file and directory that was read, relative to the master
    warnings: list[str]

    def render_cell_prelude(self) -> str:
        """The code that otter's intercell seeding runs before each cell in the grader."""
        keys = self.keys
        seed, variable = keys.generate_seed, keys.generate_seed_variable
        if keys.seed_variable:
            seed, variable = keys.autograder_seed, keys.seed_variable
        if seed is None:
            return ""
        if variable:
            return f"{variable} = {seed}"
        return f'__import__("numpy").random.seed({seed}); __import__("random").seed({seed})'

    def get_assign_config(self) -> dict[str, Any]:
        """The keys that `otter assign` itself applies."""
        keys = self.keys
        generate = {"seed": keys.generate_seed, "seed_variable": keys.generate_seed_variable}
        config: dict[str, Any] = {
            "init_cell": False,
            "export_cell": False,
            "generate": True if keys.generate_seed is None else _drop_empty(generate),
            "tests": {"files": True, "ok_format": False},
            "show_question_points": keys.show_question_points,
            "strip_solutions_from_all_cells": keys.strip_solutions_from_all_cells,
        }
        if keys.seed_variable:
            config["seed"] = {
                "variable": keys.seed_variable,
                "autograder_value": keys.autograder_seed,
                "student_value": keys.student_seed,
            }
        return config


def read_otter_config(master: Master) -> OtterConfig:
    """Raises UserError for an unknown key, a value of the wrong type or a missing file."""
    values: dict[str, Any] = {}
    for cell in master.config_cells:
        table = cell.parse_yaml(cell.source)
        if name := table.get("config_file"):
            path = _resolve_setting_path(master, "config_file", str(name))
            node = NotebookNode(source=path.read_text(encoding="utf-8-sig"))
            file_cell = MasterCell(node, path, number=1, first_line=1)
            values |= _flatten(file_cell, file_cell.parse_yaml(file_cell.source))
        values |= _flatten(cell, table)
    try:
        keys = msgspec.convert(values, Honoured)
    except msgspec.ValidationError as error:
        message = str(error).replace("`$.", "`")
        key = re.findall(r"[a-z_]+", message)[-1]
        raise UserError(_format_config_error(master, f"{key}:", message)) from None
    setting_paths = [
        _resolve_setting_path(master, key, entry).relative_to(master.path.parent, walk_up=True)
        for key, entry in {
            "config_file": keys.config_file,
            "requirements": keys.requirements,
        }.items()
        if entry and isinstance(entry, str)
    ]
    requirements = _read_requirements(master, keys.requirements)
    warnings = list(_describe_unused_keys(values))
    if pinned := [text for text in requirements if _is_otter(text)]:
        warnings.append(f"the requirement `{pinned[0]}` has no effect: neuronlab pins otter")
    return OtterConfig(
        keys=keys,
        requirements=[text for text in requirements if not _is_otter(text)],
        files=_list_entries(master, "files", keys.files),
        autograder_files={
            entry: _list_entries(master, "autograder_files", [entry])
            for entry in keys.autograder_files
        },
        student_files=_list_entries(master, "student_files", keys.student_files),
        input_paths=[
            *(path.as_posix() for path in setting_paths),
            *keys.files,
            *keys.autograder_files,
            *keys.student_files,
        ],
        warnings=[f"{master.path.name}: {warning}" for warning in warnings],
    )


def find_unknown_keys(
    cell: MasterCell, config: dict[str, Any], known_keys: Collection[str]
) -> Iterator[str]:
    for key in config:
        if key not in known_keys:
            matches = difflib.get_close_matches(str(key), known_keys, n=1)
            advice = f"did you mean `{matches[0]}`?" if matches else f"use {', '.join(known_keys)}"
            yield cell.format_error(f"unknown key `{key}`: {advice}", cell.find_line(f"{key}:"))


def _flatten(cell: MasterCell, table: dict[str, Any], group: str = "") -> dict[str, Any]:
    members = vars(KEY_GROUPS[group])
    known_keys = [key for key, member in members.items() if type(member).__name__ == "Key"]
    if errors := list(find_unknown_keys(cell, table, known_keys)):
        raise UserError("\n".join(errors))
    values: dict[str, Any] = {}
    for key, value in table.items():
        if not group and key in KEY_GROUPS and isinstance(value, dict):
            values |= _flatten(cell, value, key)
        elif value is not None:
            values[f"{group}.{key}" if group else key] = value
    return values


def _describe_unused_keys(values: dict[str, Any]) -> Iterator[str]:
    unused = [key for key in values if key not in Honoured.__struct_encode_fields__]
    for key in unused:
        if key in REPLACEMENTS:
            yield f"`{key}` has no effect: {REPLACEMENTS[key]}"
    if others := [f"`{key}`" for key in unused if key not in REPLACEMENTS]:
        yield f"{', '.join(others)} {'has' if len(others) == 1 else 'have'} no effect"


def _read_requirements(master: Master, value: str | list[str]) -> list[str]:
    if isinstance(value, str):
        path = _resolve_setting_path(master, "requirements", value)
        content = path.read_bytes()
        # PowerShell's `pip freeze > requirements.txt` writes UTF-16.
        encoding = "utf-16" if content.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8-sig"
        value = content.decode(encoding, errors="replace").splitlines()
    lines = [line for text in value if (line := f" {text}".partition(" #")[0].strip())]
    for line in lines:
        try:
            Requirement(line)
        except InvalidRequirement:
            message = (
                f"`{line}` in `requirements` is not a requirement such as `pandas>=2` or "
                "`name @ URL`. pip's options are not supported there."
            )
            raise UserError(_format_config_error(master, "requirements:", message)) from None
    return [str(Requirement(line)) for line in lines]


def _is_otter(requirement: str) -> bool:
    return canonicalize_name(Requirement(requirement).name) == "otter-grader"


def _list_entries(master: Master, key: str, entries: list[str]) -> dict[str, Path]:
    files: dict[str, Path] = {}
    for entry in entries:
        path, prefix = _resolve_path(master, key, entry), Path(entry).as_posix()
        if path.is_dir():
            files |= {f"{prefix}/{name}": file for name, file in list_files(path).items()}
        else:
            files[prefix] = path
    return files


def _resolve_path(master: Master, key: str, entry: str) -> Path:
    """For a file or directory that is copied under its relative path."""
    relative, directory = Path(entry), master.path.parent
    if relative.is_absolute() or ".." in relative.parts or not relative.parts:
        cause = f"but it must be a path inside {directory.name}/. Move it there."
        raise UserError(_format_config_error(master, entry, f"`{key}` lists {entry}, {cause}"))
    return _check_path(master, key, entry, directory / entry)


def _resolve_setting_path(master: Master, key: str, entry: str) -> Path:
    """For a file that only the build reads. `..` stops at the course's root.

    In an otter course, masters lie deeper than in `assignments/`, and share a file at its root.
    """
    directory = master.path.parent
    course_path = posixpath.normpath(posixpath.join("/", directory.name, entry)).lstrip("/")
    return _check_path(master, key, entry, directory.parent / course_path)


def _check_path(master: Master, key: str, entry: str, path: Path) -> Path:
    first_part = path.relative_to(master.path.parent, walk_up=True).parts[:1]
    if not path.exists():
        cause = f"but {path} does not exist. Copy it there, or correct the path."
    elif path == master.path or "".join(first_part).startswith(RESERVED_PREFIXES):
        cause = "which is reserved or holds the course's secrets."
    else:
        return path
    raise UserError(_format_config_error(master, entry, f"`{key}` lists {entry}, {cause}"))


def _format_config_error(master: Master, text: str, message: str) -> str:
    """`message`, with the position of `text` in the master's config."""
    cells = master.config_cells
    cell = next((cell for cell in cells if text in cell.source), cells[0])
    return cell.format_error(message, cell.find_line(text))


def _drop_empty(table: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in table.items() if value != ""}
