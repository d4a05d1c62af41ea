"""The audio of a manifest's row."""

from functools import lru_cache
from hashlib import sha256
from pathlib import Path

from l2sim.corpus.manifest import NO_AUDIO, Recording
from l2sim.runtime.cache import file_digest
from l2sim.runtime.errors import InputError, check_range
from l2sim.speech.audio import MAX_SECONDS, RATE, Audio, read_audio


def _stamp(path: Path) -> tuple[int, int]:
    if path == NO_AUDIO:
        raise InputError("no audio file is named.")
    try:
        return path.stat().st_size, path.stat().st_mtime_ns
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}.") from None


@lru_cache(2)
def _long_file(path: Path, stamp: tuple[int, int]) -> tuple[Audio, str]:
    """Many segments in a row share one file, which is decoded once."""
    return read_audio(path), file_digest(path)


def audio_of(recording: Recording, max_seconds: float = MAX_SECONDS) -> Audio:
    if recording.samples is not None:
        check_range("the clip's seconds", len(recording.samples) / RATE, 0, max_seconds)
        return Audio(recording.samples)
    stamp = _stamp(recording.audio)
    if recording.span is None:
        return read_audio(recording.audio, max_seconds)
    whole, _ = _long_file(recording.audio, stamp)
    audio = whole.cut(recording.span[0], min(recording.span[1], whole.seconds))
    check_range("a segment's seconds", audio.seconds, 0.01, max_seconds)
    return audio


def content_digest(recording: Recording) -> str:
    if recording.samples is not None:
        return sha256(recording.samples.tobytes()).hexdigest()
    stamp = _stamp(recording.audio)
    if recording.span:
        return f"{_long_file(recording.audio, stamp)[1]} {recording.span}"
    try:
        return file_digest(recording.audio)
    except OSError as error:
        raise InputError(f"{recording.audio}: {error.strerror}.") from None


def content_or_none(recording: Recording) -> str | None:
    """For telling whether a batch has changed, in which a missing file is only one item's fault."""
    try:
        return content_digest(recording)
    except InputError:
        return None
