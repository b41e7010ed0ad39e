"""Patch libraries for grading: seeded, on one native thread, and on the CPU.

A library that is slow to import is patched when it is imported, and never imported here.
"""

import errno
import functools
import hashlib
import os
import random
import re
import sys
from collections.abc import Callable
from types import ModuleType
from typing import Any, NoReturn

import numpy as np
import wrapt

from neuronkit.runtime.dynamo_bypass import bypass_dynamo
from neuronkit.runtime.stock.originals import record_originals

SEED = 0
CPU_COUNT = 2  # what a notebook sees on every machine; it sizes thread pools
# Native thread pools spin while they wait, which would make CPU time depend on the machine's load.
# OMP_THREAD_LIMIT also overrides an explicit `n_jobs`, such as XGBoost's.
THREAD_ENVIRONMENT = {
    "OMP_THREAD_LIMIT": "1",
    "OMP_WAIT_POLICY": "passive",
    "SKLEARN_OMP_WAIT_POLICY": "passive",  # or scikit-learn starts a process to find out
}
PYPLOT_MODULES = ("matplotlib.pyplot", "matplotlib.backends.backend_agg")
# Code with these words needs `torch._dynamo`, or a module that it imports as a side effect.
DYNAMO_WORDS = ("compile", "distributed", "func", "fx", "torchvision", "vmap")
# Modules that are imported before a notebook's limits apply, if its source has all of the words.
SLOW_MODULES: dict[tuple[str, ...], tuple[str, ...]] = {
    ("torch",): ("torch",),
    **{("torch", word): ("torch._dynamo",) for word in DYNAMO_WORDS},
    ("matplotlib",): PYPLOT_MODULES,
    ("pandas",): ("pandas",),
    ("pandas", "plot"): PYPLOT_MODULES,
    ("pandas", "hist"): PYPLOT_MODULES,
    ("sympy",): ("sympy",),
    ("scipy", "stats"): ("scipy.stats",),
    ("sklearn",): ("sklearn.model_selection",),
    ("statsmodels",): ("statsmodels.api",),
    ("xgboost",): ("xgboost",),
    ("ipywidgets",): ("ipywidgets",),
}
GPU_DEVICE_TYPES = ("cuda", "mps")
GPU_DEVICE_NAME = re.compile(r"(?:cuda|mps)(?::\d+)?")
CUDA_NO_OPS = ("synchronize", "set_device", "empty_cache", "reset_peak_memory_stats")


class _Entropy:
    """Replaces the operating system's entropy. Resetting it is cheaper than seeding a generator."""

    draw_count = 0

    def get_bits(self, bit_count: int) -> int:
        self.draw_count += 1
        digest = hashlib.shake_128(f"{SEED} {self.draw_count}".encode()).digest(bit_count // 8)
        return int.from_bytes(digest)


_entropy = _Entropy()


def find_slow_modules(source: str) -> list[str]:
    """The entries of SLOW_MODULES that `source` probably imports. Ignores comments and magics."""

    def has_word(word: str) -> bool:
        lines = (line for line in source.split("\n") if word in line) if word in source else ()
        return any(re.match(rf"[^#!]*?(?<!%)\b{word}\b", line) for line in lines)

    groups = [modules for words, modules in SLOW_MODULES.items() if all(map(has_word, words))]
    return [module for modules in groups for module in modules]


def patch_libraries() -> None:
    """Call this before any library other than NumPy is imported."""
    os.environ.update(THREAD_ENVIRONMENT)
    vars(os).update(dict.fromkeys(("cpu_count", "process_cpu_count"), lambda: CPU_COUNT))
    _patch_random()
    bypass_dynamo()
    wrapt.register_post_import_hook(_patch_torch, "torch")
    wrapt.register_post_import_hook(_patch_shutil, "shutil")
    wrapt.register_post_import_hook(_patch_threadpoolctl, "threadpoolctl")
    wrapt.register_post_import_hook(_patch_loky, "joblib.externals.loky.backend.context")
    record_originals()


def refuse_call(*args: Any) -> NoReturn:
    """Raise the error that the sandbox gives for a forbidden system call."""
    raise PermissionError(errno.EPERM, os.strerror(errno.EPERM))


def reseed() -> None:
    _entropy.draw_count = 0
    random.seed(SEED)
    np.random.seed(SEED)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(SEED)


def ignore_call(*args: Any, **kwargs: Any) -> None:
    """Replaces a function that has no effect under a grader."""


def _patch_random() -> None:
    """Seed the generators that are created without a seed."""
    vars(np.random.bit_generator)["randbits"] = _entropy.get_bits
    original_seed = random.Random.seed

    def seed(self: random.Random, a: Any = None, version: int = 2) -> None:
        original_seed(self, _entropy.get_bits(64) if a is None else a, version)

    random.Random.seed = seed  # type: ignore[method-assign]
    vars(random)["seed"] = functools.partial(seed, vars(random)["_inst"])


def _patch_threadpoolctl(module: Any) -> None:
    """A runner cannot read /proc/self/maps, and a BLAS library must keep to one thread."""
    module._HAS_PROCFS = False
    module._ThreadpoolLimiter._set_threadpool_limits = ignore_call


def _patch_loky(context: Any) -> None:
    """joblib would count CPUs from the cgroup's quota and `lscpu`, which a runner cannot use."""
    context._cpu_count_user = lambda os_cpu_count: CPU_COUNT
    context.physical_cores_cache = CPU_COUNT


def _patch_shutil(shutil: ModuleType) -> None:
    """A runner cannot set a file's mode or times, so copies get the defaults."""
    vars(shutil).update(copymode=ignore_call, copystat=ignore_call)


def _patch_torch(torch: Any) -> None:
    torch.set_num_threads(1)  # a fork hangs once OpenMP has started its threads
    torch.set_num_threads = ignore_call
    torch.default_generator.manual_seed(SEED)


def map_gpu_to_cpu(source: str) -> None:
    """If `source` names a GPU, make PyTorch use the CPU wherever it is asked for one.

    The mapping slows every tensor operation slightly, so other notebooks run without it.
    """
    if "cuda" in source or ("mps" in source and re.search(r"\bmps\b", source)):
        wrapt.register_post_import_hook(_install_gpu_mapping, "torch")


def _install_gpu_mapping(torch: Any) -> None:
    def map_device(value: Any) -> Any:
        if isinstance(value, torch.device) and value.type in GPU_DEVICE_TYPES:
            return torch.device("cpu")
        return "cpu" if isinstance(value, str) and GPU_DEVICE_NAME.fullmatch(value) else value

    def map_arguments(function: Callable[..., Any]) -> Callable[..., Any]:
        return lambda *args, **kwargs: function(
            *map(map_device, args), **{key: map_device(value) for key, value in kwargs.items()}
        )

    class CpuMode(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(
            self, function: Any, types: Any, args: Any = (), kwargs: Any = None
        ) -> Any:
            kwargs = kwargs or {}
            name = getattr(function, "__name__", "")
            if name in ("cuda", "pin_memory"):
                return args[0]
            # `torch.device("cuda")` is left as it is, since the notebook may compare it.
            if name in ("to", "_parse_to") or ("device" in kwargs and function is not torch.device):
                function = map_arguments(function)
            return function(*args, **kwargs)

    generator_class = torch.Generator

    class GeneratorType(type):
        def __call__(cls, *args: Any, **kwargs: Any) -> Any:
            return map_arguments(generator_class)(*args, **kwargs)

        def __instancecheck__(cls, instance: Any) -> bool:
            return isinstance(instance, generator_class)

    torch.Generator = GeneratorType("Generator", (), {})
    torch.load = map_arguments(torch.load)
    torch.set_default_device = map_arguments(torch.set_default_device)
    torch.backends.mps.is_available = lambda: False
    vars(torch.cuda).update(dict.fromkeys(CUDA_NO_OPS, ignore_call))
    CpuMode().__enter__()
