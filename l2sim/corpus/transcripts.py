"""Reads transcripts that were made elsewhere."""

import os
from collections.abc import Sequence
from pathlib import Path

from l2sim.corpus.manifest import Recording
from l2sim.corpus.tables import find_header, read_table
from l2sim.corpus.texts import Texts, read_lines
from l2sim.runtime.errors import InputError
from l2sim.runtime.files import StrPath, read_text

_KEYS = ("id", "audio", "audio_filepath", "file_name")
# `text` comes last: beside one of the others it is the reference.
_TEXTS = ("hypothesis", "pred_text", "prediction", "transcript", "transcription", "text")


def read_transcripts(path: StrPath, recordings: Sequence[Recording]) -> dict[str, str]:
    """The text for each recording that has one, found by its id or else by its file's name."""
    content = read_text(path)
    key = next((name for name in _KEYS if find_header(content, [name])), "id")
    rows = [row for row in read_table(path, [key], headless=["id", "text"]) if not row["error"]]
    column = next((name for name in _TEXTS if any(name in row.cells for row in rows)), None)
    if column is None:
        raise InputError(f"{path}: no column of transcripts. Name it `hypothesis` or `text`.")
    texts: dict[str, str] = {}
    for row in rows:
        name = next((row[name] for name in _KEYS if row[name]), "")
        if texts.setdefault(name, row[column]) != row[column]:
            raise InputError(f"{row.where}: a second transcript for {name!r}.")
    by_file = _unambiguous([(Path(name).stem, text) for name, text in texts.items()])
    own_files = _unambiguous([(recording.audio.stem, recording.id) for recording in recordings])
    found = {own_files[stem]: text for stem, text in by_file.items() if stem in own_files}
    by_id = {recording.id: texts[recording.id] for recording in recordings if recording.id in texts}
    if not (by_id or found):
        raise InputError(f"{path}: none of its ids is in the manifest, which begins with {recordings[0].id!r}.")
    return by_id or found


def _unambiguous(pairs: Sequence[tuple[str, str]]) -> dict[str, str]:
    first, last = dict(reversed(pairs)), dict(pairs)
    return {key: value for key, value in first.items() if last[key] == value}


def read_answers(source: Texts) -> list[tuple[str, str]]:
    """Typed answers and their ids: one a line, or a table's `transcript` or `text` column."""
    if isinstance(source, str | os.PathLike) and Path(source).suffix.lower() in (".csv", ".tsv", ".jsonl"):
        content = read_text(source)
        column = next((name for name in ("transcript", "text") if find_header(content, [name])), "text")
        rows = read_table(source, [column], headless=["text"])
        if not any(row["transcript"] or row["text"] for row in rows):
            raise InputError(f"{source}: no answers. Name their column `transcript` or `text`.")
        texts = ((row["id"], row["transcript"] or row["text"]) for row in rows)
        return [(name or f"{at:05}", " ".join(text.split())) for at, (name, text) in enumerate(texts, 1)]
    return [(line.id, line.text) for line in read_lines(source)]
