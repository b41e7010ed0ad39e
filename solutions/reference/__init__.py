"""What hidden tests compare against. The build adds the course's seed and each lab's data."""

import hashlib
from pathlib import Path

import numpy as np

HERE = Path(__file__).parent
DATA = HERE / "data"


def hidden_rng(topic: str) -> np.random.Generator:
    """A generator for hidden inputs: the same at every regrade, and different in every course."""
    digest = hashlib.sha256((HERE / "seed.txt").read_bytes() + topic.encode()).digest()
    return np.random.default_rng(int.from_bytes(digest))
