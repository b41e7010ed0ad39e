"""Run emulated processes one at a time, while their parent waits.

Each task has a thread, used as a coroutine: it runs until it calls `wait_until`. Timeouts count
CPU time plus time asleep, so that a busy machine does not make one expire.
"""

import contextvars
import math
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from types import CodeType

from neuronkit.runtime.processes.memory import ProcessState, get_namespace

POLL_SECONDS = 0.005
TIME_SLICE_SECONDS = 0.1  # for the other processes, when one polls
MONITORING_TOOL_ID = 3  # Python reserves 0, 1, 2 and 5, and `introspection` uses 4

_sleep = time.sleep
_tasks: deque["Task"] = deque()
_scheduler_lock = threading.Lock()
_local = threading.local()  # `task` is set in a task's thread
_idle_seconds = 0.0


class TaskKilled(BaseException):
    """Raised in a task to end its thread."""


def read_clock() -> float:
    return time.process_time() + _idle_seconds


class Task:
    """Runs `function` in the state that `get_state` returns, once `is_ready` returns true.

    `on_exit` then runs in the parent's state, also if the task was killed.
    """

    def __init__(
        self,
        function: Callable[[], None],
        get_state: Callable[[], ProcessState],
        on_exit: Callable[[], None] = lambda: None,
        is_ready: Callable[[], bool] = lambda: True,
    ) -> None:
        self.is_ready, self.is_finished = is_ready, False
        self._get_state, self._on_exit = get_state, on_exit
        self._state: ProcessState | None = None
        self._is_killed = False
        self._resumed, self._suspended = threading.Semaphore(0), threading.Event()
        context = contextvars.copy_context()
        self._thread = threading.Thread(target=context.run, args=[self._run, function], daemon=True)
        _tasks.append(self)

    def _run(self, function: Callable[[], None]) -> None:
        _local.task = self
        try:
            with suppress(TaskKilled):
                function()
        finally:
            self.is_finished = True
            self._suspended.set()

    def suspend(self, is_ready: Callable[[], bool]) -> None:
        """Called in the task's own thread."""
        self.is_ready = is_ready
        self._suspended.set()
        self._resumed.acquire()
        if self._is_killed:
            raise TaskKilled

    def kill(self) -> None:
        """The task ends when it is next scheduled."""
        self._is_killed, self.is_ready = True, lambda: True

    def resume(self, deadline: float) -> None:
        """Run the task until it waits or ends, or until `read_clock()` passes `deadline`."""
        was_killed = self._is_killed
        if was_killed:
            deadline = read_clock() + TIME_SLICE_SECONDS
        try:
            if self._state or not was_killed:
                self._state = self._state or self._get_state()
                with self._state.activate():
                    self._wait_for_suspension(deadline)
        finally:
            self.is_finished |= was_killed  # a thread that caught TaskKilled is never resumed

    def _wait_for_suspension(self, deadline: float) -> None:
        self._suspended.clear()
        if self._thread.ident:
            self._resumed.release()
        else:
            self._thread.start()
        interrupt = None
        while not self._suspended.is_set():
            try:
                if not self._suspended.wait(POLL_SECONDS) and (
                    interrupt or read_clock() >= deadline
                ):
                    _set_preemption(True)
            except BaseException as error:  # a time limit; the task must stop first
                interrupt = error
        _set_preemption(False)
        if interrupt:
            raise interrupt
        if self.is_finished:
            self._thread.join()

    def report_exit(self) -> None:
        self._state = None
        self._on_exit()


def _set_preemption(is_enabled: bool) -> None:
    """While enabled, a task is suspended at its next loop iteration in the notebook's own code."""
    monitoring = sys.monitoring
    if is_enabled and not monitoring.get_tool(MONITORING_TOOL_ID):
        monitoring.use_tool_id(MONITORING_TOOL_ID, "neuronkit")
        monitoring.register_callback(MONITORING_TOOL_ID, monitoring.events.JUMP, _preempt_task)
    if monitoring.get_tool(MONITORING_TOOL_ID):
        monitoring.set_events(MONITORING_TOOL_ID, monitoring.events.JUMP if is_enabled else 0)


def _preempt_task(code: CodeType, source_offset: int, destination_offset: int) -> None:
    if (task := get_current_task()) and sys._getframe(1).f_globals is get_namespace():
        task.suspend(lambda: True)


def get_current_task() -> Task | None:
    return getattr(_local, "task", None)


def _run_next_task(deadline: float) -> bool:
    """Resume the first task that is ready, and move it to the back. False if none is ready."""
    if not _scheduler_lock.acquire(blocking=False):
        return False
    task = None
    try:
        for _ in range(len(_tasks)):
            _tasks.rotate(-1)
            if _tasks[-1].is_ready():
                task = _tasks.pop()
                task.resume(deadline)
                return True
        return False
    finally:
        if task and not task.is_finished:
            _tasks.append(task)
        _scheduler_lock.release()
        if task and task.is_finished:
            task.report_exit()


def wait_until(predicate: Callable[[], object], timeout: float | None = None) -> bool:
    """Let other processes run until `predicate` is true. False if `timeout` seconds pass first."""
    global _idle_seconds
    if predicate():
        return True
    deadline = math.inf if timeout is None else read_clock() + timeout
    if task := get_current_task():
        task.suspend(lambda: bool(predicate()) or read_clock() >= deadline)
        return bool(predicate())
    if timeout is not None and timeout <= 0:
        yield_to_others()
    try:
        while not predicate():
            if (remaining_seconds := deadline - read_clock()) <= 0:
                return False
            if not _run_next_task(deadline):
                _sleep(seconds := min(remaining_seconds, POLL_SECONDS))
                _idle_seconds += seconds
    except BaseException:  # a time limit; the work must not continue during a later request
        for unfinished in list(_tasks):
            unfinished.kill()
        raise
    return True


def yield_to_others() -> None:
    """Let another process run, so that a loop that polls makes progress."""
    if task := get_current_task():
        task.suspend(lambda: True)
    elif threading.current_thread() is threading.main_thread():
        _run_next_task(read_clock() + TIME_SLICE_SECONDS)


def yield_and_return[T](value: T) -> T:
    """Return `value`, the answer to a question such as `is_alive()`, after yielding."""
    yield_to_others()
    return value


def sleep(seconds: float, /) -> None:
    """Replaces `time.sleep`."""
    if get_current_task() or (_tasks and threading.current_thread() is threading.main_thread()):
        wait_until(lambda: False, seconds)
    else:
        _sleep(seconds)
