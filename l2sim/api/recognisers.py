"""A recogniser as a user names it: a model to run, or a file of transcripts."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from l2sim.corpus.manifest import Recording
from l2sim.corpus.transcripts import read_transcripts
from l2sim.evaluation.audit.scored import check_length
from l2sim.runtime.cache import file_digest
from l2sim.runtime.errors import InputError
from l2sim.runtime.files import StrPath
from l2sim.runtime.pool import Pool
from l2sim.runtime.seeds import generator
from l2sim.speech.asr.recognizer import Transcript
from l2sim.speech.asr.sources import find_source
from l2sim.speech.asr.transcribing import Heard, Job, TranscriptCache, transcribe_jobs, transcribe_recordings
from l2sim.speech.audio import RATE, Audio

_SILENCES = [
    Job("5 s of silence", lambda: Audio(np.zeros(5 * RATE, np.float32))),
    Job("5 s of faint hiss", lambda: Audio(generator(0, "hiss").standard_normal(5 * RATE, np.float32) / 1000)),
]


class Recogniser:
    def __init__(self, name: str, recordings: Sequence[Recording], beams: int, device: str, out: StrPath) -> None:
        self.name, self._recordings = name, recordings
        self._cache: TranscriptCache | None = None
        self.is_wav2vec2 = False
        if Path(name).is_file():
            self._texts, self.digest = read_transcripts(name, recordings), file_digest(Path(name))
            for key, text in self._texts.items():
                check_length(f"{name}, {key}", text)
            return
        source = find_source(name, beams, device)
        self.digest, self.is_wav2vec2, self._cache = source.digest, source.is_wav2vec2, TranscriptCache(source, out)

    def transcribe(self, pool: Pool, progress: bool) -> Sequence[Heard | InputError]:
        if self._cache:
            return transcribe_recordings(self._recordings, self._cache, pool, progress)
        missing = InputError(f"{self.name} has no transcript for it.")
        texts = (self._texts.get(recording.id) for recording in self._recordings)
        return [missing if text is None else Heard(Transcript(text)) for text in texts]

    def on_silence(self, pool: Pool) -> list[tuple[str, str]]:
        """What it writes for each of two clips with no speech."""
        outcomes = transcribe_jobs(_SILENCES, self._cache, pool) if self._cache else {}
        return [
            (job.key, heard.transcript.text) for job in _SILENCES if isinstance(heard := outcomes.get(job.key), Heard)
        ]

    def finish(self) -> None:
        if self._cache:
            self._cache.finish()
