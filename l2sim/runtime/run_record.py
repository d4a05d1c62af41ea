"""`run.json`: what a folder's run was asked for, which files it wrote, and whether it finished."""

import json
from pathlib import Path
from typing import Any, TypeVar

from l2sim.runtime.errors import InputError, first_line
from l2sim.runtime.files import StrPath, read_text
from l2sim.runtime.migration import files_of_format_1

FORMAT = 2
RECORD = "run.json"
Result = TypeVar("Result")


def read_record(folder: StrPath) -> dict[str, Any]:
    path = Path(folder, RECORD)
    try:
        record = json.loads(read_text(path))
        version, _, _, _ = (record[key] for key in ("format", "command", "files", "complete"))
    except (json.JSONDecodeError, KeyError, TypeError):
        raise InputError(f"{path}: not a record that l2sim wrote.") from None
    if version not in (1, FORMAT):
        raise InputError(f"{path}: format {version} needs a newer l2sim.")
    return record


def written_files(folder: Path, record: dict[str, Any]) -> list[str]:
    return files_of_format_1(folder, record) if record["format"] == 1 else record["files"]


def check_finished(folder: StrPath, command: str) -> None:
    record = read_record(folder)
    if record["command"] != command:
        raise InputError(f"{folder}: written by `{record['command']}`, not `{command}`.")
    if not record["complete"]:
        raise InputError(f"{folder}: the run did not finish. Repeat its command to resume it.")


def load_summary(folder: StrPath, command: str, kind: type[Result], /, **others: object) -> Result:
    """A finished run's `summary.json` as its result, with any fields that are kept elsewhere."""
    from pydantic import TypeAdapter

    check_finished(folder, command)
    try:
        return TypeAdapter(kind).validate_python(json.loads(read_text(Path(folder, "summary.json"))) | others)
    except ValueError as error:
        raise InputError(f"{folder}: damaged ({first_line(error)}). Repeat its command to mend it.") from None
