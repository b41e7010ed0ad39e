"""Emulated replacements for Process, Pool and ProcessPoolExecutor."""

import asyncio
import concurrent.futures
import copy
import functools
import itertools
import math
import multiprocessing.pool
import os
import pickle
import signal
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor
from types import FunctionType
from typing import Any, Self

from neuronkit.runtime.processes.channels import Queue
from neuronkit.runtime.processes.memory import ProcessState, Shared, copy_value
from neuronkit.runtime.processes.scheduler import Task, wait_until, yield_and_return

MAX_WORKER_COUNT = 16  # each task that waits holds one of the runner's threads
CHUNK_GROWTH_INTERVAL = 50  # chunks
FIRST_PID = 1 << 23  # above any real one
Function = Callable[..., Any]

_pids = itertools.count(FIRST_PID)


def create_worker_state(*, is_forked: bool) -> ProcessState:
    process: Any = multiprocessing.Process()
    process.name = process.name.replace("Process", "ForkPoolWorker")
    process.emulated_pid = next(_pids)
    return ProcessState(process, is_forked=is_forked)


def is_fork(start_method: str | None) -> bool:
    """A notebook's functions work in a child only after a fork, so that is the default here."""
    return start_method in (None, "fork")


class Popen(Shared):
    """What `Process.start` creates. It is also the process's sentinel."""

    def __init__(self, process: Any) -> None:
        self.sentinel, self.pid = self, next(_pids)
        self._exit_code = -int(signal.SIGTERM)  # unless `_run` ends by itself
        child = copy.copy(process)
        names: set[str] = set()
        vars(child).update(copy_value((type(process), vars(process)), names)[1])
        child.emulated_pid = self.pid
        state = ProcessState(child, is_forked=is_fork(process._start_method))
        state.copy_globals(names)
        self._task = Task(functools.partial(self._run, child), lambda: state)

    def _run(self, child: Any) -> None:
        try:
            child.run()
            self._exit_code = 0
        except SystemExit as error:
            self._exit_code = error.code if isinstance(error.code, int) else int(bool(error.code))
        except Exception:
            self._exit_code = 1
        finally:
            vars(child).clear()  # closes its connections

    def is_readable(self) -> bool:
        return self._task.is_finished

    def poll(self) -> int | None:
        return yield_and_return(self._exit_code if self._task.is_finished else None)

    def wait(self, timeout: float | None = None) -> int | None:
        return self._exit_code if wait_until(self.is_readable, timeout) else None

    def terminate(self) -> None:
        self._task.kill()

    interrupt = terminate

    def kill(self) -> None:
        if not self._task.is_finished:
            self._exit_code = -9
        self._task.kill()

    def close(self) -> None:
        """It holds no descriptor."""


class Future(Shared, concurrent.futures.Future[Any]):
    def done(self) -> bool:
        return yield_and_return(self.is_done())

    def is_done(self) -> bool:
        return super().done()

    def result(self, timeout: float | None = None) -> Any:
        wait_until(self.is_done, timeout)
        return super().result(0)

    def exception(self, timeout: float | None = None) -> BaseException | None:
        wait_until(self.is_done, timeout)
        return super().exception(0)

    def add_done_callback(self, fn: Function) -> None:
        if asyncio._get_running_loop():  # `run_in_executor`: an event loop never runs a task
            wait_until(self.is_done)
        super().add_done_callback(fn)


class WorkerGroup(Shared):
    """A call goes to the worker that was idle last, so most pools only ever use one."""

    def __init__(
        self,
        worker_count: int | None,
        initializer: Function | None = None,
        initargs: Iterable[Any] = (),
        *,
        is_forked: bool,
    ) -> None:
        if worker_count is not None and worker_count < 1:
            raise ValueError("Number of processes must be at least 1")
        self.worker_count = worker_count or os.cpu_count() or 1
        self._initialization = initializer, tuple(initargs)
        self._is_forked = is_forked
        self._idle_states: list[ProcessState] = []
        self._new_states: list[ProcessState] | None = None
        self._waiting: deque[Future] = deque()
        self.tasks: dict[Future, Task] = {}  # until they finish

    def submit(self, function: Function, /, *args: Any, **kwargs: Any) -> Future:
        if self._new_states is None:
            count = min(self.worker_count, MAX_WORKER_COUNT)
            self._new_states = [
                create_worker_state(is_forked=self._is_forked) for _ in range(count)
            ]
        new_states, future = self._new_states, Future()
        names: set[str] = set()
        call = copy_value(functools.partial(function, *args, **kwargs), names)
        state: ProcessState | None = None
        initialization: tuple[Function | None, tuple[Any, ...]] = (None, ())
        report = functools.partial(future.set_exception, BrokenExecutor("the task was terminated"))

        def get_state() -> ProcessState:
            nonlocal state, initialization
            if not self._idle_states:
                initialization = copy_value(self._initialization, names)
            state = self._idle_states.pop() if self._idle_states else new_states.pop(0)
            self._waiting.remove(future)
            future.set_running_or_notify_cancel()
            state.copy_globals(names)
            return state

        def run() -> None:
            nonlocal report
            try:
                if initializer := initialization[0]:
                    initializer(*initialization[1])
                if future.running():
                    report = functools.partial(future.set_result, copy_value(call()))
            except (Exception, SystemExit) as error:
                report = functools.partial(future.set_exception, error)

        def finish() -> None:
            del self.tasks[future]
            if state:
                self._idle_states.append(state)
            else:
                self._waiting.remove(future)
            if not future.cancelled():
                report()

        def is_ready() -> bool:
            return self._waiting[0] is future and bool(self._idle_states or new_states)

        self._waiting.append(future)
        self.tasks[future] = Task(run, get_state, finish, is_ready)
        return future

    def join(self) -> None:
        wait_until(lambda: not self.tasks)

    def terminate(self) -> None:
        for task in self.tasks.values():
            task.kill()
        self.join()


def split_into_chunks(items: Iterable[Any], min_size: int = 1) -> Iterator[list[Any]]:
    """Later chunks grow, since a task costs about a millisecond and there may be many items."""
    iterator = iter(items)
    for index in itertools.count():
        size = max(min_size, index // CHUNK_GROWTH_INTERVAL)
        if not (chunk := list(itertools.islice(iterator, size))):
            return
        yield chunk


def _check_picklable(function: Function) -> None:
    """A real pool refuses a lambda or a local function."""
    if isinstance(function, FunctionType) and "<" in function.__qualname__:
        pickle.dumps(function)


class ProcessPoolExecutor(Shared, Executor):
    def __init__(
        self,
        max_workers: int | None = None,
        mp_context: Any = None,
        initializer: Function | None = None,
        initargs: Iterable[Any] = (),
        *,
        max_tasks_per_child: int | None = None,
    ) -> None:
        is_forked = is_fork(getattr(mp_context, "_name", None))
        self._workers = WorkerGroup(max_workers, initializer, initargs, is_forked=is_forked)
        self._max_workers = self._workers.worker_count
        self._is_shut_down = False

    def submit(self, fn: Function, /, *args: Any, **kwargs: Any) -> Future:
        if self._is_shut_down:
            raise RuntimeError("cannot schedule new futures after shutdown")
        _check_picklable(fn)
        return self._workers.submit(fn, *args, **kwargs)

    def map(
        self, fn: Function, *iterables: Iterable[Any], chunksize: int = 1, **options: Any
    ) -> Iterator[Any]:
        _check_picklable(fn)
        chunks = split_into_chunks(zip(*iterables, strict=False), chunksize)
        results = super().map(functools.partial(_call_each, fn), chunks, **options)
        return itertools.chain.from_iterable(results)

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._is_shut_down = True
        for future in list(self._workers.tasks) if cancel_futures else ():
            future.cancel()
        if wait:
            self._workers.join()

    def terminate_workers(self) -> None:
        self._is_shut_down = True
        self._workers.terminate()

    kill_workers = terminate_workers


class AsyncResult(Shared):
    """The result of `futures` together. `combine` receives the list of their results."""

    def __init__(
        self,
        futures: list[Future],
        combine: Function,
        callback: Function | None,
        error_callback: Function | None,
    ) -> None:
        self._future, self._pending_count = Future(), len(futures)

        def finish(_: object) -> None:
            self._pending_count -= 1
            if self._pending_count > 0:
                return
            if error := next(filter(None, map(Future.exception, futures)), None):
                self._future.set_exception(error)
                (error_callback or id)(error)
            else:
                self._future.set_result(value := combine(list(map(Future.result, futures))))
                (callback or id)(value)

        for future in futures:
            future.add_done_callback(finish)
        if not futures:
            finish(None)

    def wait(self, timeout: float | None = None) -> None:
        wait_until(self._future.is_done, timeout)

    def get(self, timeout: float | None = None) -> Any:
        if not wait_until(self._future.is_done, timeout):
            raise multiprocessing.TimeoutError
        return self._future.result()

    def ready(self) -> bool:
        return self._future.done()

    def successful(self) -> bool:
        if not self._future.is_done():
            raise ValueError(f"{self!r} not ready")
        return self._future.exception() is None


def _call_each(function: Function, argument_tuples: Iterable[Iterable[Any]]) -> list[Any]:
    return [function(*arguments) for arguments in argument_tuples]


class Pool(Shared):
    def __init__(
        self,
        processes: int | None = None,
        initializer: Function | None = None,
        initargs: Iterable[Any] = (),
        maxtasksperchild: int | None = None,
        context: Any = None,
    ) -> None:
        is_forked = is_fork(getattr(context, "_name", None))
        self._workers = WorkerGroup(processes, initializer, initargs, is_forked=is_forked)
        self._processes = self._workers.worker_count
        self._is_running = True

    @property  # type: ignore[misc]
    def __class__(self) -> Any:
        """For `isinstance(pool, multiprocessing.pool.Pool)`."""
        return multiprocessing.pool.Pool

    def _submit_chunks(
        self, function: Function, argument_tuples: Iterable[Any], chunksize: int | None
    ) -> list[Future]:
        if not self._is_running:
            raise ValueError("Pool not running")
        _check_picklable(function)
        items = list(argument_tuples)
        size = chunksize or math.ceil(len(items) / (4 * self._processes)) or 1
        chunks = split_into_chunks(items, size)
        return [self._workers.submit(_call_each, function, chunk) for chunk in chunks]

    def apply_async(
        self,
        func: Function,
        args: Iterable[Any] = (),
        kwds: dict[str, Any] | None = None,
        callback: Function | None = None,
        error_callback: Function | None = None,
    ) -> AsyncResult:
        _check_picklable(func)
        futures = self._submit_chunks(functools.partial(func, **kwds or {}), [args], 1)
        return AsyncResult(futures, lambda chunks: chunks[0][0], callback, error_callback)

    def starmap_async(
        self,
        func: Function,
        iterable: Iterable[Any],
        chunksize: int | None = None,
        callback: Function | None = None,
        error_callback: Function | None = None,
    ) -> AsyncResult:
        futures = self._submit_chunks(func, iterable, chunksize)
        return AsyncResult(
            futures, lambda chunks: list(itertools.chain(*chunks)), callback, error_callback
        )

    def map_async(self, func: Function, iterable: Iterable[Any], *args: Any, **kwargs: Any) -> Any:
        return self.starmap_async(func, zip(iterable, strict=True), *args, **kwargs)

    def apply(self, *args: Any, **kwargs: Any) -> Any:
        return self.apply_async(*args, **kwargs).get()

    def starmap(self, *args: Any, **kwargs: Any) -> Any:
        return self.starmap_async(*args, **kwargs).get()

    def map(self, *args: Any, **kwargs: Any) -> Any:
        return self.map_async(*args, **kwargs).get()

    def imap(self, func: Function, iterable: Iterable[Any], chunksize: int = 1) -> Iterator[Any]:
        futures = self._submit_chunks(func, zip(iterable, strict=True), chunksize)
        return (item for future in futures for item in future.result())

    def imap_unordered(
        self, func: Function, iterable: Iterable[Any], chunksize: int = 1
    ) -> Iterator[Any]:
        futures = self._submit_chunks(func, zip(iterable, strict=True), chunksize)
        finished = Queue()
        for future in futures:
            future.add_done_callback(finished.put)
        return (item for _ in futures for item in finished.get().result())

    def close(self) -> None:
        self._is_running = False

    def terminate(self, *exception: object) -> None:
        self.close()
        self._workers.terminate()

    def join(self) -> None:
        if self._is_running:
            raise ValueError("Pool is still running")
        self._workers.join()

    def __enter__(self) -> Self:
        return self

    __exit__ = terminate
