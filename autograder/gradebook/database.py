"""The SQLite connection: transactions, schema migrations and copies."""

import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Self

import msgspec
from sqlalchemy import URL, Integer, bindparam, create_engine, event
from sqlalchemy.exc import DatabaseError, IntegrityError
from sqlalchemy.orm import Session
lazy from alembic import command
lazy from alembic.config import Config
lazy from alembic.util import CommandError

from autograder.errors import UserError
from autograder.gradebook import schema

BUSY_TIMEOUT_SECONDS = 60
# Parameters of the statements that each decision runs. Those are built once, and cached, since
# building one takes longer than running it.
STUDENT_IDS = bindparam("student_ids", expanding=True, type_=Integer)
LAB_IDS = bindparam("lab_ids", expanding=True, type_=Integer)


def compress_record(record: msgspec.Struct) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(record), level=1)


def decompress_record[T](data: bytes, record_type: type[T]) -> T:
    return msgspec.msgpack.decode(zlib.decompress(data), type=record_type)


def _configure_connection(connection: sqlite3.Connection, _: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    connection.execute("PRAGMA secure_delete = ON")  # deleted rows are overwritten with zeros


class Database:
    """Safe to share between threads and processes.

    It uses SQLite's rollback journal, not WAL, which does not work on network file systems.
    """

    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            # `transaction` issues BEGIN itself, so that DDL and reads are transactional too.
            connect_args={"timeout": BUSY_TIMEOUT_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        event.listen(self._engine, "connect", _configure_connection)
        self._thread_state = threading.local()

    @classmethod
    def open(cls, path: Path, *, create: bool = False) -> Self:
        """Open the database at the newest revision. With `create`, it need not exist."""
        if create:
            path.parent.mkdir(parents=True, exist_ok=True)
        elif not path.is_file():
            raise UserError(
                f"{path} is missing. It holds the submissions and decisions: restore it from a "
                "backup, or use another directory."
            )
        database = cls(path)
        if database.get_revision() != schema.REVISION:
            with database.transaction():
                if database.get_revision():
                    database.migrate_schema()
                elif create:
                    database._create_schema()
                else:
                    raise UserError(f"{path} is empty. Restore it from a backup.")
        return database

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._engine.dispose()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[Session]:
        """Commits on exit, or rolls back on an exception. A nested call joins the outer one."""
        if session := getattr(self._thread_state, "session", None):
            yield session
            return
        try:
            with Session(self._engine, expire_on_commit=False) as session, session.begin():
                session.connection().exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
                self._thread_state.session = session
                yield session
        except IntegrityError:
            raise  # a defect in this program, which needs its traceback
        except DatabaseError as error:
            raise UserError(f"{self.path}: {error.orig}. The last change was not saved.") from None
        finally:
            self._thread_state.session = None

    def get_revision(self) -> str | None:
        """None if the database has no tables yet."""
        with self.transaction(write=False) as session:
            connection = session.connection()
            if not connection.dialect.has_table(connection, "alembic_version"):
                return None
            return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()

    def _create_schema(self) -> None:
        """Equivalent to `migrate_schema` on an empty database, without importing Alembic."""
        with self.transaction() as session:
            connection = session.connection()
            schema.Base.metadata.create_all(connection, checkfirst=False)
            connection.exec_driver_sql("CREATE TABLE alembic_version (version_num TEXT NOT NULL)")
            connection.exec_driver_sql("INSERT INTO alembic_version VALUES (?)", (schema.REVISION,))
            session.add(schema.Course(id=1))

    def migrate_schema(self) -> None:
        with self.transaction() as session:
            config = Config(attributes={"connection": session.connection()})
            config.set_main_option("script_location", "autograder.gradebook:migrations")
            try:
                command.upgrade(config, "head")
            except CommandError:
                raise UserError(
                    f"{self.path} has schema revision {self.get_revision()}, from a newer "
                    "neuronlab. Upgrade neuronlab to open it."
                ) from None

    def copy_to(self, path: Path) -> None:
        """Write a consistent snapshot to `path`, whatever other processes are writing."""
        try:
            with self.transaction(write=False) as session, closing(sqlite3.connect(path)) as copy:
                session.connection().connection.backup(copy)
        except sqlite3.Error as error:
            raise UserError(f"Cannot copy {self.path} to {path.parent}: {error}.") from None

    def vacuum(self) -> None:
        """Rewrite the file, so that no page holds a deleted value."""
        try:
            with self._engine.connect() as connection:
                connection.exec_driver_sql("VACUUM")
        except DatabaseError as error:
            raise UserError(f"{self.path} cannot be rewritten: {error.orig}.") from None
