"""The cache's folder, the hashes that name things in it, and small results that are kept there."""

import hashlib
import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from l2sim.runtime.files import json_line, write_text

LARGE_FILE_BYTES = 20_000_000


def cache_folder() -> Path:
    from platformdirs import user_cache_dir

    return Path(os.environ.get("L2SIM_CACHE") or user_cache_dir("l2sim"))


def fingerprint(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


def file_digest(path: Path) -> str:
    """A large file is read again only once it has changed."""
    status = path.stat()
    if status.st_size < LARGE_FILE_BYTES:
        return _sha256(path)
    stamp = repr([path.resolve(), status.st_size, status.st_mtime_ns, status.st_ctime_ns])
    return remembered("digests", stamp, lambda: _sha256(path))


def remembered(kind: str, key: str, work: Callable[[], Any]) -> Any:
    """Plain JSON that is slow to work out, kept in the cache. A damaged entry is worked out again."""
    path = cache_folder() / kind / f"{fingerprint(key)}.json"
    with suppress(OSError, ValueError, TypeError):
        value, check = json.loads(path.read_text(encoding="utf-8"))
        if check == fingerprint(json_line(value)):
            return value
    value = work()
    # A cache that cannot be written only costs time.
    with suppress(OSError):
        write_text(path, json_line([value, fingerprint(json_line(value))]))
    return value


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
