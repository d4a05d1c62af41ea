"""Where a batch runs: on this machine's threads or processes, or on a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from l2sim.runtime.errors import InputError
from l2sim.runtime.workers import in_order, ordered_map, worker_count

Item = TypeVar("Item")
Result = TypeVar("Result")
CONNECT_SECONDS, WORKER_WAIT_SECONDS = 10, 60


def _serve(parent: int) -> None:
    """Ctrl-C is the parent's to deal with. If the parent is killed, its workers would otherwise wait for ever."""

    def end_with_parent() -> None:
        while os.getppid() == parent:
            time.sleep(0.5)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if os.name == "posix":
        threading.Thread(target=end_with_parent, daemon=True).start()


@dataclass(frozen=True)
class Executor:
    workers: int | None = None
    scheduler: str | None = None
    _processes: Any = None

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        if self.scheduler:
            return _on_dask(work, items, self.scheduler)
        if self._processes:
            return in_order(partial(self._processes.submit, work), items, 2 * worker_count(self.workers))
        return ordered_map(work, items, self.workers)

    @contextmanager
    def on_processes(self, most: int) -> Iterator["Executor"]:
        """For long work in many small NumPy steps, where threads would wait for each other's turn at the GIL."""
        count = min(most, worker_count(self.workers))
        if self.scheduler or count < 2:
            yield self
            return
        # Unlike multiprocessing, loky does not run the user's script again in each worker.
        from loky import ProcessPoolExecutor

        processes = ProcessPoolExecutor(
            count,
            initializer=_serve,
            initargs=(os.getpid(),),
            env=dict.fromkeys(("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
        )
        try:
            yield replace(self, workers=count, _processes=processes)
        finally:
            processes.shutdown(kill_workers=True)


def _on_dask(work: Callable[[Any], Any], items: Iterable[Any], address: str) -> Iterator[Any]:
    """Tasks carry all their data, so workers need no shared disk. Dask gives a dead worker's tasks to another."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask. Run: pip install 'l2sim[dask]'") from None
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}.") from None
    with client:
        try:
            client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
        except TimeoutError:
            raise InputError(f"The Dask scheduler at {address} has no workers.") from None

        def submit(item: object) -> Any:
            # In a closure, Dask leaves the item alone; it would walk a tuple or a dataclass for tasks.
            return client.submit(lambda: work(item), pure=False)

        yield from in_order(submit, items, 4 * sum(client.nthreads().values()))
