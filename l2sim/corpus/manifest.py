"""The one manifest reader: a table, a Kaldi data folder or a test-set folder."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from l2sim.corpus.clips import METADATA, read_clips
from l2sim.corpus.tables import Row, read_table
from l2sim.runtime.errors import InputError
from l2sim.runtime.files import StrPath, read_text
from l2sim.runtime.run_record import RECORD, check_finished

if TYPE_CHECKING:
    import numpy as np

TABLE_SUFFIXES = (".csv", ".tsv", ".jsonl", ".ndjson", ".json", ".txt", ".scp")
NO_AUDIO = Path()


@dataclass(frozen=True, slots=True)
class Recording:
    id: str
    audio: Path
    text: str
    speaker: str = ""
    l1: str = ""
    where: str = ""
    """The file and row that list it, for messages."""
    grade: str = ""
    phones: str = ""
    span: tuple[float, float] | None = None
    """The part of the file that is meant, from Kaldi's `segments`."""
    method: str = ""
    strength: float | None = None
    condition: str = ""
    control: str = ""
    """In a test set, the id of the same line without the accent."""
    samples: "np.ndarray | None" = field(default=None, compare=False)
    """At 16 kHz, in place of a file."""


def is_manifest(path: StrPath) -> bool:
    return Path(path).is_dir() or Path(path).suffix.lower() in TABLE_SUFFIXES


def testset_folder(path: StrPath) -> Path | None:
    folder = Path(path).parent if Path(path).name == METADATA else Path(path)
    return folder if (folder / RECORD).is_file() else None


def read_manifest(path: StrPath, needs_text: bool = True, working_folder: Path = Path()) -> list[Recording]:
    if folder := testset_folder(path):
        listed = _from_testset(folder)
    elif Path(path).is_dir() or Path(path).name == "wav.scp":
        listed = _from_kaldi(Path(path) if Path(path).is_dir() else Path(path).parent, needs_text, working_folder)
    else:
        rows = read_table(path, ["audio", "text"] if needs_text else ["audio"])
        listed = _from_rows(rows, Path(path).parent)
    recordings: dict[str, Recording] = {}
    for recording in listed:
        if recordings.setdefault(recording.id, recording) is not recording:
            raise InputError(f"{recording.where}: {recording.id!r} is listed twice. Give each row its own id.")
    if not recordings:
        raise InputError(f"{path}: no recordings are listed.")
    return list(recordings.values())


def _from_rows(rows: Iterable[Row], folder: Path) -> Iterator[Recording]:
    seen = {""}
    for row in rows:
        # NeMo's and Hugging Face's names for the same column.
        audio = row["audio"] or row["audio_filepath"] or row["file_name"]
        yield Recording(
            id=row["id"] or (f"{audio} (row {row.number})".strip() if audio in seen else audio),
            audio=folder / audio.replace("\\", "/") if audio else NO_AUDIO,
            text=row["text"],
            speaker=row["speaker"],
            l1=row["l1"],
            where=row.where,
            grade=row["grade"],
            phones="" if row["phones"].startswith("[{") else row["phones"],
            condition=row["condition"].lower(),
        )
        seen.add(audio)


def _from_testset(folder: Path) -> Iterator[Recording]:
    check_finished(folder, "testset")
    for number, clip in enumerate(read_clips(folder), 1):
        yield Recording(
            id=clip.id,
            audio=folder / clip.file_name,
            text=clip.text,
            speaker=clip.speaker,
            l1=clip.l1,
            where=f"{folder / METADATA}, row {number}",
            method=clip.method,
            strength=clip.strength,
            condition=clip.condition,
            control=clip.control,
        )


def _kaldi_table(path: Path) -> dict[str, tuple[str, str]]:
    """Each key's value, and where it stands."""
    table: dict[str, tuple[str, str]] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            key, *value = line.split(None, 1)
            if key in table:
                raise InputError(f"{path}, row {number}: {key!r} is listed twice.")
            table[key] = "".join(value).strip(), f"{path}, row {number}"
    return table


def _from_kaldi(folder: Path, needs_text: bool, working_folder: Path) -> Iterator[Recording]:
    if not (folder / "wav.scp").is_file():
        raise InputError(f"{folder}: neither a test set nor a Kaldi data folder. Name the manifest file itself.")
    files = _kaldi_table(folder / "wav.scp")
    texts = _kaldi_table(folder / "text") if needs_text else {}
    speakers = _kaldi_table(folder / "utt2spk") if (folder / "utt2spk").is_file() else {}
    segments = _kaldi_table(folder / "segments") if (folder / "segments").is_file() else {}
    for name, (value, where) in (segments or files).items():
        source, span = _segment(value, where, files) if segments else (value, None)
        if source.endswith("|"):
            raise InputError(f"{where}: the audio is a command, which l2sim will not run. Name the file itself.")
        places = [base / source for base in (folder, folder.resolve().parent, working_folder)]
        audio = next((place for place in places if place.is_file()), places[0])
        yield Recording(name, audio, texts.get(name, [""])[0], speakers.get(name, [""])[0], where=where, span=span)


def _segment(value: str, where: str, files: dict[str, tuple[str, str]]) -> tuple[str, tuple[float, float]]:
    try:
        name, start, end = value.split()
        return files[name][0], (float(start), math.inf if float(end) < 0 else float(end))
    except (KeyError, ValueError):
        raise InputError(f"{where}: expected a recording from wav.scp, a start and an end.") from None
