"""The report of an audit."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from l2sim.corpus.manifest import Recording
from l2sim.evaluation.audit.rates import ALL
from l2sim.evaluation.audit.result import AuditResult, Diagnosis
from l2sim.reports.charts import line_chart, xy_chart
from l2sim.reports.matrix import confusion_matrix
from l2sim.reports.page import embed_clips, render
from l2sim.runtime.cache import fingerprint
from l2sim.runtime.errors import InputError
from l2sim.runtime.files import StrPath
from l2sim.runtime.workers import ordered_map
from l2sim.speech.recordings import audio_of, content_digest

CLIP_SECONDS = 60
# About five minutes of speech.
PLAYED_WORDS = 800
DETAILED_L1S = 12


def with_clips(diagnoses: Sequence[Diagnosis], recordings: Sequence[Recording], folder: Path) -> list[Diagnosis]:
    """Copies the worst failures' audio into the folder: each group's worst first, until there is enough."""
    by_id, words, wanted = {recording.id: recording for recording in recordings}, 0, {}
    for examples in zip_longest(*(diagnosis.examples for diagnosis in diagnoses)):
        for example in filter(None, examples):
            if words < PLAYED_WORDS and example.id not in wanted:
                wanted[example.id] = by_id[example.id]
                words += min(len(example.pieces), 2 * CLIP_SECONDS) + 5

    def copy(recording: Recording) -> str | None:
        try:
            name = f"audio/failure-{fingerprint(recording.id + content_digest(recording))}.mp3"
            if not (folder / name).is_file():
                audio_of(recording).cut(0, CLIP_SECONDS).save(folder / name)
        except InputError:
            # Transcripts that were made elsewhere can be audited without their audio.
            return None
        return name

    files = dict(zip(wanted, ordered_map(copy, wanted.values()), strict=True))
    return [
        replace(each, examples=[replace(example, audio=files.get(example.id)) for example in each.examples])
        for each in diagnoses
    ]


def write_audit_report(result: AuditResult, folder: StrPath) -> Path:
    diagnoses = {(each.asr, each.l1): each for each in result.diagnoses}
    ranked = {
        total.asr: sorted((row for row in result.results if row.asr == total.asr), key=lambda row: -row.wer)
        for total in result.overall
    }
    shown = [
        diagnoses[asr, l1] for asr, rows in ranked.items() for l1 in [ALL, *(row.l1 for row in rows[:DETAILED_L1S])]
    ]
    probe = result.probe
    path = Path(folder, "report.html")
    render(
        "audit.html",
        path,
        result=result,
        ranked=ranked,
        diagnoses=diagnoses,
        detailed=DETAILED_L1S,
        widest=max((row.wer_high for row in result.results), default=0) or 1,
        matrices={(each.asr, each.l1): confusion_matrix(each.confusions) for each in shown},
        calibrations={
            (each.asr, each.l1): xy_chart(
                "Subtokens in right words", "Whisper's probability", [point[:2] for point in each.belief.calibration]
            )
            for each in shown
            if each.belief
        },
        probe_chart=probe and line_chart("The substitute wins", "layer", probe.visible, [probe.floor], first_x=0),
        clips=embed_clips(
            Path(folder), (example.audio for each in shown for example in each.examples if example.audio)
        ),
    )
    return path
