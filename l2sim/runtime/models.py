"""Converts a model once into the form that we run, and opens ONNX sessions."""

import hashlib
import json
import shutil
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from l2sim.runtime.cache import cache_folder, file_digest
from l2sim.runtime.errors import L2simError, ModelError, first_line
from l2sim.runtime.files import write_text
from l2sim.runtime.hub import ModelFile

if TYPE_CHECKING:
    import onnxruntime

_RECEIPT = "receipt.json"


@dataclass(frozen=True)
class Converted:
    """A model in the form that we run, with the hash of the file that it came from."""

    folder: Path
    digest: str


def converted(model: ModelFile, recipe: str, convert: Callable[[Path, Path], None]) -> Converted:
    """Runs `convert(file, folder)` once and caches the folder. Rename `recipe` when it changes."""
    local = model.local()
    if local and not local.is_file():
        raise ModelError(f"{local}: no such file.")
    stamp = [local.stat().st_size, local.stat().st_mtime_ns] if local else []
    key = hashlib.sha256(json.dumps([model.source, model.name, *stamp]).encode()).hexdigest()[:16]
    folder = cache_folder() / "models" / f"{recipe}-{key}"
    if not _is_whole(folder):
        import filelock

        folder.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(f"{folder}.lock"):
            if not _is_whole(folder):
                source = model.fetch()
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                try:
                    convert(source, folder)
                except (L2simError, OSError):
                    raise
                except Exception as error:
                    raise ModelError(f"{source}: not the expected model ({first_line(error)}).") from error
                write_text(folder / _RECEIPT, json.dumps({"source": file_digest(source), "files": _checksums(folder)}))
    return Converted(folder, json.loads((folder / _RECEIPT).read_text())["source"])


def _checksums(folder: Path) -> dict[str, int]:
    return {path.name: zlib.crc32(path.read_bytes()) for path in folder.iterdir() if path.name != _RECEIPT}


def _is_whole(folder: Path) -> bool:
    """A damaged graph can still load, and would give wrong results."""
    try:
        return json.loads((folder / _RECEIPT).read_text())["files"] == _checksums(folder)
    except (OSError, ValueError):
        return False


def open_session(path: Path) -> "onnxruntime.InferenceSession":
    """A session on one thread. Work is spread by clip, so results never depend on the core count."""
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.inter_op_num_threads = 1
    options.log_severity_level = 3
    # Every clip has another length, so a planned layout would be used once and kept for ever.
    options.enable_mem_pattern = False
    try:
        return onnxruntime.InferenceSession(str(path), options, providers=["CPUExecutionProvider"])
    except Exception as error:
        raise ModelError(f"Could not load {path}: {first_line(error)}") from error
