"""`feedback`: a grade for free speech, and what to correct in it."""

import json
import os
from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path

from pydantic import TypeAdapter

from l2sim.api.inputs import collected, read_recordings
from l2sim.assessment.grammar.edits import load_annotator
from l2sim.corpus.clips import Failure
from l2sim.corpus.manifest import Recording, is_manifest
from l2sim.corpus.texts import Texts
from l2sim.corpus.transcripts import read_answers
from l2sim.evaluation.feedback_result import FILES, JOURNAL_FILES, Feedback
from l2sim.reports.feedback import write_feedback_report
from l2sim.runtime.cache import fingerprint
from l2sim.runtime.errors import InputError
from l2sim.runtime.files import StrPath, write_json_lines
from l2sim.runtime.journal import Journal
from l2sim.runtime.pool import Pool
from l2sim.runtime.progress import track
from l2sim.runtime.runs import open_run
from l2sim.runtime.torch_models import check_device
from l2sim.speech.asr.choices import FEEDBACK_ASR
from l2sim.speech.asr.sources import find_source
from l2sim.speech.recordings import audio_of, content_or_none

_RESULT: TypeAdapter[Feedback | Failure] = TypeAdapter(Feedback | Failure)


def feedback(
    source: StrPath | None = None,
    out: StrPath | None = None,
    *,
    transcripts: Texts | None = None,
    asr: StrPath = FEEDBACK_ASR,
    corrector: StrPath | None = None,
    prompt: str | None = None,
    grader: StrPath | None = None,
    device: str = "cpu",
    workers: int | None = None,
    overwrite: bool = False,
    each: Callable[[Feedback | Failure], object] | None = None,
    progress: bool = False,
) -> list[Feedback | Failure]:
    """Takes one recording, a manifest, or typed `transcripts`, and calls `each` as results arrive.

    `corrector` is any sequence-to-sequence model, and `prompt` what it wants before each sentence. With `out`,
    an interrupted run resumes.
    """
    if (source is None) == (transcripts is None):
        raise InputError("Give a recording, a manifest or --transcripts, and only one of them.")
    typed, recordings = read_answers(transcripts) if transcripts is not None else [], _recordings(source)
    device, pool, corrector = check_device(device), Pool(workers), os.fspath(corrector) if corrector else None
    load_annotator()
    from l2sim.api.answers import listen_to, typed_answers
    from l2sim.api.tutor import Tutor

    tutor = Tutor(corrector, prompt, grader, device)
    recogniser = find_source(os.fspath(asr), device=device) if recordings else None

    def responses(done: int) -> Iterator[Feedback | Failure]:
        groups = listen_to(recordings[done:], recogniser, device, pool) if recogniser else typed_answers(typed[done:])
        return track(
            chain.from_iterable(map(tutor.respond, groups)), len(typed or recordings) - done, "Answers", progress
        )

    if out is None:
        return collected(responses(0), each)
    settings = {
        "answers": fingerprint(json.dumps([typed, [recording.id for recording in recordings]])),
        **{"asr": os.fspath(asr), "corrector": corrector, "prompt": prompt},
    }
    models = tutor.digests | ({"asr": recogniser.digest} if recogniser else {})
    reads = (own.audio for own in recordings)
    with open_run(out, "feedback", settings, models, FILES, overwrite, ("transformers", "errant"), reads) as run:
        # Answers that were recorded again under the same names are heard again.
        journal_file = run.folder / f".progress-{fingerprint(repr([*map(content_or_none, recordings)]))}.jsonl"
        if not journal_file.exists():
            run.remove(JOURNAL_FILES)
        journal = Journal(journal_file)
        results = collected(journal.resumed(_RESULT, responses), each)
        run.reopen()
        write_json_lines(run.folder / "feedback.jsonl", journal)
        write_feedback_report(results, recordings, tutor.grader.scale, run.folder)
        journal.path.unlink()
    return results


def _recordings(source: StrPath | None) -> list[Recording]:
    if source is None or is_manifest(source):
        return [] if source is None else read_recordings(source, needs_text=False)
    recording = Recording(Path(source).stem, Path(source), "")
    # With only one file, an unreadable one is bad input and not a failed item.
    audio_of(recording)
    return [recording]
