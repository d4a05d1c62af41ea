"""Messages and progress, on stderr. The Python calls stay quiet unless asked."""

import sys
from collections.abc import Generator, Iterable
from typing import TypeVar

Item = TypeVar("Item")


def note(message: str, shown: bool = True) -> None:
    if shown:
        print(message, file=sys.stderr, flush=True)


def track(items: Iterable[Item], total: int, label: str, shown: bool) -> Generator[Item, None, None]:
    if not (shown and sys.stderr.isatty()):
        yield from items
        return
    from rich import progress
    from rich.console import Console

    columns = (
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeRemainingColumn(),
        progress.TextColumn("left"),
    )
    # Rich would otherwise send results that are meant for a pipe or a file to the terminal.
    with progress.Progress(
        *columns,
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        speed_estimate_period=600,
    ) as bar:
        yield from bar.track(items, total, description=label)
