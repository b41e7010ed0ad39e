"""Run a DataLoader's workers in the runner, with the seeds and the order of real ones."""

import copy
import random
from collections import deque
from contextlib import suppress
from typing import Any

import numpy as np
import torch
from torch.utils.data import dataloader
from torch.utils.data._utils import worker as worker_module

from neuronkit.runtime.processes.pools import create_worker_state


class _Worker:
    def __init__(self, loader: Any, index: int, base_seed: int) -> None:
        seed = base_seed + index
        self._loader, self._state = loader, create_worker_state(is_forked=True)
        # A deep copy would multiply the memory that real workers share with their parent.
        dataset = copy.copy(loader.dataset)
        self._info = worker_module.WorkerInfo(
            id=index, num_workers=loader.num_workers, seed=seed, dataset=dataset
        )

        def initialize() -> None:
            random.seed(seed)
            torch.default_generator.manual_seed(seed)
            np.random.seed(worker_module._generate_state(base_seed, index))
            if loader.worker_init_fn:
                loader.worker_init_fn(index)

        self._call(initialize)

    def _call(self, function: Any, *args: Any) -> Any:
        with self._state.activate():
            worker_module._worker_info = self._info
            try:
                return function(*args)
            finally:
                worker_module._worker_info = None

    def start_epoch(self) -> None:
        loader = self._loader
        self._fetcher = self._call(
            dataloader._DatasetKind.create_fetcher,
            *(loader._dataset_kind, self._info.dataset, loader._auto_collation),
            *(loader.collate_fn, loader.drop_last),
        )

    def fetch_batch(self, indexes: Any) -> Any:
        return self._call(self._fetcher.fetch, indexes)


class WorkerIterator(dataloader._BaseDataLoaderIter):
    """Replaces `_MultiProcessingDataLoaderIter`. The workers take turns to load a batch."""

    def __init__(self, loader: Any) -> None:
        super().__init__(loader)
        seed = int(self._base_seed)
        self._workers = [_Worker(loader, index, seed) for index in range(loader.num_workers)]
        self._reset(loader, first_iter=True)

    def _reset(self, loader: Any, first_iter: bool = False) -> None:
        super()._reset(loader, first_iter)
        self._active_workers = deque(self._workers)
        for worker in self._workers:
            worker.start_epoch()
        # A sampler draws from the global generator when a real loader prefetches.
        self._prefetched: deque[Any] = deque()
        for _ in range(loader.prefetch_factor * loader.num_workers):
            self._prefetch_indexes()

    def _prefetch_indexes(self) -> None:
        with suppress(StopIteration):
            self._prefetched.append(self._next_index())

    def _next_data(self) -> Any:
        while self._prefetched and self._active_workers:
            indexes = self._prefetched.popleft()
            self._prefetch_indexes()
            self._active_workers.rotate(-1)
            try:
                return self._active_workers[-1].fetch_batch(indexes)
            except StopIteration:  # this worker's copy of an IterableDataset has ended
                self._active_workers.pop()
        raise StopIteration
