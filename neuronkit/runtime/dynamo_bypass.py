"""Keep PyTorch's optimizers from importing `torch._dynamo`.

That import takes 2.2 CPU-seconds and 155 MB: every notebook that trains would pay it, out of its
own limits. Optimizers import it only to exclude themselves from compilation. Until something else
has imported it, nothing can be compiled, so they run the same operations without it.
"""

import functools
import sys
from collections.abc import Callable
from typing import Any

import wrapt

Function = Callable[..., Any]


def bypass_dynamo() -> None:
    """Call this before importing PyTorch. A release without these decorators is not patched."""
    wrapt.register_post_import_hook(_patch_disable_decorator, "torch._compile")
    wrapt.register_post_import_hook(_patch_step_decorator, "torch.optim.optimizer")


def _select_by_import(with_dynamo: Function, without_dynamo: Function) -> Function:
    @functools.wraps(with_dynamo)
    def call(*args: Any, **kwargs: Any) -> Any:
        function = with_dynamo if "torch._dynamo" in sys.modules else without_dynamo
        return function(*args, **kwargs)

    return call


def _patch_disable_decorator(module: Any) -> None:
    if not (original_decorator := getattr(module, "_disable_dynamo", None)):
        return

    def decorate(fn: Function | None = None, recursive: bool = True) -> Function:
        if fn is None:
            return functools.partial(decorate, recursive=recursive)
        return _select_by_import(original_decorator(fn, recursive), fn)

    module._disable_dynamo = decorate


def _patch_step_decorator(module: Any) -> None:
    if not (original_decorator := getattr(module, "_use_grad_for_differentiable", None)):
        return

    def decorate(step: Function) -> Function:
        def run_step(optimizer: Any, *args: Any, **kwargs: Any) -> Any:
            with module.torch.set_grad_enabled(optimizer.defaults["differentiable"]):
                return step(optimizer, *args, **kwargs)

        return _select_by_import(original_decorator(step), run_step)

    module._use_grad_for_differentiable = decorate
