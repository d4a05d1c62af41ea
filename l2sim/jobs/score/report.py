"""The report and the TextGrids of scored recordings."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

from l2sim.assessment.scores import Score
from l2sim.corpus.clips import Failure
from l2sim.corpus.recording import Recording
from l2sim.corpus.textgrids import textgrid_bytes
from l2sim.jobs.score.summary import by_speaker, summary_of, timed_errors
from l2sim.reports.page import embed_recordings, render

SHOWN_WORDS = 4000


def score_textgrid(score: Score) -> bytes:
    phones = [phone for word in score.words for phone in word.phones]
    intervals = {
        "words": [(word.start, word.end, word.text) for word in score.words],
        "phones": [(phone.start, phone.end, phone.phone) for phone in phones],
        "heard": [(phone.start, phone.end, phone.heard or "") for phone in phones],
        "scores": [(phone.start, phone.end, f"{phone.score:.2f}") for phone in phones],
    }
    errors = [(time, f"{error.tag}: {error}") for error, time in timed_errors(score)]
    errors += [(word.start, f"skipped: {word.text}") for word in score.words if word.skipped]
    return textgrid_bytes(score.seconds, intervals, {"errors": errors})


def write_score_report(results: Sequence[Score | Failure], recordings: Sequence[Recording], path: Path) -> None:
    scores = [result for result in results if isinstance(result, Score)]
    speakers = {name: sorted(own, key=lambda score: score.total) for name, own in by_speaker(scores).items()}
    # Each speaker's weakest recording first, then everyone's second weakest, until the page is full.
    shown, words = {}, 0
    for score in filter(None, (score for row in zip_longest(*speakers.values()) for score in row)):
        if words < SHOWN_WORDS:
            shown[score.id], words = score, words + len(score.words)
    by_id = {recording.id: recording for recording in recordings}
    render(
        __package__,
        "report.html",
        path,
        everyone=summary_of("all", scores),
        speakers=[
            (summary_of(name, own), [each for each in own if each.id in shown]) for name, own in speakers.items()
        ],
        failures=[result for result in results if isinstance(result, Failure)],
        clips=embed_recordings([(by_id[name], score.seconds) for name, score in shown.items()]),
    )
