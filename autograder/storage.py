"""Atomic writes, file locks and content digests."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec
lazy import filelock


def write_atomically(path: Path, content: bytes) -> None:
    """After a crash or a full disk, `path` holds the old content or the new, never a part."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    except OSError as error:
        error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def write_if_changed(path: Path, content: bytes) -> None:
    if not path.is_file() or path.read_bytes() != content:
        write_atomically(path, content)


@contextmanager
def lock_file(path: Path, on_wait: Callable[[], None]) -> Iterator[None]:
    """The operating system releases the lock if this process is killed."""
    lock = filelock.FileLock(path)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        on_wait()
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def read_cached_json[T](path: Path, record_type: type[T]) -> T | None:
    """None if the file is missing or malformed, so that the caller computes it again."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=record_type)
    except FileNotFoundError, ValueError:
        return None


def compute_digest(parts: Iterable[bytes | str]) -> str:
    whole = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else part.encode(errors="replace")
        whole.update(hashlib.sha256(data).digest())
    return whole.hexdigest()
