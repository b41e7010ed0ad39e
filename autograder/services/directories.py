"""Open the database behind a grades directory, after migrating it if it has an earlier format."""

import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from autograder.errors import UserError
from autograder.gradebook.database import Database
from autograder.gradebook.directory import (
    DATABASE_NAME,
    FORMAT,
    GRADES_NAME,
    create_missing_directory_error,
    get_database_path,
    read_manifest,
    write_manifest,
)
from autograder.gradebook.store import Gradebook, list_gradebooks
from autograder.storage import lock_file
lazy from autograder.gradebook.migrations.legacy import import_old_directories

RUN_LOCK_NAME = ".grade.lock"
FORMAT_2_REVISION = "0001"


def find_database_path(directory: Path, lab: str = "") -> Path:
    """Where the database of `directory` is, or would be created for `lab`."""
    if (directory / DATABASE_NAME).exists():
        return directory / DATABASE_NAME
    manifest = read_manifest(directory)
    return get_database_path(directory, lab or (manifest.lab if manifest else directory.name))


def _is_old(directory: Path) -> bool:
    if manifest := read_manifest(directory):
        return manifest.format < FORMAT
    if not (directory / DATABASE_NAME).is_file():
        return False
    with Database(directory / DATABASE_NAME) as database:
        return database.get_revision() == FORMAT_2_REVISION


def list_old_directories(directory: Path, lab: str = "") -> list[Path]:
    """Those of an earlier format among `directory` and the labs that share its database."""
    manifest = read_manifest(directory)
    root = get_database_path(
        directory, lab or (manifest.lab if manifest else directory.name)
    ).parent
    candidates = {path.resolve(): path for path in (root, directory)}
    if GRADES_NAME in (root.absolute().name, root.resolve().name) and root.is_dir():
        for path in sorted(filter(Path.is_dir, root.iterdir())):
            if not (manifest := read_manifest(path)) or manifest.lab == path.name:
                candidates.setdefault(path.resolve(), path)
    return list(filter(_is_old, candidates.values()))


def migrate_directory(directory: Path, lab: str = "") -> None:
    if old_directories := list_old_directories(directory, lab):
        import_old_directories(old_directories)


def find_gradebook(database: Database, directory: Path) -> Gradebook | None:
    """The lab of `database` whose exports are in `directory`."""
    manifest = read_manifest(directory)
    for item in list_gradebooks(database):
        is_same_directory = item.directory.resolve() == directory.resolve()
        if item.lab_name == manifest.lab if manifest else is_same_directory:
            return Gradebook(database, item.lab_id, item.lab_name, directory)
    return None


@contextmanager
def open_database(directory: Path, *, create: bool = False) -> Iterator[Database]:
    """`directory` is a course's `grades`, or any lab's grades directory."""
    migrate_directory(directory)
    path = find_database_path(directory)
    if not (create or path.exists() or read_manifest(directory)):
        raise create_missing_directory_error(directory)
    with Database.open(path, create=create) as database:
        yield database


@contextmanager
def open_gradebooks(paths: Iterable[Path]) -> Iterator[list[Gradebook]]:
    """Each path is one lab's directory, or a course's `grades`, which stands for all its labs."""
    gradebooks: dict[str, Gradebook] = {}
    databases: dict[Path, Database] = {}
    paths = list(paths)
    # The pattern `grades/*` also matches the database, its journal and other files.
    directories = [path for path in paths if not path.is_file()]
    with ExitStack() as stack:
        for directory in directories or paths:
            database = stack.enter_context(open_database(directory))
            database = databases.setdefault(database.path.resolve(), database)
            if gradebook := find_gradebook(database, directory):
                found = [gradebook]
            elif database.path.resolve().parent == directory.resolve():
                found = list_gradebooks(database)
            else:
                found = []
            if not found:
                raise create_missing_directory_error(directory)
            for item in found:
                other = gradebooks.setdefault(item.lab_name, item)
                if other.database is not database:
                    raise UserError(
                        f"Two of these directories hold {item.lab_name}: {other.directory} and "
                        f"{item.directory}. Give one for each lab."
                    )
                write_manifest(item.directory, item.lab_name)
        yield list(gradebooks.values())


@contextmanager
def open_gradebook(directory: Path) -> Iterator[Gradebook]:
    with open_gradebooks([directory]) as gradebooks:
        if len(gradebooks) > 1:
            paths = ", ".join(str(item.directory) for item in gradebooks)
            raise UserError(f"{directory} holds several labs. Give one of {paths}.")
        yield gradebooks[0]


@contextmanager
def lock_directory(directory: Path, print_message: Callable[[str], None]) -> Iterator[None]:
    """Exclude other grading runs."""
    message = f"Waiting for another grading run in {directory} to finish."
    with lock_file(directory / RUN_LOCK_NAME, lambda: print_message(message)):
        yield


@contextmanager
def copy_directory(directory: Path, lab: str = "") -> Iterator[Path]:
    """A temporary directory that opens as `directory` does. Opening it changes no original."""
    with tempfile.TemporaryDirectory(prefix="neuronlab-copy-") as temporary_directory:
        old_directories = list_old_directories(directory, lab)
        shared_root = get_database_path(directory, lab).parent
        root = Path(temporary_directory, GRADES_NAME)

        def get_copy_path(path: Path) -> Path:
            is_root = path.resolve() == shared_root.resolve()
            return root if is_root else root / path.name

        root.mkdir()
        for path in old_directories:
            shutil.copytree(path, get_copy_path(path), dirs_exist_ok=True)
        for path in {shared_root, directory} - set(old_directories):
            get_copy_path(path).mkdir(exist_ok=True)
            if manifest := read_manifest(path):
                write_manifest(get_copy_path(path), manifest.lab)
            if (path / DATABASE_NAME).exists():
                with Database(path / DATABASE_NAME) as database:
                    database.copy_to(get_copy_path(path) / DATABASE_NAME)
        yield get_copy_path(directory)
