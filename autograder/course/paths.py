"""A course directory: how it is found, and where its files are."""

from dataclasses import dataclass
from pathlib import Path

import click

from autograder.course.config import CourseSettings, read_settings
from autograder.errors import UserError, format_suggestion

PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]
COURSE_DIRECTORIES = ("assignments", "solutions", "student_template")
CONFIG_PATH = Path("assignments/course.toml")
SEED_PATH = Path("assignments/secret_seed.txt")
SEED_DIGEST_NAME = "secret_seed.sha256"
MASTER_SUFFIXES = (".md", ".ipynb", ".py")
IGNORED_NAMES = ("__pycache__", ".ipynb_checkpoints", ".DS_Store", SEED_PATH.name, SEED_DIGEST_NAME)
ARCHIVE_ADVICE = (
    "An autograder.zip holds otter's generated tests but no master, so it cannot be built. Copy "
    "the notebook that `otter assign` was run on into assignments/."
)


@dataclass(frozen=True)
class Course:
    root: Path
    settings: CourseSettings
    editable: bool  # False for the packaged course, which is used outside any course directory

    @classmethod
    def find(cls) -> Course:
        """The nearest course from the working directory upwards, or else the packaged one."""
        own_root = find_course_root()
        root = own_root or get_packaged_course_root()
        return cls(root, read_settings(root / CONFIG_PATH), editable=own_root is not None)

    def check_lab(self, lab: str) -> None:
        if lab not in self.settings.labs:
            if lab.endswith(".zip"):
                raise UserError(f"{lab} is not the name of a lab. {ARCHIVE_ADVICE}")
            if lab in self.list_master_names():
                raise UserError(f"{lab} is not listed. Add the line [labs.{lab}] to {CONFIG_PATH}.")
            suggestion = format_suggestion(lab, self.settings.labs)
            raise UserError(
                f"No lab {lab!r}.{suggestion} The labs: {', '.join(self.settings.labs)}."
            )

    def format_location(self) -> str:
        if self.editable:
            return f"Course: {self.root}"
        return f"Course: the packaged one, since no {CONFIG_PATH} is here or in a parent directory"

    def resolve_default(self, path: Path | None, default: str) -> Path:
        """`path` if the user gave one, or else `default` under the course's root."""
        if path:
            return path
        return self.root / default if self.editable and self.root != Path.cwd() else Path(default)

    def get_master_path(self, lab: str) -> Path:
        for suffix in MASTER_SUFFIXES:
            if (path := self.root / "assignments" / f"{lab}{suffix}").is_file():
                return path
        directory = self.root / "assignments"
        if nested := [path for path in directory.glob(f"*/{lab}.*") if path.suffix == ".ipynb"]:
            advice = f"Move {nested[0].relative_to(self.root)} and its files up into assignments/."
        elif [*directory.glob(f"{lab}*.zip"), *directory.glob("*autograder*.zip")]:
            advice = ARCHIVE_ADVICE
        else:
            advice = f"Create one with `neuronlab new {lab}`, or delete the table [labs.{lab}]."
        raise UserError(
            f"{CONFIG_PATH} lists {lab}, but neither assignments/{lab}.md nor "
            f"assignments/{lab}.ipynb exists. {advice}"
        )

    def list_master_names(self) -> set[str]:
        """Includes those that course.toml does not list."""
        paths = (self.root / "assignments").iterdir()
        return {path.stem for path in paths if path.suffix in MASTER_SUFFIXES}

    def find_data_script(self, lab: str) -> Path | None:
        directory = self.root / "solutions/data"
        candidates = (directory / lab / "__main__.py", directory / f"{lab}.py")
        return next((path for path in candidates if path.is_file()), None)

    @property
    def seed_file(self) -> Path:
        if self.editable or self.root == PACKAGE_DIRECTORY.parent:
            return self.root / SEED_PATH
        return Path(click.get_app_dir("neuronlab")) / SEED_PATH.name

    def list_secret_paths(self) -> list[Path]:
        """Solutions, hidden tests and the seed, in this course and in the packaged one."""
        roots = {self.root, get_packaged_course_root()}
        names = ("assignments", "solutions", ".git")
        return [self.seed_file, *(root / name for root in sorted(roots) for name in names)]


def find_course_root() -> Path | None:
    candidates = (Path.cwd(), *Path.cwd().parents)
    return next((path for path in candidates if (path / CONFIG_PATH).is_file()), None)


def get_packaged_course_root() -> Path:
    installed = PACKAGE_DIRECTORY / "packaged_course"
    return installed if installed.is_dir() else PACKAGE_DIRECTORY.parent


def list_files(directory: Path, skip: tuple[str, ...] = ()) -> dict[str, Path]:
    """The files under `directory` by relative path, except `IGNORED_NAMES` and `skip`."""
    ignored_names = {*IGNORED_NAMES, *skip}
    paths: list[Path] = []
    for parent, directory_names, file_names in directory.walk():
        directory_names[:] = set(directory_names) - ignored_names
        paths += (parent / name for name in file_names if name not in ignored_names)
    prefix_length = len(directory.parts)
    return {"/".join(p.parts[prefix_length:]): p for p in sorted(paths) if p.is_file()}
