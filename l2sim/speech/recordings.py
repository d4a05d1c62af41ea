"""The audio of a manifest's row."""

import math
import threading
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from l2sim.corpus.recording import NO_AUDIO, Recording
from l2sim.runtime.cache import file_digest
from l2sim.runtime.errors import InputError, check_range
from l2sim.speech.audio import MAX_SECONDS, RATE, Audio, read_audio
from l2sim.speech.decoding import decoded

MAX_SEGMENTED_SECONDS = 24 * 3600
# As in Kaldi, a segment may end this many seconds after its file.
OVERSHOOT = 0.5
_DECODING = threading.Lock()


def _stamp(recording: Recording) -> tuple[int, int]:
    if recording.audio == NO_AUDIO:
        raise InputError(recording.fault or "no audio file is named.")
    try:
        status = recording.audio.stat()
    except (OSError, ValueError) as error:
        raise InputError(f"{recording.audio}: {getattr(error, 'strerror', error)}.") from None
    return status.st_size, status.st_mtime_ns


@lru_cache(4)
def _long_file(path: Path, stamp: tuple[int, int], channel: int | None) -> np.ndarray:
    """Many segments share one file, which is decoded once, to disk. Seeking in an MP3 would not be exact."""
    with TemporaryFile() as file:
        file.writelines(block.tobytes() for block in decoded(path, MAX_SEGMENTED_SECONDS, channel))
        file.flush()
        return np.memmap(file, np.float32, "r")


@lru_cache(1000)
def _long_digest(path: Path, stamp: tuple[int, int]) -> str:
    return file_digest(path)


def audio_of(recording: Recording, max_seconds: float = MAX_SECONDS) -> Audio:
    if recording.samples is not None:
        check_range("the clip's seconds", len(recording.samples) / RATE, 0, max_seconds)
        return Audio(recording.samples)
    stamp = _stamp(recording)
    if recording.span is None:
        return read_audio(recording.audio, max_seconds)
    start, end = recording.span
    if math.isfinite(end):
        check_range("a segment's seconds", end - start, 0.01, max_seconds)
    with _DECODING:
        whole = Audio(_long_file(recording.audio, stamp, recording.channel))
    if start > OVERSHOOT and abs(end - start - whole.seconds) < OVERSHOOT / 5:
        # The clip has been cut out already, and its row still says from where.
        start, end = 0, math.inf
    if whole.seconds + OVERSHOOT < end < math.inf:
        raise InputError(f"the segment ends at {end:g} s, but {recording.audio} lasts {whole.seconds:g} s.")
    segment = whole.cut(start, min(end, whole.seconds))
    check_range("a segment's seconds", segment.seconds, 0.01, max_seconds)
    return Audio(np.array(segment.samples))


def content_digest(recording: Recording) -> str:
    if recording.samples is not None:
        return sha256(recording.samples.tobytes()).hexdigest()
    stamp = _stamp(recording)
    try:
        if recording.span is None:
            return file_digest(recording.audio)
        channel = "" if recording.channel is None else f" {recording.channel}"
        return f"{_long_digest(recording.audio, stamp)} {recording.span}{channel}"
    except OSError as error:
        raise InputError(f"{recording.audio}: {error.strerror}.") from None


def content_or_none(recording: Recording) -> str | None:
    """For telling whether a batch has changed, in which a missing file is only one item's fault."""
    try:
        return content_digest(recording)
    except InputError:
        return None
