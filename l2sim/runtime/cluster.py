"""Runs a batch on a Dask cluster. Tasks carry all their data, so the workers need no shared disk."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from l2sim.runtime.errors import InputError
from l2sim.runtime.workers import in_order

CONNECT_SECONDS = 10
WORKER_WAIT_SECONDS = 60


def dask_map(work: Callable[[Any], Any], items: Iterable[Any], address: str) -> Iterator[Any]:
    """Results come in order. Dask gives a dead worker's tasks to another."""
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
