"""Where a batch runs: on this machine's threads or processes, or on a Dask cluster."""

import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from l2sim.runtime.cluster import dask_map
from l2sim.runtime.workers import in_order, ordered_map, worker_count

# A worker whose parent was killed ends by itself after this long.
IDLE_SECONDS = 10

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Pool:
    workers: int | None = None
    scheduler: str | None = None
    _processes: Any = None

    def __post_init__(self) -> None:
        worker_count(self.workers)

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        if self.scheduler:
            return dask_map(work, items, self.scheduler)
        if self._processes:
            return in_order(partial(self._processes.submit, work), items, 2 * worker_count(self.workers))
        return ordered_map(work, items, self.workers)

    @contextmanager
    def on_processes(self, most: int) -> Iterator["Pool"]:
        """For long work in many small NumPy steps, where threads would wait for each other's turn at the GIL."""
        count = min(most, worker_count(self.workers))
        if self.scheduler or count < 2:
            yield self
            return
        # Unlike multiprocessing, loky does not run the user's script again in each worker.
        from loky import ProcessPoolExecutor

        processes = ProcessPoolExecutor(
            count,
            timeout=IDLE_SECONDS,
            initializer=signal.signal,
            initargs=(signal.SIGINT, signal.SIG_IGN),
            env=dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
        )
        try:
            yield replace(self, workers=count, _processes=processes)
        finally:
            processes.shutdown(kill_workers=True)
