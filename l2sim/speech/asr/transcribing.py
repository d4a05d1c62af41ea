"""Transcribes many clips, each at most once. A model's results are cached by audio, model and settings."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from typing import Any

from pydantic import TypeAdapter, ValidationError

from l2sim.corpus.recording import Recording
from l2sim.runtime.cache import cache_folder
from l2sim.runtime.errors import InputError
from l2sim.runtime.executor import Executor
from l2sim.runtime.files import write_text
from l2sim.runtime.runner import Work
from l2sim.speech.asr.recognizer import Transcript
from l2sim.speech.asr.sources import RecognizerSource
from l2sim.speech.audio import Audio
from l2sim.speech.recordings import audio_of, content_digest


@dataclass(frozen=True, slots=True)
class Transcription:
    transcript: Transcript
    is_silent: bool = False


_ENTRY = TypeAdapter(Transcription)


@dataclass(frozen=True)
class AsrInput:
    key: str
    """Stands for the audio's content."""
    read: Callable[[], Audio]
    likely_text: str = ""


def asr_input(recording: Recording) -> AsrInput | InputError:
    try:
        return AsrInput(content_digest(recording), partial(audio_of, recording), recording.text)
    except InputError as error:
        return error


def transcribe(
    clips: Sequence[AsrInput | InputError],
    source: RecognizerSource,
    executor: Executor,
    complete: Callable[[Work], Iterable] = partial(Work.unjournalled, progress=False),  # noqa: B008
) -> list[Transcription | InputError]:
    """`complete` is a run's, where there is one. The model is loaded only if something is not in the cache."""
    distinct = {clip.key: clip for clip in clips if isinstance(clip, AsrInput)}
    identity, do = source.identity, partial(_cached_or_new, source, executor)
    work = Work(source.name, distinct.values(), lambda clip: [identity, clip.key], do, Transcription, len(distinct))
    outcomes = dict(zip(distinct, complete(work), strict=True))
    return [outcomes[clip.key] if isinstance(clip, AsrInput) else clip for clip in clips]


def _cached_or_new(
    source: RecognizerSource, executor: Executor, clips: Iterable[AsrInput]
) -> Iterator[Transcription | InputError]:
    folder = cache_folder() / "transcripts" / source.identity

    def prepared(clip: AsrInput) -> tuple[Audio | Transcription | InputError, str, str]:
        name = f"{sha256(clip.key.encode()).hexdigest()[:40]}.json"
        with suppress(FileNotFoundError, ValidationError):
            return _ENTRY.validate_json((folder / name).read_bytes()), "", ""
        try:
            return clip.read(), clip.likely_text, name
        except InputError as error:
            return error, "", ""

    for outcome, name in executor.map(partial(_transcribed, source), map(prepared, clips)):
        # What a plug-in's answers depend on is unknown, so only a run's journal keeps them.
        if name and source.kind != "plugin":
            write_text(folder / name, _ENTRY.dump_json(outcome).decode())
        yield outcome


def _transcribed(source: RecognizerSource, task: tuple[Any, str, str]) -> tuple[Any, str]:
    """The outcome and, if it is a new transcription, its name in the cache. All but audio passes through."""
    audio, likely_text, name = task
    if not isinstance(audio, Audio):
        return audio, ""
    try:
        return Transcription(source.transcribe(audio, likely_text), audio.is_silent), name
    except InputError as error:
        return error, ""
