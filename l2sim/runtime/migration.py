"""Folders of format 1, whose `run.json` has a pattern for file names where format 2 lists the files."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from l2sim.runtime.files import read_json_lines, slug


def files_of_format_1(folder: Path, record: dict[str, Any]) -> list[str]:
    """A user's own clip or TextGrid can match the pattern too, so the run's results say which are its own."""
    paths = (path for pattern in ("*", "audio/*", "textgrids/*") for path in folder.glob(pattern) if path.is_file())
    names = [name for path in paths if re.fullmatch(record["files"], name := path.relative_to(folder).as_posix())]
    if record["command"] == "score":
        rows = _rows(folder / "scores.jsonl") or _rows(folder / ".progress.jsonl")
        listed = {f"textgrids/{number:05}-{slug(row['id'])}.TextGrid" for number, row in enumerate(rows, 1)}
        # A kill can come between a TextGrid and its row.
        following = [name for name in names if name.startswith(f"textgrids/{len(rows) + 1:05}-")]
        listed.update(sorted(following, key=len)[: not record["complete"]])
    elif record["command"] == "testset" and record["complete"]:
        listed = {row["file_name"] for row in _rows(folder / "metadata.jsonl")}
    elif record["command"] == "simulate" and record["complete"]:
        listed = {row[key] for row in _rows(folder / "turns.jsonl") for key in ("teacher_audio", "learner_audio")}
    else:
        return names
    return [name for name in names if "/" not in name or name in listed]


def _rows(path: Path) -> list[dict]:
    """As far as the file is whole."""
    rows: list[dict] = []
    with suppress(OSError, ValueError):
        rows.extend(read_json_lines(path))
    return rows
