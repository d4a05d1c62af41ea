"""An output folder: what was asked for, whether it finished, and which files are ours."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import metadata
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import filelock

from l2sim.runtime.errors import InputError
from l2sim.runtime.files import StrPath, read_text, write_json

FORMAT = 1
RECORD = "run.json"
_LOCK = ".l2sim.lock"
_PACKAGES = ("l2sim", "numpy", "onnxruntime", "av")
_PARTIAL = r"(audio/|textgrids/)?\..+\.\d+\.partial"
Result = TypeVar("Result")


@dataclass(frozen=True)
class Run:
    folder: Path
    record: dict[str, Any]

    @property
    def was_complete(self) -> bool:
        return bool(self.record["complete"])

    def reopen(self, removing: str = "") -> None:
        """Call this before changing a run that may have finished, so that a kill cannot leave it looking whole."""
        write_json(self.folder / RECORD, {**self.record, "complete": False})
        self.remove(removing)

    def remove(self, pattern: str) -> None:
        for path in list(_matching(self.folder, pattern)):
            path.unlink()


def read_record(folder: StrPath, command: str | None = None) -> dict[str, Any]:
    path = Path(folder, RECORD)
    try:
        record = json.loads(read_text(path))
        version, written_by, _ = record["format"], record["command"], record["files"]
    except (json.JSONDecodeError, KeyError, TypeError):
        raise InputError(f"{path}: not a record that l2sim wrote.") from None
    if version != FORMAT:
        raise InputError(f"{path}: format {version} needs a newer l2sim.")
    if command and written_by != command:
        raise InputError(f"{folder}: written by `{written_by}`, not `{command}`.")
    if command and not record["complete"]:
        raise InputError(f"{folder}: the run did not finish. Repeat its command to resume it.")
    return record


def load_summary(folder: StrPath, command: str, kind: type[Result], /, **others: object) -> Result:
    """A finished run's `summary.json` as its result, with any fields that are kept elsewhere."""
    from pydantic import TypeAdapter

    read_record(folder, command)
    return TypeAdapter(kind).validate_python(json.loads(read_text(Path(folder, "summary.json"))) | others)


def _matching(folder: Path, pattern: str) -> Iterator[Path]:
    for path in chain(folder.glob("*"), folder.glob("audio/*"), folder.glob("textgrids/*")):
        if path.is_file() and re.fullmatch(pattern, path.relative_to(folder).as_posix()):
            yield path


@contextmanager
def _alone_in(folder: Path) -> Iterator[None]:
    """The lock lies in the folder, so that it also keeps out runs with another cache. The system frees it on a kill."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder}: this is a file, not a folder.")
    lock = filelock.FileLock(folder / _LOCK)
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        raise InputError(f"{folder}: another l2sim run is writing here.") from None
    try:
        yield
    finally:
        # Windows refuses to remove an open file.
        with suppress(OSError):
            (folder / _LOCK).unlink()
        lock.release()


@contextmanager
def open_run(
    folder: StrPath,
    command: str,
    settings: Mapping[str, Any],
    models: Mapping[str, str],
    files: str,
    overwrite: bool,
    packages: Sequence[str] = (),
    reads: Iterable[Path] = (),
) -> Iterator[Run]:
    """Starts or resumes a run, and marks it complete if the block finishes.

    `files` is a pattern for every relative path that the command writes; nothing else is ever removed. `reads` are
    the recordings that it needs, which must not be among an earlier run's files.
    """
    folder = Path(folder)
    asked = {"command": command, "settings": json.loads(json.dumps(settings)), "models": dict(models)}
    with _alone_in(folder):
        earlier = read_record(folder) if (folder / RECORD).exists() else None
        if earlier and (folder / "audio").resolve() in map(Path.resolve, {path.parent for path in reads}):
            raise InputError(f"{folder}: holds the recordings themselves. Choose another folder for the results.")
        if earlier and not overwrite:
            _check_same(folder, earlier, asked)
            record = earlier | {"files": files}
        else:
            _clear(folder, earlier, files)
            versions = {name: metadata.version(name) for name in (*_PACKAGES, *packages)}
            record = {"format": FORMAT, **asked, "packages": versions, "files": files, "complete": False}
        run = Run(folder, record)
        run.remove(_PARTIAL)
        write_json(folder / RECORD, record)
        yield run
        write_json(folder / RECORD, record | {"complete": True})


def _clear(folder: Path, earlier: Mapping[str, Any] | None, files: str) -> None:
    ours = set(_matching(folder, earlier["files"])) if earlier else set()
    if theirs := next((path for path in _matching(folder, files) if path not in ours), None):
        raise InputError(f"{theirs}: l2sim did not write this, and would replace it. Choose another folder.")
    if earlier:
        Run(folder, dict(earlier)).reopen(removing=earlier["files"])


def _check_same(folder: Path, earlier: Mapping[str, Any], asked: Mapping[str, Any]) -> None:
    changed = [name for name, value in asked["settings"].items() if earlier["settings"].get(name) != value]
    changed += [name for name, digest in asked["models"].items() if earlier["models"].get(name, digest) != digest]
    if earlier["command"] != asked["command"]:
        raise InputError(f"{folder}: holds a run of `{earlier['command']}`. Add --overwrite to replace it.")
    if changed:
        raise InputError(
            f"{folder}: holds a run with other settings ({', '.join(changed[:4])}). Add --overwrite to replace it."
        )
