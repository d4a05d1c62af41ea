"""Transcribes many recordings, each at most once: results are cached by audio, model and settings."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from hashlib import sha256
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from l2sim.corpus.manifest import Recording
from l2sim.runtime.cache import cache_folder, fingerprint
from l2sim.runtime.errors import InputError
from l2sim.runtime.files import StrPath, write_text
from l2sim.runtime.pool import Pool
from l2sim.runtime.progress import track
from l2sim.speech.asr.recognizer import Transcript
from l2sim.speech.asr.sources import Source
from l2sim.speech.audio import Audio
from l2sim.speech.recordings import audio_of, content_digest


@dataclass(frozen=True, slots=True)
class Heard:
    transcript: Transcript
    is_silent: bool = False


_ENTRY = TypeAdapter(Heard)


class TranscriptCache:
    """What a plug-in's answers depend on is unknown, so they are kept only to resume the run in `out`."""

    def __init__(self, source: Source, out: StrPath | None = None) -> None:
        self.source, self._is_plugin = source, source.kind == "plugin"
        self._is_kept = not self._is_plugin or out is not None
        scope = fingerprint(str(Path(out).resolve())) if self._is_plugin and out is not None else ""
        self._folder = cache_folder() / "transcripts" / f"{source.identity}{scope}"

    def get(self, key: str) -> Heard | None:
        try:
            return _ENTRY.validate_json((self._folder / f"{_name(key)}.json").read_bytes())
        except (FileNotFoundError, ValidationError):
            return None

    def put(self, key: str, heard: Heard) -> None:
        if self._is_kept:
            write_text(self._folder / f"{_name(key)}.json", _ENTRY.dump_json(heard).decode())

    def finish(self) -> None:
        if self._is_plugin:
            shutil.rmtree(self._folder, ignore_errors=True)


def _name(key: str) -> str:
    return sha256(key.encode()).hexdigest()[:40]


@dataclass(frozen=True)
class Job:
    key: str
    """Stands for the audio's content."""
    read: Callable[[], Audio]
    likely_text: str = ""


def _hear(source: Source, task: tuple[str, Audio, str]) -> tuple[str, Heard | InputError]:
    key, audio, likely_text = task
    try:
        return key, Heard(source.transcribe(audio, likely_text), audio.is_silent)
    except InputError as error:
        return key, error


def transcribe_jobs(
    jobs: Sequence[Job], cache: TranscriptCache, pool: Pool, progress: bool = False
) -> dict[str, Heard | InputError]:
    """The outcome under each job's key. The model is loaded only if something is not in the cache."""
    outcomes: dict[str, Heard | InputError] = {job.key: heard for job in jobs if (heard := cache.get(job.key))}
    missing = {job.key: job for job in jobs if job.key not in outcomes}

    def tasks() -> Iterator[tuple[str, Audio, str]]:
        for job in missing.values():
            try:
                yield job.key, job.read(), job.likely_text
            except InputError as error:
                outcomes[job.key] = error

    results = pool.map(partial(_hear, cache.source), tasks())
    for key, outcome in track(results, len(missing), cache.source.name, progress):
        outcomes[key] = outcome
        if isinstance(outcome, Heard):
            cache.put(key, outcome)
    return outcomes


def transcribe_recordings(
    recordings: Sequence[Recording], cache: TranscriptCache, pool: Pool, progress: bool = False
) -> list[Heard | InputError]:
    jobs: list[Job | InputError] = []
    for recording in recordings:
        try:
            jobs.append(Job(content_digest(recording), partial(audio_of, recording), recording.text))
        except InputError as error:
            jobs.append(error)
    outcomes = transcribe_jobs([job for job in jobs if isinstance(job, Job)], cache, pool, progress)
    return [outcomes[job.key] if isinstance(job, Job) else job for job in jobs]
