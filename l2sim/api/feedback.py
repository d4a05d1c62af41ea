"""`feedback`: a grade for free speech, and what to correct in it."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

from l2sim.api.inputs import read_recordings
from l2sim.assessment.grammar.edits import load_annotator
from l2sim.corpus.clips import Failure
from l2sim.corpus.manifest import Recording, is_manifest
from l2sim.corpus.texts import Texts
from l2sim.corpus.transcripts import read_answers
from l2sim.evaluation.feedback_result import FILES, Feedback
from l2sim.reports.feedback import write_feedback_report
from l2sim.runtime.errors import InputError
from l2sim.runtime.files import StrPath, file_digest, fingerprint, write_json_lines
from l2sim.runtime.progress import track
from l2sim.runtime.runs import open_run
from l2sim.runtime.torch_models import check_device, loading
from l2sim.runtime.workers import Pool
from l2sim.speech.recordings import audio_of

if TYPE_CHECKING:
    from l2sim.api.answers import Answer

ASR = "openai/whisper-base"
MAX_CHARACTERS = 50_000
TYPED_AT_ONCE = 256


def feedback(
    source: StrPath | None = None,
    out: StrPath | None = None,
    *,
    transcripts: Texts | None = None,
    asr: StrPath = ASR,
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

    `corrector` is any sequence-to-sequence model, and `prompt` what it wants before each sentence.
    """
    if (source is None) == (transcripts is None):
        raise InputError("Give a recording, a manifest or --transcripts, and only one of them.")
    typed, recordings = read_answers(transcripts) if transcripts is not None else [], _recordings(source)
    device, pool = check_device(device), Pool(workers)
    load_annotator()
    from l2sim.api.answers import Answer, listen_to
    from l2sim.assessment.grading.grader import SHIPPED, Grader
    from l2sim.assessment.grammar import correction, disfluency

    grading, name = Grader.load(grader or SHIPPED), corrector and os.fspath(corrector)
    settings = {
        "answers": fingerprint(json.dumps([typed, [recording.id for recording in recordings]])),
        **{"asr": os.fspath(asr), "corrector": name, "prompt": prompt},
    }
    files = {"grader": Path(grader or SHIPPED), "tagger": disfluency.WEIGHTS, "adapters": correction.WEIGHTS}
    with ExitStack() as stack:
        models = {label: file_digest(path) for label, path in files.items()}
        run = out and stack.enter_context(
            open_run(out, "feedback", settings, models, FILES, overwrite, ("transformers", "errant"))
        )
        with loading(name or "the feedback models", device):
            from l2sim.assessment.grading.views import TextEncoder

            remover, fixer = (
                disfluency.DisfluencyRemover(device=device),
                correction.Corrector(name or None, prompt, device),
            )
            encoder = TextEncoder(device) if recordings else None

        def respond(group: Sequence["Answer | Failure"]) -> Iterator[Feedback | Failure]:
            answers = [answer for answer in group if isinstance(answer, Answer)]
            fluent = remover.fluent([answer.transcript for answer in answers])
            encodings = iter(encoder.encode([answer.transcript for answer in answers]) if encoder else ())
            versions = zip(fluent, fixer.correct(fluent), strict=True)
            for answer in group:
                if isinstance(answer, Failure):
                    yield answer
                    continue
                text, corrected = next(versions)
                result = Feedback(
                    answer.id, answer.transcript, text, corrected.text, corrected.edits, seconds=answer.seconds
                )
                if answer.delivery:
                    parts = grading.parts(answer.delivery, next(encodings))
                    rounded = {part: round(value, 2) for part, value in parts.items()}
                    result = replace(
                        result,
                        grade=round(grading.combined(parts), 2),
                        graders=rounded,
                        features=answer.delivery.features,
                    )
                yield result

        too_long = f"longer than the limit of {MAX_CHARACTERS:,} characters."
        checked = [
            Answer(key, text)
            if 0 < len(text) <= MAX_CHARACTERS
            else Failure(key, f"{key}: {too_long if text else 'no text.'}")
            for key, text in typed
        ]
        groups: Iterable[Sequence[Answer | Failure]] = (
            listen_to(recordings, asr, device, pool)
            if recordings
            else (checked[start : start + TYPED_AT_ONCE] for start in range(0, len(checked), TYPED_AT_ONCE))
        )
        results = []
        for result in track(chain.from_iterable(map(respond, groups)), len(typed or recordings), "Answers", progress):
            results.append(result)
            if each:
                each(result)
        if run:
            write_json_lines(run.folder / "feedback.jsonl", map(asdict, results))
            write_feedback_report(results, recordings, grading.scale, run.folder)
    return results


def _recordings(source: StrPath | None) -> list[Recording]:
    if source is None or is_manifest(source):
        return [] if source is None else read_recordings(source, needs_text=False)
    recording = Recording(Path(source).stem, Path(source), "")
    # With only one file, an unreadable one is bad input and not a failed item.
    audio_of(recording)
    return [recording]
