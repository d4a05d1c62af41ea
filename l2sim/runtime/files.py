"""Reading text, and writing files that are either whole or absent."""

import gzip
import json
import os
import re
import threading
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from l2sim.runtime.errors import InputError

StrPath = str | os.PathLike[str]
MEGABYTE = 1_000_000
MAX_MEGABYTES, MAX_LINES = 200, 1_000_000
# A JSON array is often one line. In any other file, no line reaches two megabytes.
MAX_JSON_LINE_MEGABYTES = 40
# What UTF-8 with a stray byte, or another code page, looks like when it is read as Windows-1252.
_GARBLED = re.compile(r"[ÂÃâ][^\0-\x7f]|[^\0-\x7f\xa0]{4}")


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


def _bounded_bytes(path: StrPath, max_lines: int) -> bytearray:
    data, lines, unbroken = bytearray(), 0, 0
    with (gzip.open if str(path).lower().endswith(".gz") else open)(user_path(path), "rb") as file:
        size = os.fstat(file.fileno()).st_size
        while block := file.read(MEGABYTE):
            data += block
            lines += (breaks := max(block.count(b"\n"), block.count(b"\r")))
            unbroken = 0 if breaks else unbroken + len(block) // MEGABYTE
            if unbroken >= (MAX_JSON_LINE_MEGABYTES if re.match(rb"\W*\[\W*\{", data[:20]) else 1):
                raise InputError(f"{path}: a line is over the limit of {unbroken} MB. Is this the right file?")
            if lines > max_lines or max(size, len(data)) > MAX_MEGABYTES * MEGABYTE:
                raise InputError(f"{path}: over the limit of {max_lines:,} lines or {MAX_MEGABYTES} MB. Split it.")
    return data


def read_text(path: StrPath, max_lines: int = MAX_LINES) -> str:
    """A user's file, as Excel, Notepad or any other program saves it."""
    from charset_normalizer import from_bytes

    try:
        data = _bounded_bytes(path, max_lines)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: {getattr(error, 'strerror', None) or 'not a whole gzip file'}.") from None
    # The high threshold stops it from doubting text that is rich in symbols, such as IPA.
    best = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=9, preemptive_behaviour=False).best()
    if best is None or "\0" in (text := str(best)) or (best.encoding == "cp1252" and _GARBLED.search(text)):
        raise InputError(f"{path}: not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8 text.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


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
