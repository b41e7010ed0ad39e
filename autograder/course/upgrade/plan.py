"""Work out what an upgrade changes, without writing anything."""

import ast
import re
from collections.abc import Iterator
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
from autograder.course.upgrade.merge import (
    MergeResult,
    is_valid_python,
    list_question_names,
    merge_converted_master,
    merge_file,
)
from autograder.course.upgrade.pruning import remove_deleted_entries, remove_statements
from autograder.course.upgrade.references import ReferenceRepairer
from autograder.course.upgrade.relocation import Relocations, get_module_name, list_definitions
from autograder.course.upgrade.settings import allow_handout_answers, merge_settings
from autograder.errors import UserError

CONFIG_NAME = CONFIG_PATH.as_posix()
CORE_MODULE_PATH = re.compile(rf"{KIT_PATH}/(\w+)\.py")
RELEASE_MASTER_PATH = re.compile(r"assignments/(\w+)\.md")
FUNCTION_NAME = re.compile(r'^(?: *")?def (\w+)', re.MULTILINE)  # quoted in a notebook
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
        self._ours = {
            name: normalize_text(path.read_bytes())
            for directory in COURSE_DIRECTORIES
            for relative, path in list_files(root / directory).items()
            if (name := f"{directory}/{relative}") in base
            or name in release
            or CODE_PATH.fullmatch(name)
            or GENERATED_PATH.fullmatch(name)
        }
        self._result = dict(self._ours)
        # For each file of the result that has lines by the instructor, its path before.
        self._edited = {name: name for name in self._ours if self._ours[name] != base.get(name)}
        self._moved_definitions: dict[tuple[str, str], tuple[str, str]] = {}

        base_labs, release_labs = (_list_labs(files) for files in (base, release))
        listed_labs = {*read_settings(root / CONFIG_PATH).labs}
        masters = {lab for lab in base_labs | release_labs if self._find_master(lab)}
        self._listed_labs = listed_labs
        self._labs = base_labs | release_labs | listed_labs
        self._clashing_labs = (release_labs - base_labs) & (listed_labs | masters)
        self._deleted_labs = base_labs - masters
        self._new_labs = release_labs - base_labs - self._clashing_labs
        self._release = {
            name: content
            for name, content in release.items()
            if find_owning_lab(name, self._labs) not in self._clashing_labs
        }
        self._core = {f"{KIT_PATH}/{name}": content for name, content in read_core_files().items()}
        self._relocations = Relocations(base, exclude_generated(self._release) | self._core)

    def create_plan(self) -> Plan:
        for name, content in self._release.items():
            is_deleted = find_owning_lab(name, self._labs) in self._deleted_labs
            if name != CONFIG_NAME and (name in self._ours or not is_deleted):
                self._take_release_file(name, content)
        for name in sorted(self._ours.keys() - self._release.keys()):
            self._handle_dropped_file(name)
        self._merge_settings()
        if read_marker(self._root).format == 1:
            self._allow_existing_handout_answers()
        if self._base != exclude_generated(self._release):
            self._repair_references()
        changes: dict[str, bytes | None] = dict.fromkeys(self._ours.keys() - self._result.keys())
        changes |= {
            n: content for n, content in self._result.items() if content != self._ours.get(n)
        }
        for name, new_content in sorted(changes.items()):
            if new_content is None:
                self._report.removed.append(name)
            elif name not in self._report.merged:
                (self._report.updated if name in self._ours else self._report.added).append(name)
        if self._base != exclude_generated(self._release):
            changes[BASE_PATH] = encode_archive(exclude_generated(self._release))
        if read_marker(self._root).format == 1 and (path := self._root / ".gitignore").is_file():
            changes[path.name] = path.read_bytes().rstrip() + b"\n/grades/\n"  # the new default
        if changes or read_marker(self._root).release != get_installed_release():
            changes[MARKER_PATH] = encode_current_marker()
        return Plan(changes, self._report)

    def _take_release_file(self, name: str, content: bytes) -> None:
        base, ours = self._base.get(name), self._ours.get(name)
        lab = find_owning_lab(name, self._labs)
        if GENERATED_PATH.fullmatch(name):
            if self._has_lab_changed(lab):
                self._result[name] = content
        elif content == base and not name.startswith("solutions/mistakes/"):
            return
        elif ours in (base, content):
            self._result[name] = content
            self._edited.pop(name, None)
            if base is not None and name.startswith("solutions/mistakes/"):
                self._merge(name, name)
        elif ours is not None and base is not None:
            self._merge(name, name)
        elif ours is not None:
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
        elif match := CORE_MODULE_PATH.fullmatch(name):
            self._extract_core_additions(name, match[1])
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
        contents = (self._base[name], self._ours[name], self._release[destination])
        if any(b"\0" in content for content in contents):
            self._result[destination] = self._ours[name]
            self._report.conflicts.append(f"{name}: you and the release changed it. Yours is kept")
            return
        base, ours, release = map(decode_text, contents)
        if name.startswith("solutions/mistakes/"):
            questions = self._list_deleted_questions(find_owning_lab(name, self._labs))
            base, ours, release = remove_deleted_entries(base, ours, release, questions)
        result = merge_file(destination, base, ours, release)
        content = self._result[destination] = encode_text(result.text)
        if content != self._release[destination]:
            self._edited[destination] = name
            if content != self._ours.get(destination):
                self._report.add_merge(destination, result)

    def _merge_converted_master(self, path: str, markdown_path: str) -> None:
        """For a master that the instructor keeps as a notebook or a script."""
        contents = (self._base[markdown_path], self._ours[path], self._release[markdown_path])
        result = merge_converted_master(Path(path).suffix, *map(decode_text, contents))
        self._result[path] = encode_text(result.text)
        self._report.add_merge(path, result)

    def _list_deleted_questions(self, lab: str | None) -> set[str]:
        name = f"assignments/{lab}.md"
        if name not in self._base or name not in self._ours:
            return set()
        old, new = (list_question_names(decode_text(f[name])) for f in (self._base, self._ours))
        return old - new

    def _find_destination(self, name: str) -> str | None:
        """The release's path for the base's file `name`, unless another file's edits went there."""
        module = self._relocations.find_module(get_module_name(name))
        candidates = (
            path
            for path in self._release.keys() - self._base.keys() - self._edited.keys()
            if (module and get_module_name(path) == module)
            or self._release[path] == self._base[name]
        )
        return min(candidates, default=None)

    def _extract_core_additions(self, name: str, stem: str) -> None:
        """The course no longer has a core, so definitions that were added to it get a module."""
        del self._result[name], self._edited[name]
        source = decode_text(self._ours[name])
        definitions = list_definitions(ast.parse(source)) if is_valid_python(source) else {}
        added_names = definitions.keys() - list_definitions(ast.parse(self._base[name])).keys()
        used_names = {*re.findall(r"\w+", " ".join(map(decode_text, self._list_edited_code())))}
        note = f"{name}: neuronkit's core now comes from neuronlab, so edits to it no longer apply"
        if added_names & used_names:
            destination = f"{KIT_PATH}/course_{stem}.py"
            kept = {definitions[added_name].lineno for added_name in added_names}
            text = remove_statements(
                source, lambda node: node.lineno not in kept and not isinstance(node, ast.Import)
            )
            self._result[destination], self._edited[destination] = encode_text(text), name
            self._moved_definitions |= {
                (get_module_name(name), added_name): (get_module_name(destination), added_name)
                for added_name in added_names
            }
            note += f". Your {', '.join(sorted(added_names))} moved to {destination}"
        self._report.notes.append(note)

    def _list_edited_code(self) -> Iterator[bytes]:
        for name, content in self._ours.items():
            is_core = name in self._base and CORE_MODULE_PATH.fullmatch(name)
            if content != self._base.get(name) and not (is_core or GENERATED_PATH.fullmatch(name)):
                yield content

    def _merge_settings(self) -> None:
        texts = (
            decode_text(files[CONFIG_NAME]) for files in (self._base, self._ours, self._release)
        )
        base, ours, release = texts
        self._result[CONFIG_NAME] = encode_text(
            merge_settings(base, ours, release, self._clashing_labs)
        )
        if ours != base and self._result[CONFIG_NAME] != self._ours[CONFIG_NAME]:
            self._report.merged.append(CONFIG_NAME)
        self._report.notes += [
            f"{lab}: a new lab, added to {CONFIG_NAME}. Delete its table there to leave it out"
            for lab in sorted(self._new_labs)
        ] + [
            f"{lab}: the release has a lab of this name too. Yours is kept, and it is not added"
            for lab in sorted(self._clashing_labs)
        ]

    def _allow_existing_handout_answers(self) -> None:
        """Format 1 had authors put stubs in neuronkit, which a build now refuses."""
        for name in sorted(self._edited.keys() & self._result.keys()):
            lab = find_owning_lab(name, self._listed_labs)
            master = lab and self._find_master(lab)
            if not (lab and master and name.startswith(KIT_PATH)):
                continue
            functions = {*FUNCTION_NAME.findall(decode_text(self._result[name]))}
            if functions & {*FUNCTION_NAME.findall(decode_text(self._result[master]))}:
                config = allow_handout_answers(decode_text(self._result[CONFIG_NAME]), lab)
                self._result[CONFIG_NAME] = encode_text(config)
                self._report.notes.append(
                    f"{name}: students get it, and it may hold a working answer. So that {lab} "
                    "still builds, course.toml now sets allow_handout_answers for it"
                )

    def _repair_references(self) -> None:
        files = exclude_generated(self._result) | self._core
        repairer = ReferenceRepairer(self._relocations, files, self._moved_definitions)
        for name, original_name in sorted(self._edited.items()):
            if name not in files or not CODE_PATH.fullmatch(name):
                continue
            original = decode_text(self._ours[original_name])
            result = repairer.repair_file(name, decode_text(files[name]), original_name, original)
            self._result[name] = encode_text(result.text)
            self._report.notes += [f"{name}: {update}" for update in dict.fromkeys(result.updates)]
            self._report.conflicts += [
                f"{name}: your lines use `{unresolved}`, which the release no longer defines"
                for unresolved in dict.fromkeys(result.unresolved_names)
            ]

    def _has_lab_changed(self, lab: str | None) -> bool:
        name = f"assignments/{lab}.md"
        return name in self._release and self._release[name] != self._base.get(name)

    def _find_master(self, lab: str) -> str | None:
        paths = (f"assignments/{lab}{suffix}" for suffix in MASTER_SUFFIXES)
        return next((path for path in paths if path in self._ours), None)


def _list_labs(files: dict[str, bytes]) -> set[str]:
    return {match[1] for name in files if (match := RELEASE_MASTER_PATH.fullmatch(name))}
