"""Reading text, and writing files that are either whole or absent."""

import json
import os
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from l2sim.runtime.errors import InputError

StrPath = str | os.PathLike[str]


def slug(text: str) -> str:
    """Safe in a file name on any system."""
    from anyascii import anyascii

    return re.sub(r"[^a-z0-9.]+", "_", anyascii(text).lower()).strip("_.")[:40]


def user_path(path: StrPath) -> Path:
    """With `~` for the home folder. Unlike pathlib, this leaves a file named `~draft.txt` alone."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def path_or_name(name: str, folder: Path) -> str:
    """The path of the file or folder that has this name, if there is one."""
    path = folder / user_path(name)
    return str(path) if path.exists() else name


def read_text(path: StrPath) -> str:
    try:
        text = user_path(path).read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None
    if "\0" in text:
        raise InputError(f"{path}: not UTF-8 text. Save it as UTF-8.")
    return text


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a name to write to, which takes the place of `path` only if the block finishes."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{threading.get_native_id()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def json_line(value: object) -> str:
    return json.dumps(value, ensure_ascii=False) + "\n"


def write_json(path: Path, value: object) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=2) + "\n")


def read_json_lines(path: Path) -> Iterator[dict]:
    with user_path(path).open(encoding="utf-8") as file:
        yield from map(json.loads, file)


def write_json_lines(path: Path, values: Iterable[object]) -> None:
    with replacing(path) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(map(json_line, values))
