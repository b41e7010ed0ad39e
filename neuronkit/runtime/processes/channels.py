"""Locks, queues, pipes and managers for emulated processes."""

import itertools
import math
import multiprocessing
import queue
import threading
import weakref
from collections import deque
from collections.abc import Iterable
from types import SimpleNamespace
from typing import Any, Self

from neuronkit.runtime.processes.memory import Shared, copy_value
from neuronkit.runtime.processes.scheduler import wait_until, yield_and_return, yield_to_others

# A process yields after this many operations that did not block. It is odd, so that a loop that
# takes two nested locks is not always suspended while it holds the outer one.
OPERATIONS_PER_TIME_SLICE = 1001
RECURSIVE_MUTEX = 0

_operation_counter = itertools.count(1)


def _count_operation() -> None:
    if next(_operation_counter) % OPERATIONS_PER_TIME_SLICE == 0:
        yield_to_others()


class SemLock(Shared):
    """Replaces `_multiprocessing.SemLock`, on which Lock, Event, Barrier and the rest are built."""

    SEM_VALUE_MAX = 2**31 - 1
    name = None
    handle = 0

    def __init__(self, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> None:
        self.kind, self.maxvalue = kind, maxvalue
        self._tokens = threading.Semaphore(value)
        self._owner: int | None = None
        self._depth = 0

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        _count_operation()
        if not (self.kind == RECURSIVE_MUTEX and self._is_mine()):
            while not self._tokens.acquire(blocking=False):
                if not block or not wait_until(self._get_value, timeout):
                    return False
        self._owner = threading.get_ident()
        self._depth += 1
        return True

    def release(self) -> None:
        if self.kind == RECURSIVE_MUTEX and not self._is_mine():
            raise AssertionError("attempt to release recursive lock not owned by thread")
        if self._get_value() >= self.maxvalue:
            raise ValueError("semaphore or lock released too many times")
        self._depth -= 1
        if self.kind != RECURSIVE_MUTEX or not self._depth:
            self._tokens.release()

    __enter__ = acquire

    def __exit__(self, *exception: object) -> None:
        self.release()

    def _get_value(self) -> int:
        return int(vars(self._tokens)["_value"])

    def _is_zero(self) -> bool:
        return not self._get_value()

    def _is_mine(self) -> bool:
        return self._depth > 0 and self._owner == threading.get_ident()

    def _count(self) -> int:
        return self._depth


class Queue(Shared):
    """Replaces Queue, SimpleQueue and JoinableQueue."""

    def __init__(self, maxsize: int = 0) -> None:
        self._items: deque[Any] = deque()
        self._capacity = maxsize if maxsize > 0 else math.inf
        self._unfinished_count = 0

    def put(self, obj: Any, block: bool = True, timeout: float | None = None) -> None:
        _count_operation()
        if not wait_until(lambda: len(self._items) < self._capacity, timeout if block else 0):
            raise queue.Full
        self._items.append(copy_value(obj))
        self._unfinished_count += 1

    def get(self, block: bool = True, timeout: float | None = None) -> Any:
        if not wait_until(lambda: self._items, timeout if block else 0):
            raise queue.Empty
        return self._items.popleft()

    def put_nowait(self, obj: Any) -> None:
        self.put(obj, block=False)

    def get_nowait(self) -> Any:
        return self.get(block=False)

    def qsize(self) -> int:
        _count_operation()
        return len(self._items)

    def empty(self) -> bool:
        return not wait_until(lambda: self._items, 0)

    def full(self) -> bool:
        return self.qsize() >= self._capacity

    def task_done(self) -> None:
        if not self._unfinished_count:
            raise ValueError("task_done() called too many times")
        self._unfinished_count -= 1

    def join(self) -> None:
        wait_until(lambda: not self._unfinished_count)

    def close(self) -> None:
        """There is no feeder thread to stop."""

    join_thread = cancel_join_thread = close


class _PipeEnd(Shared):
    def __init__(self) -> None:
        self.messages: deque[Any] = deque()
        self.connections: weakref.WeakSet[Connection] = weakref.WeakSet()


class Connection:
    """A process's handle on one end of a pipe. The end is closed when all its handles are."""

    def __init__(self, end: _PipeEnd, peer: _PipeEnd) -> None:
        self._end, self._peer = end, peer
        end.connections.add(self)

    def __reduce__(self) -> tuple[Any, ...]:
        return Connection, (self._end, self._peer)

    def send(self, obj: Any) -> None:
        _count_operation()
        self._peer.messages.append(copy_value(obj))

    def recv(self) -> Any:
        wait_until(self.is_readable)
        if not self._end.messages:
            raise EOFError
        return self._end.messages.popleft()

    send_bytes, recv_bytes = send, recv

    def is_readable(self) -> bool:
        return bool(self._end.messages or not self._peer.connections)

    def poll(self, timeout: float | None = 0) -> bool:
        return wait_until(self.is_readable, timeout)

    @property
    def closed(self) -> bool:
        return self not in self._end.connections

    def close(self, *exception: object) -> None:
        self._end.connections.discard(self)

    def __enter__(self) -> Self:
        return self

    __exit__ = close


def create_pipe(duplex: bool = True) -> tuple[Connection, Connection]:
    first, second = _PipeEnd(), _PipeEnd()
    return Connection(first, second), Connection(second, first)


def wait_for_objects(object_list: Iterable[Any], timeout: float | None = None) -> list[Any]:
    """Replaces `multiprocessing.connection.wait`, for connections and processes' sentinels."""
    objects = list(object_list)
    wait_until(lambda: any(item.is_readable() for item in objects), timeout)
    return [item for item in objects if item.is_readable()]


class _SharedContainer(Shared):
    """As with a manager's proxy, changing an item in place does not change the container."""

    def __getitem__(self, key: Any) -> Any:
        return copy_value(super().__getitem__(key))  # type: ignore[misc]


class SharedDict(_SharedContainer, dict[Any, Any]):
    pass


class SharedList(_SharedContainer, list[Any]):
    pass


class SharedSet(Shared, set[Any]):
    pass


class SharedNamespace(Shared, SimpleNamespace):
    pass


class Manager(Shared):
    """Replaces SyncManager."""

    dict, list, set, Namespace = SharedDict, SharedList, SharedSet, SharedNamespace

    def __getattr__(self, name: str) -> Any:
        return getattr(multiprocessing, name)  # Queue, Lock, Event, Pool and the like

    def Value(self, typecode: Any, value: Any, lock: bool = True) -> SharedNamespace:
        shared = SharedNamespace(value=value)
        shared.get = lambda: yield_and_return(shared.value)
        shared.set = lambda new_value: setattr(shared, "value", new_value)
        return shared

    def Array(self, typecode: Any, sequence: Iterable[Any], lock: bool = True) -> SharedList:
        return SharedList(sequence)

    def __enter__(self) -> Self:
        return self

    def shutdown(self, *exception: object) -> None:
        """There is no server to stop."""

    __exit__ = shutdown
