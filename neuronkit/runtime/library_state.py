"""Keep a global setting that a scratch cell changed from failing a right answer."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np


@contextmanager
def use_default_library_state() -> Iterator[None]:
    """Within this context NumPy raises no warnings, and PyTorch has its default settings."""
    torch = sys.modules.get("torch")
    previous_state = torch and _swap_torch_state(torch, (True, False, torch.float32))
    try:
        with np.errstate(all="ignore"):
            yield
    finally:
        if previous_state:
            _swap_torch_state(torch, previous_state)


def _swap_torch_state(torch: Any, state: tuple[bool, bool, Any]) -> tuple[bool, bool, Any]:
    """Set gradient mode, anomaly detection and the default dtype, and return their old values."""
    previous_state = torch.is_grad_enabled(), torch.is_anomaly_enabled(), torch.get_default_dtype()
    if state != previous_state:
        torch.set_grad_enabled(state[0])
        torch.set_anomaly_enabled(state[1])
        torch.set_default_dtype(state[2])
    return previous_state
