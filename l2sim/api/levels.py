"""`levels`: classifies speakers by how sure Whisper is of what they say."""

import os
from collections import defaultdict
from statistics import mean

from l2sim.api.inputs import read_recordings
from l2sim.corpus.clips import Failure
from l2sim.evaluation.levels import Levels, classify, graded_levels
from l2sim.runtime.errors import InputError
from l2sim.runtime.files import StrPath
from l2sim.runtime.pool import Pool
from l2sim.runtime.torch_models import check_device
from l2sim.speech.asr.choices import LEVELS_ASR
from l2sim.speech.asr.sources import find_source
from l2sim.speech.asr.transcribing import Heard, TranscriptCache, transcribe_recordings


def levels(
    manifest: StrPath,
    *,
    asr: StrPath = LEVELS_ASR,
    device: str = "cpu",
    workers: int | None = None,
    progress: bool = False,
) -> Levels:
    """Speakers with a `grade` are the examples. Each of them is classified too, with itself left out."""
    recordings, grades = read_recordings(manifest, needs_text=False), defaultdict(list)
    for recording in (recording for recording in recordings if recording.grade):
        grades[recording.speaker or recording.id].append(recording.grade)
    graded = graded_levels(grades)
    # Refuses too few graded speakers before the slow part.
    classify(dict.fromkeys(graded, 0.0), graded, [])
    source = find_source(os.fspath(asr), device=check_device(device))
    if source.kind != "whisper":
        raise InputError(f"{asr}: levels need a Whisper model's probabilities.")
    outcomes = transcribe_recordings(recordings, TranscriptCache(source), Pool(workers), progress)
    chances: dict[str, list[float]] = defaultdict(list)
    errors = []
    for recording, heard in zip(recordings, outcomes, strict=True):
        if isinstance(heard, Heard) and heard.transcript.tokens and not heard.is_silent:
            chances[recording.speaker or recording.id] += [chance for _, chance in heard.transcript.tokens]
        else:
            errors.append(
                Failure(recording.id, f"{recording.where}: {'no speech.' if isinstance(heard, Heard) else heard}")
            )
    means = {name: mean(own) for name, own in chances.items()}
    return classify(means, {name: level for name, level in graded.items() if name in means}, errors)
