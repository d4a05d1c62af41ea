"""The one decoder of users' recordings: whatever FFmpeg reads, as 16 kHz mono."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from itertools import chain, groupby
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from l2sim.runtime.errors import InputError
from l2sim.runtime.files import StrPath

RATE = 16_000
# Channels are mixed a block at a time, which bounds the memory that many channels take.
BLOCK_SECONDS = 60
# A channel with less than this share of the loudest one's power is idle.
IDLE = 0.01
# One that is more negatively correlated than this with the loudest was wired the wrong way round.
INVERTED = -0.2


def downmix(samples: np.ndarray) -> np.ndarray:
    """(samples, channels) as one channel. None cancels another, and idle ones do not make the rest quieter."""
    if samples.shape[1] == 1:
        return samples[:, 0]
    covariance = np.cov(samples.T, bias=True)
    power = covariance.diagonal()
    loudest, active = power.argmax(), power >= IDLE * power.max()
    signs = np.where(covariance[loudest] < INVERTED * np.sqrt(power * power[loudest]), -1, 1)
    return (samples * (signs * signs[active.argmax()] / active.sum()).astype(np.float32)).sum(1)


def resampled(frames: Iterable[av.AudioFrame], rate: int) -> Iterator[np.ndarray]:
    """Frames of one format, as (samples, channels)."""
    resampler = av.AudioResampler(format="flt", rate=rate)
    for frame in chain(frames, [None]):
        for piece in resampler.resample(frame):
            yield piece.to_ndarray().reshape(piece.samples, -1)


@contextmanager
def _opened(path: StrPath) -> Iterator[InputContainer]:
    try:
        # Given an open file and no protocols, FFmpeg cannot be sent to a URL by a name or a playlist.
        with (
            Path(path).open("rb") as file,
            av.open(file, "r", options={"protocol_whitelist": "none"}, metadata_errors="ignore") as container,
        ):
            if not container.streams.audio:
                raise InputError(f"{path}: the file has no audio track.")
            yield container
    except InputError:
        raise
    except (av.FFmpegError, ValueError):
        raise InputError(f"{path}: not a readable audio file.") from None
    except OSError as error:
        empty = Path(path).is_file() and not Path(path).stat().st_size
        raise InputError(f"{path}: {'the file is empty' if empty else error.strerror}.") from None


def _frames(container: InputContainer) -> Iterator[av.AudioFrame]:
    """Like FFmpeg's own command, it passes over a damaged packet, and ends where the container does."""
    stream = container.streams.audio[0]
    with suppress(av.InvalidDataError, av.EOFError):
        for packet in container.demux(stream):
            with suppress(av.FFmpegError):
                yield from stream.decode(packet)


def _check_length(path: StrPath, seconds: float, max_seconds: float) -> None:
    if seconds > max_seconds:
        raise InputError(f"{path}: longer than the limit of {max_seconds / 60:g} minutes.")


def _check_packets(path: StrPath, max_seconds: float) -> None:
    """A header's length may be a guess. Counting packets is sure, and far quicker than decoding them."""
    with _opened(path) as container, suppress(av.InvalidDataError, av.EOFError):
        stream, ticks = container.streams.audio[0], 0
        tick = float(stream.time_base or 0)
        for packet in container.demux(stream):
            # An encoder's padding is counted too.
            _check_length(path, (ticks := ticks + (packet.duration or 0)) * tick - 1, max_seconds)


def _blocks(pieces: Iterable[np.ndarray]) -> Iterator[np.ndarray]:
    block, length = list[np.ndarray](), 0
    for piece in pieces:
        block.append(piece)
        if (length := length + len(piece)) >= BLOCK_SECONDS * RATE:
            yield np.concatenate(block)
            block, length = [], 0
    yield from [np.concatenate(block)] if block else ()


def decoded(path: StrPath, max_seconds: float, channel: int | None = None) -> Iterator[np.ndarray]:
    """The samples, block by block. The rate and the channels may change midway, as in files that were joined."""
    length = 0
    with _opened(path) as container:
        if not 0 < (container.duration or 0) / av.time_base <= max_seconds and Path(path).is_file():
            _check_packets(path, max_seconds)
        for _, frames in groupby(_frames(container), lambda frame: (frame.format.name, frame.layout.name, frame.rate)):
            for block in _blocks(resampled(frames, RATE)):
                _check_length(path, (length := length + len(block)) / RATE, max_seconds)
                if not np.isfinite(block).all():
                    raise InputError(f"{path}: some samples are not numbers.")
                if channel is not None and channel >= block.shape[1]:
                    raise InputError(f"{path}: the file has no channel {channel}.")
                yield downmix(block) if channel is None else block[:, channel]
    if not length:
        raise InputError(f"{path}: the file holds no sound.")
