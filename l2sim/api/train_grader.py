"""`train-grader`: the three graders and their combination, on a user's own graded answers."""

import os
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from l2sim.api.inputs import read_recordings
from l2sim.corpus.clips import Failure
from l2sim.corpus.manifest import Recording
from l2sim.corpus.ratings import as_score
from l2sim.runtime.errors import InputError
from l2sim.runtime.files import StrPath
from l2sim.runtime.pool import Pool
from l2sim.runtime.progress import track
from l2sim.runtime.torch_models import check_device
from l2sim.speech.asr.choices import FEEDBACK_ASR
from l2sim.speech.asr.sources import find_source

if TYPE_CHECKING:
    from l2sim.assessment.grading.training import Accuracy


def _grade(recording: Recording) -> float:
    try:
        grade = as_score(recording.grade)
    except ValueError:
        grade = None
    if grade is None:
        raise InputError(f"{recording.where}: the `grade` must be a number, not {recording.grade!r}.")
    return grade


def train_grader(
    manifest: StrPath,
    out: StrPath,
    *,
    asr: StrPath = FEEDBACK_ASR,
    device: str = "cpu",
    seed: int = 0,
    workers: int | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> list["Accuracy | Failure"]:
    """Writes a grader for `feedback`. Gives each part's accuracy on held-out speakers, then the answers left out."""
    recordings = read_recordings(manifest, needs_text=False)
    grades, speakers = [*map(_grade, recordings)], [each.speaker or each.id for each in recordings]
    if Path(out).exists() and not overwrite:
        raise InputError(f"{out}: exists already. Add --overwrite to replace it.")
    from l2sim.api.answers import Answer, listen_to
    from l2sim.assessment.grading.training import Graded, check_enough, fit_grader
    from l2sim.assessment.grading.views import text_encoder

    check_enough(speakers, grades)
    device = check_device(device)
    encoder = text_encoder(device)
    groups = listen_to(recordings, find_source(os.fspath(asr), device=device), device, Pool(workers))
    answers = list(track(chain.from_iterable(groups), len(grades), "Listening", progress))
    encodings = iter(encoder.encode([answer.transcript for answer in answers if isinstance(answer, Answer)]))
    graded = [
        Graded(speaker, grade, answer.delivery, next(encodings))
        for speaker, grade, answer in zip(speakers, grades, answers, strict=True)
        if isinstance(answer, Answer) and answer.delivery
    ]
    grader, accuracies = fit_grader(graded, seed, device)
    grader.save(out)
    return [*accuracies, *(answer for answer in answers if isinstance(answer, Failure))]
