"""Make multiprocessing, concurrent.futures, joblib and PyTorch use emulated processes."""

import concurrent.futures
import functools
import importlib
import multiprocessing
import os
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import wrapt

from neuronkit.runtime.libraries import ignore_call
from neuronkit.runtime.processes import channels, pools, scheduler
from neuronkit.runtime.processes.memory import SHARED_STORAGE_ATTRIBUTE, get_namespace

CONTEXT_METHODS: dict[str, Callable[..., Any]] = {
    "Pool": lambda context, *args, **kwargs: pools.Pool(*args, **kwargs | {"context": context}),
    "Pipe": lambda _, duplex=True: channels.create_pipe(duplex),
    "Manager": lambda _: channels.Manager(),
    **dict.fromkeys(
        ("Queue", "SimpleQueue", "JoinableQueue"), lambda _, maxsize=0: channels.Queue(maxsize)
    ),
}


@functools.cache
def emulate_processes() -> None:
    """Call this in a runner only: the judge and the fork server need real processes."""
    time.sleep = scheduler.sleep  # type: ignore[assignment]
    vars(importlib.import_module("_multiprocessing"))["SemLock"] = channels.SemLock
    _patch_getpid()
    _patch_multiprocessing()
    _patch_waiter(concurrent.futures._base)
    for module, patch in {
        "concurrent.futures.process": _patch_executor,
        "multiprocessing.connection": _patch_connection,
        "multiprocessing.heap": _patch_heap,
        "multiprocessing.pool": _patch_pool,
        "multiprocessing.shared_memory": _patch_shared_memory,
        "joblib": _patch_joblib,
        "torch": _patch_torch,
    }.items():
        wrapt.register_post_import_hook(patch, module)


def _patch_getpid() -> None:
    """Only the notebook sees an emulated pid. Libraries compare pids to detect a real fork."""
    get_real_pid = os.getpid

    def getpid() -> int:
        if (caller := sys._getframe().f_back) and caller.f_globals is get_namespace():
            return getattr(multiprocessing.current_process(), "emulated_pid", get_real_pid())
        return get_real_pid()

    os.getpid = getpid


def _patch_multiprocessing() -> None:
    contexts = multiprocessing.context
    for name, method in CONTEXT_METHODS.items():
        setattr(contexts.BaseContext, name, method)
        for package in filter(
            None, map(sys.modules.get, ("multiprocessing", "torch.multiprocessing"))
        ):
            setattr(package, name, functools.partial(method, vars(contexts)["_default_context"]))
    process_class: Any = multiprocessing.process.BaseProcess
    for subclass in process_class.__subclasses__():
        subclass._Popen = staticmethod(pools.Popen)
    # `start` polls every child, which would make them run before their siblings exist.
    vars(multiprocessing.process)["_cleanup"] = ignore_call
    process_class.pid = process_class.ident = property(
        lambda self: (
            getattr(self, "emulated_pid", None)
            or (self._popen.pid if self._popen else os.getpid() if not self._identity else None)
        )
    )


def _patch_pool(module: Any) -> None:
    def create_pool(cls: type, *args: Any, **kwargs: Any) -> Any:
        is_thread_pool = issubclass(cls, module.ThreadPool)
        return object.__new__(cls) if is_thread_pool else pools.Pool(*args, **kwargs)

    module.Pool.__new__ = create_pool
    # ThreadPool has real threads, which wait on a real pipe.
    queues = importlib.import_module("multiprocessing.queues")
    context = SimpleNamespace(SimpleQueue=functools.partial(queues.SimpleQueue, ctx=threading))
    module.get_context = lambda: context


def _patch_connection(module: Any) -> None:
    wait_for_descriptors = module.wait

    def wait(object_list: list[Any], timeout: float | None = None) -> Any:
        is_emulated = any(
            isinstance(item, channels.Connection | pools.Popen) for item in object_list
        )
        return (channels.wait_for_objects if is_emulated else wait_for_descriptors)(
            object_list, timeout
        )

    module.wait = wait


def _patch_executor(module: Any) -> None:
    module.ProcessPoolExecutor.__new__ = lambda _, *args, **kwargs: pools.ProcessPoolExecutor(
        *args, **kwargs
    )


def _patch_waiter(module: Any) -> None:
    """`as_completed` and `wait` must let emulated processes run."""
    create_waiter = module._create_and_install_waiters

    def create_and_install_waiters(futures: Iterable[Any], return_when: str) -> Any:
        waiter = create_waiter(futures, return_when)
        if any(isinstance(future, pools.Future) for future in futures):
            waiter.event.wait = lambda timeout=None: scheduler.wait_until(
                waiter.event.is_set, timeout
            )
        return waiter

    module._create_and_install_waiters = create_and_install_waiters


def _patch_heap(module: Any) -> None:
    """Value and Array are stored in ordinary memory."""
    module.Arena = lambda size: type("Arena", (), {"size": size, "buffer": bytearray(size)})()


def _patch_shared_memory(module: Any) -> None:
    """A SharedMemory block is a file in the runner's temporary directory."""

    def get_path(name: str) -> Path:
        return Path(tempfile.gettempdir(), f"shared-memory-{name.lstrip('/')}")

    module._posixshmem = SimpleNamespace(
        shm_open=lambda name, flags, mode: os.open(get_path(name), flags, mode),
        shm_unlink=lambda name: get_path(name).unlink(),
    )
    module.resource_tracker = SimpleNamespace(register=ignore_call, unregister=ignore_call)


def _patch_joblib(joblib: Any) -> None:
    """Every backend runs its calls in order, and a process backend runs them in a worker.

    Threads would add a forest's predictions in an order that depends on the machine's load.
    """
    parallel_class = joblib.Parallel
    original_init, original_call = parallel_class.__init__, parallel_class.__call__

    @functools.wraps(original_init)
    def initialize(self: Any, *args: Any, **kwargs: Any) -> None:
        original_init(self, *args, **kwargs)
        backend = self._backend
        self._workers, is_shared = None, getattr(backend, "supports_sharedmem", False)
        if not is_shared and backend.effective_n_jobs(self.n_jobs) > 1:
            options = {**backend.backend_kwargs, **self._backend_kwargs}
            self._workers = pools.WorkerGroup(
                1, options.get("initializer"), options.get("initargs", ()), is_forked=False
            )
        self._backend = joblib.parallel.SequentialBackend(nesting_level=backend.nesting_level)

    @functools.wraps(original_call)
    def call(self: Any, iterable: Iterable[Any]) -> Any:
        if self._workers:
            chunks = pools.split_into_chunks(iterable)
            futures = (self._workers.submit(_run_delayed_calls, chunk) for chunk in chunks)
            results = (result for future in futures for result in future.result())
            iterable = map(joblib.delayed(lambda result: result), results)
        return original_call(self, iterable)

    parallel_class.__init__, parallel_class.__call__ = initialize, call


def _run_delayed_calls(calls: list[Any]) -> list[Any]:
    return [function(*args, **kwargs) for function, args, kwargs in calls]


def _patch_torch(torch: Any) -> None:
    def create_iterator(loader: Any) -> Any:
        module = importlib.import_module("neuronkit.runtime.processes.data_loader")
        return module.WorkerIterator(loader)

    def share_memory(storage: Any) -> Any:
        setattr(storage, SHARED_STORAGE_ATTRIBUTE, True)
        return storage

    torch.utils.data.dataloader._MultiProcessingDataLoaderIter = create_iterator
    torch.UntypedStorage.share_memory_ = share_memory
    torch.UntypedStorage._new_shared = classmethod(lambda cls, size, device="cpu": cls(size))
