"""A system under audit, as a user names it: a model to run, or a file of transcripts."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from l2sim.corpus.recording import Recording
from l2sim.corpus.transcripts import read_transcripts
from l2sim.evaluation.asr.scored import check_length
from l2sim.runtime.errors import InputError
from l2sim.runtime.runner import Run
from l2sim.runtime.seeds import generator
from l2sim.speech.asr.recognizer import Transcript
from l2sim.speech.asr.sources import RecognizerSource
from l2sim.speech.asr.transcribing import AsrInput, Transcription, transcribe
from l2sim.speech.audio import RATE, Audio

_SILENCES = [
    AsrInput("5 s of silence", lambda: Audio(np.zeros(5 * RATE, np.float32))),
    AsrInput("5 s of faint hiss", lambda: Audio(generator(0, "hiss").standard_normal(5 * RATE, np.float32) / 1000)),
]
Transcribed = tuple[list[Transcription | InputError], list[tuple[str, str]]]
"""An outcome for each recording, and what was written for each clip with no speech."""


def given_transcripts(name: str, file: Path, recordings: Sequence[Recording]) -> Transcribed:
    texts, missing = read_transcripts(file, recordings), InputError(f"{name} has no transcript for it.")
    for key, text in texts.items():
        check_length(f"{name}, {key}", text)
    return [Transcription(Transcript(texts[each.id])) if each.id in texts else missing for each in recordings], []


def model_transcripts(source: RecognizerSource, clips: Sequence[AsrInput | InputError], run: Run) -> Transcribed:
    outcomes = transcribe([*clips, *_SILENCES], source, run.executor, run.complete)
    silences = zip(_SILENCES, outcomes[len(clips) :], strict=True)
    written = [(clip.key, each.transcript.text) for clip, each in silences if isinstance(each, Transcription)]
    return outcomes[: len(clips)], written
