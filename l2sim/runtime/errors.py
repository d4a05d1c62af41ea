"""The errors that a user can mend, each worded as one line."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager


class L2simError(Exception):
    """Anything that l2sim refuses or cannot do. The command line prints it and exits with 2."""


class InputError(L2simError, ValueError):
    """A file, text or setting that cannot be used."""


class ModelError(L2simError):
    """A model that cannot be fetched or loaded."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """The error for a name that is not among `known`, suggesting the nearest one."""
    names = sorted(known)
    nearest = difflib.get_close_matches(name.lower(), names, n=1, cutoff=0.6)
    hint = f"Did you mean {nearest[0]!r}?" if nearest else f"Choose from: {', '.join(names[:20])}."
    return InputError(f"Unknown {kind} {name!r}. {hint}")


def check_range(name: str, value: float, low: float, high: float) -> None:
    if not low <= value <= high:
        raise InputError(f"{name} must be between {low:,.10g} and {high:,.10g}, not {value:,.10g}.")


def first_line(error: BaseException) -> str:
    """Another library's error, short enough to quote in one of ours."""
    lines = str(error).strip().splitlines()
    return lines[0] if lines else type(error).__name__


@contextmanager
def located(where: str) -> Iterator[None]:
    """Puts the file and row in front of any `InputError` raised inside."""
    try:
        yield
    except InputError as error:
        cause = str(error).rstrip(".")
        raise InputError(f"{where}: {cause}{'' if cause.endswith('?') else '.'}") from None
