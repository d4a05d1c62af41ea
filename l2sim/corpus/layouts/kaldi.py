"""A Kaldi data folder."""

import math
from collections.abc import Iterator
from pathlib import Path

from l2sim.corpus.recording import Recording, find_audio
from l2sim.runtime.errors import InputError
from l2sim.runtime.files import read_text


def _table(path: Path) -> dict[str, tuple[str, str]]:
    """Each key's value, and where it stands."""
    table: dict[str, tuple[str, str]] = {}
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            key, *value = line.split(None, 1)
            if key in table:
                raise InputError(f"{path}, row {number}: {key!r} is listed twice.")
            table[key] = "".join(value).strip(), f"{path}, row {number}"
    return table


def from_kaldi(folder: Path, needs_text: bool, working_folder: Path) -> Iterator[Recording]:
    files = _table(folder / "wav.scp")
    texts = _table(folder / "text") if needs_text else {}
    speakers = _table(folder / "utt2spk") if (folder / "utt2spk").is_file() else {}
    segments = _table(folder / "segments") if (folder / "segments").is_file() else {}
    for name, (value, where) in (segments or files).items():
        source, span = _segment(value, where, files) if segments else (value, None)
        if source.endswith("|"):
            raise InputError(f"{where}: the audio is a command, which l2sim will not run. Name the file itself.")
        audio = find_audio(source, (folder, folder.resolve().parent, working_folder))
        yield Recording(name, audio, texts.get(name, [""])[0], speakers.get(name, [""])[0], where=where, span=span)


def _segment(value: str, where: str, files: dict[str, tuple[str, str]]) -> tuple[str, tuple[float, float]]:
    try:
        name, start, end = value.split()
        return files[name][0], (float(start), math.inf if float(end) < 0 else float(end))
    except (KeyError, ValueError):
        raise InputError(f"{where}: expected a recording from wav.scp, a start and an end.") from None
