"""Work out what an upgrade changes, without writing anything."""

import ast
import re
from dataclasses import dataclass
from pathlib import Path

import msgspec
from packaging.version import Version

from autograder.course.config import read_settings
from autograder.course.installation import read_core_files
from autograder.course.marker import (
    BASE_PATH,
    MARKER_PATH,
    encode_archive,
    encode_current_marker,
    get_current_marker,
    get_installed_release,
    normalize_text,
    read_base_files,
    read_marker,
)
from autograder.course.paths import CONFIG_PATH, COURSE_DIRECTORIES, MASTER_SUFFIXES, list_files
from autograder.course.sources import (
    GENERATED_PATH,
    KIT_PATH,
    exclude_generated,
    find_owning_lab,
    read_release_files,
)
from autograder.course.upgrade.definitions import DefinitionIndex
from autograder.course.upgrade.merge import (
    MergeResult,
    is_valid_python,
    list_question_names,
    merge_converted_master,
    merge_file,
)
from autograder.course.upgrade.references import Repair
from autograder.course.upgrade.renames import generate_new_names
from autograder.course.upgrade.settings import merge_settings, remove_obsolete_keys
from autograder.course.upgrade.statements import (
    get_module_name,
    list_definitions,
    remove_deleted_entries,
    remove_statements,
)
from autograder.errors import UserError

CONFIG_NAME = CONFIG_PATH.as_posix()
CORE_MODULE_PATH = re.compile(rf"{KIT_PATH}/\w+\.py")  # a course of format 1 has a copy
RELEASE_MASTER_PATH = re.compile(r"assignments/(\w+)\.md")
FORMAT_1_RELEASE = "0.1.0"
CODE_PATH = re.compile(r"assignments/[\w-]+\.(md|ipynb)|.*\.py")


class Report(msgspec.Struct):
    added: list[str] = []
    updated: list[str] = []
    removed: list[str] = []
    merged: list[str] = []
    notes: list[str] = []
    conflicts: list[str] = []  # each needs the instructor's action

    def add_merge(self, name: str, result: MergeResult) -> None:
        self.merged.append(name)
        self.notes += [
            f'{name}: conflict in prose that the release rewrote. Yours is kept: "{line[:60]}"'
            for line in result.kept_prose
        ]
        if result.conflict_count:
            self.conflicts.append(
                f"{name}: you and the release changed the same code, in {result.conflict_count} "
                "place(s). Search for `<<<<<<<`"
            )


@dataclass(frozen=True)
class Plan:
    changes: dict[str, bytes | None]  # the new content by path. None deletes the file
    report: Report


def decode_text(content: bytes) -> str:
    return content.decode(errors="surrogateescape")


def encode_text(text: str) -> bytes:
    return text.encode(errors="surrogateescape")


def plan_upgrade(root: Path) -> Plan:
    release, installed_release = read_marker(root).release, get_installed_release()
    if release and Version(release) > Version(installed_release):
        raise UserError(
            f"The course in {root} is from release {release}, which is newer than the installed "
            f"{installed_release}. Install neuronlab {release} or later."
        )
    if not (base := read_base_files(root)):
        raise UserError(
            f"{root / BASE_PATH} is missing, so your edits cannot be told from the release's "
            "changes. Restore it. A clone of neuronlab's repository has none: update it with git."
        )
    return _Planner(root, base, read_release_files()).create_plan()


class _Planner:
    def __init__(self, root: Path, base: dict[str, bytes], release: dict[str, bytes]) -> None:
        self._root = root
        self._base = base
        self._report = Report()
        self._local_files = {
            name: normalize_text(path.read_bytes())
            for directory in COURSE_DIRECTORIES
            for relative, path in list_files(root / directory).items()
            if (name := f"{directory}/{relative}") in base
            or name in release
            or CODE_PATH.fullmatch(name)
            or GENERATED_PATH.fullmatch(name)
        }
        self._result = dict(self._local_files)
        # For each file of the result that has lines by the instructor, its path before.
        self._edited = {
            name: name for name in self._local_files if self._local_files[name] != base.get(name)
        }

        base_labs, release_labs = (_list_labs(files) for files in (base, release))
        listed_labs = {*read_settings(root / CONFIG_PATH, self._remove_obsolete_keys).labs}
        masters = {lab for lab in base_labs | release_labs if self._find_master(lab)}
        self._labs = base_labs | release_labs | listed_labs
        self._clashing_labs = (release_labs - base_labs) & (listed_labs | masters)
        self._deleted_labs = base_labs - masters
        self._new_labs = release_labs - base_labs - self._clashing_labs
        self._release = {
            name: content
            for name, content in release.items()
            if find_owning_lab(name, self._labs) not in self._clashing_labs
        }

    def create_plan(self) -> Plan:
        for name, content in self._release.items():
            is_deleted = find_owning_lab(name, self._labs) in self._deleted_labs
            if name != CONFIG_NAME and (name in self._local_files or not is_deleted):
                self._take_release_file(name, content)
        for name in sorted(self._local_files.keys() - self._release.keys()):
            self._handle_dropped_file(name)
        self._merge_settings()
        self._repair_references()
        changes: dict[str, bytes | None] = dict.fromkeys(
            self._local_files.keys() - self._result.keys()
        )
        changes |= {
            n: content for n, content in self._result.items() if content != self._local_files.get(n)
        }
        for name, new_content in sorted(changes.items()):
            if new_content is None:
                self._report.removed.append(name)
            elif name not in self._report.merged:
                (self._report.updated if name in self._local_files else self._report.added).append(
                    name
                )
        if self._base != exclude_generated(self._release):
            changes[BASE_PATH] = encode_archive(exclude_generated(self._release))
        if read_marker(self._root).format == 1 and (path := self._root / ".gitignore").is_file():
            changes[path.name] = path.read_bytes().rstrip() + b"\n/grades/\n"  # the new default
        if changes or read_marker(self._root) != get_current_marker():
            changes[MARKER_PATH] = encode_current_marker()
        return Plan(changes, self._report)

    def _take_release_file(self, name: str, content: bytes) -> None:
        base, local = self._base.get(name), self._local_files.get(name)
        lab = find_owning_lab(name, self._labs)
        if GENERATED_PATH.fullmatch(name):
            if self._has_lab_changed(lab):
                self._result[name] = content
        elif content == base and not name.startswith("solutions/mistakes/"):
            return
        elif local in (base, content):
            self._result[name] = content
            self._edited.pop(name, None)
            if base is not None and name.startswith("solutions/mistakes/"):
                self._merge(name, name)
        elif local is not None and base is not None:
            self._merge(name, name)
        elif local is not None:
            self._report.conflicts.append(
                f"{name}: the release adds a file of this name. Yours is kept. To get the "
                "release's, copy it from a new `neuronlab init`"
            )
        elif lab and name == f"assignments/{lab}.md" and (path := self._find_master(lab)):
            self._merge_converted_master(path, name)

    def _handle_dropped_file(self, name: str) -> None:
        """For a file of the course that the release does not have."""
        lab = find_owning_lab(name, self._labs)
        if GENERATED_PATH.fullmatch(name):
            if self._has_lab_changed(lab) and lab not in self._deleted_labs:
                del self._result[name]
        elif name not in self._base:
            return
        elif name not in self._edited:
            del self._result[name]
        elif CORE_MODULE_PATH.fullmatch(name):
            del self._result[name], self._edited[name]
            self._report.notes.append(
                f"{name}: neuronkit's core now comes from neuronlab, so edits to it no longer apply"
            )
        elif destination := self._find_destination(name):
            del self._result[name], self._edited[name]
            self._merge(name, destination)
            self._report.notes.append(f"{name}: moved to {destination}, with your edits")
        else:
            self._report.conflicts.append(
                f"{name}: you edited it, and the release no longer uses it. It is left in place: "
                "move your changes to the lab's new files, then delete it"
            )

    def _merge(self, name: str, destination: str) -> None:
        contents = (self._base[name], self._local_files[name], self._release[destination])
        if any(b"\0" in content for content in contents):
            self._result[destination] = self._local_files[name]
            self._report.conflicts.append(f"{name}: you and the release changed it. Yours is kept")
            return
        base, local, release = map(decode_text, contents)
        if name.startswith("solutions/mistakes/"):
            questions = self._list_deleted_questions(find_owning_lab(name, self._labs))
            base, local, release = remove_deleted_entries(base, local, release, questions)
        result = merge_file(destination, base, local, release)
        content = self._result[destination] = encode_text(result.text)
        if content != self._release[destination]:
            self._edited[destination] = name
            if content != self._local_files.get(destination):
                self._report.add_merge(destination, result)

    def _merge_converted_master(self, path: str, markdown_path: str) -> None:
        """For a master that the instructor keeps as a notebook or a script."""
        contents = (
            self._base[markdown_path],
            self._local_files[path],
            self._release[markdown_path],
        )
        result = merge_converted_master(Path(path).suffix, *map(decode_text, contents))
        self._result[path] = encode_text(result.text)
        self._report.add_merge(path, result)

    def _list_deleted_questions(self, lab: str | None) -> set[str]:
        name = f"assignments/{lab}.md"
        if name not in self._base or name not in self._local_files:
            return set()
        old, new = (
            list_question_names(decode_text(f[name])) for f in (self._base, self._local_files)
        )
        return old - new

    def _find_destination(self, name: str) -> str | None:
        """The release's path for the base's file `name`, unless another file's edits went there."""
        module = get_module_name(name)
        modules = {module, *generate_new_names(module)} - {""}
        candidates = (
            path
            for path in self._release.keys() - self._base.keys() - self._edited.keys()
            if get_module_name(path) in modules or self._release[path] == self._base[name]
        )
        return min(candidates, default=None)

    def _remove_obsolete_keys(self, text: str) -> str:
        text, notes = remove_obsolete_keys(text)
        self._report.notes += [f"{CONFIG_NAME}: {note}" for note in notes]
        return text

    def _merge_settings(self) -> None:
        texts = (
            decode_text(files[CONFIG_NAME])
            for files in (self._base, self._local_files, self._release)
        )
        base, local, release = (remove_obsolete_keys(text)[0] for text in texts)
        self._result[CONFIG_NAME] = encode_text(
            merge_settings(base, local, release, self._clashing_labs)
        )
        if local != base and self._result[CONFIG_NAME] != self._local_files[CONFIG_NAME]:
            self._report.merged.append(CONFIG_NAME)
        self._report.notes += [
            f"{lab}: a new lab, added to {CONFIG_NAME}. Delete its table there to leave it out"
            for lab in sorted(self._new_labs)
        ] + [
            f"{lab}: the release has a lab of this name too. Yours is kept, and it is not added"
            for lab in sorted(self._clashing_labs)
        ]

    def _repair_references(self) -> None:
        files = {n: decode_text(c) for n, c in self._result.items() if CODE_PATH.fullmatch(n)}
        core = {f"{KIT_PATH}/{n}": decode_text(c) for n, c in read_core_files().items()}
        previous_files = {name: self._read_previous_module(name) for name in self._local_files}
        release = read_marker(self._root).release or FORMAT_1_RELEASE
        index = DefinitionIndex(files | core, previous_files, release)
        repairs = {}
        for name, previous_name in sorted(self._edited.items()):
            if name in files and not GENERATED_PATH.fullmatch(name):
                repairs[name] = Repair(index, name)
                previous_text = decode_text(self._local_files[previous_name])
                text = repairs[name].apply(files[name], previous_name, previous_text)
                self._result[name] = encode_text(text)
        copies: dict[str, str] = {}
        while copies != (copies := index.extract_copies()):  # a copy's imports can add to them
            for name, text in copies.items():
                repairs[name] = Repair(index, name)
                self._result[name] = encode_text(repairs[name].apply(text, name, text))
        self._report.notes += [
            f"{name}: holds definitions that your code uses and the release lacks"
            for name in copies
        ]
        for name, repair in repairs.items():
            self._report.notes += [f"{name}: {text}" for text in dict.fromkeys(repair.updates)]
            self._report.conflicts += [f"{name}: {text}" for text in dict.fromkeys(repair.problems)]

    def _read_previous_module(self, name: str) -> str:
        """What may be copied from the file `name`. Of the core, only the instructor's additions."""
        source = decode_text(self._local_files[name]) if get_module_name(name) else ""
        if not (name in self._base and CORE_MODULE_PATH.fullmatch(name)):
            return source
        if self._local_files[name] == self._base[name] or not is_valid_python(source):
            return ""
        definitions = list_definitions(ast.parse(source))
        core_names = sorted(definitions.keys() & list_definitions(ast.parse(self._base[name])))
        core_lines = {definitions[core_name].lineno for core_name in core_names}
        imports = "".join(f"from {get_module_name(name)} import {n}\n" for n in core_names)
        return imports + remove_statements(source, lambda node: node.lineno in core_lines)

    def _has_lab_changed(self, lab: str | None) -> bool:
        name = f"assignments/{lab}.md"
        return name in self._release and self._release[name] != self._base.get(name)

    def _find_master(self, lab: str) -> str | None:
        paths = (f"assignments/{lab}{suffix}" for suffix in MASTER_SUFFIXES)
        return next((path for path in paths if path in self._local_files), None)


def _list_labs(files: dict[str, bytes]) -> set[str]:
    return {match[1] for name in files if (match := RELEASE_MASTER_PATH.fullmatch(name))}
