"""The SQLite connection: transactions, schema migrations, and records in tables."""

import itertools
import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, Self

import msgspec
from sqlalchemy import URL, Connection, Table, create_engine, func, select
from sqlalchemy.exc import DatabaseError
lazy from alembic import command
lazy from alembic.config import Config
lazy from alembic.util import CommandError

from autograder.errors import UserError
from autograder.gradebook import schema

BUSY_TIMEOUT_SECONDS = 60
MAX_PARAMETER_COUNT = 5000  # per statement; SQLite's limit is 32,766


def compress_record(record: msgspec.Struct) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(record), level=1)


def decompress_record[T](data: bytes, record_type: type[T]) -> T:
    return msgspec.msgpack.decode(zlib.decompress(data), type=record_type)


class Database:
    """Uses SQLite's rollback journal, not WAL, which does not work on network file systems."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            # `transaction` issues BEGIN itself, so that DDL and reads are transactional too.
            connect_args={"timeout": BUSY_TIMEOUT_SECONDS, "isolation_level": None},
            max_overflow=-1,
        )
        self._thread_state = threading.local()

    def close(self) -> None:
        self._engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[Connection]:
        """Commits on exit, or rolls back on an exception. A nested call joins the outer one."""
        if connection := getattr(self._thread_state, "connection", None):
            yield connection
            return
        try:
            with self._engine.begin() as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")
                self._thread_state.connection = connection
                yield connection
        except DatabaseError as error:
            raise UserError(f"{self.path}: {error.orig}. The last change was not saved.") from None
        finally:
            self._thread_state.connection = None

    def get_revision(self) -> str | None:
        """None if the database has no tables yet."""
        with self.transaction(write=False) as connection:
            if not connection.dialect.has_table(connection, "alembic_version"):
                return None
            return connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()

    def create_schema(self) -> None:
        """Equivalent to `migrate_schema` on an empty database, without importing Alembic."""
        with self.transaction() as connection:
            schema.metadata.create_all(connection, checkfirst=False)
            connection.exec_driver_sql("CREATE TABLE alembic_version (version_num TEXT NOT NULL)")
            connection.exec_driver_sql("INSERT INTO alembic_version VALUES (?)", (schema.REVISION,))

    def migrate_schema(self) -> None:
        with self.transaction() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", "autograder.gradebook:migrations")
            try:
                command.upgrade(config, "head")
            except CommandError:
                raise UserError(
                    f"{self.path} has schema revision {self.get_revision()}, from a newer "
                    "neuronlab. Upgrade neuronlab to open it."
                ) from None

    def copy_to(self, path: Path) -> None:
        with self.transaction(write=False) as connection, closing(sqlite3.connect(path)) as target:
            connection.connection.backup(target)

    def select_in(
        self, statement: Any, column: Any, values: Iterable[object] | None
    ) -> Iterator[Any]:
        """The rows of `statement` where `column` is in `values`, or all of them for None."""
        with self.transaction(write=False) as connection:
            if values is None:
                return iter(connection.execute(statement).all())
            batches = itertools.batched(values, MAX_PARAMETER_COUNT, strict=False)
            results = [connection.execute(statement.where(column.in_(b))).all() for b in batches]
        return itertools.chain.from_iterable(results)

    def load_records[T](
        self, table: Table, record_type: type[T], identity_ids: Iterable[int] | None = None
    ) -> list[T]:
        """The records of `table` in order of id; with `identity_ids`, only those of theirs."""
        statement = select(table.c.id, table.c.data)
        found = sorted(self.select_in(statement, table.c.get("identity_id"), identity_ids))
        decoder = msgspec.json.Decoder(record_type)
        return [decoder.decode(data) for _, data in found]

    def save_records(self, table: Table, records: Iterable[Any]) -> None:
        """Insert or replace `records`, which have an attribute for each column but `data`."""
        names = [column.name for column in table.c if column.name != "data"]
        values = [
            {name: getattr(record, name) for name in names} | {"data": msgspec.json.encode(record)}
            for record in records
        ]
        self.save_values(table, values)

    def save_values(self, table: Table, values: list[dict[str, Any]]) -> None:
        if values:
            with self.transaction() as connection:
                connection.execute(table.insert().prefix_with("OR REPLACE"), values)

    def generate_ids(self, table: Table) -> Iterator[int]:
        """Unused ids of `table`. They are valid until the current write transaction ends."""
        with self.transaction() as connection:
            return itertools.count((connection.scalar(select(func.max(table.c.id))) or 0) + 1)

    def get_document[T](self, name: str, document_type: type[T]) -> T | None:
        statement = select(schema.documents.c.data).where(schema.documents.c.name == name)
        with self.transaction(write=False) as connection:
            data = connection.scalar(statement)
        return None if data is None else msgspec.json.decode(data, type=document_type)

    def set_document(self, name: str, value: object) -> None:
        """Store `value`, which is anything that msgspec encodes, under `name`."""
        self.save_values(schema.documents, [{"name": name, "data": msgspec.json.encode(value)}])
