"""The job of `score`."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from functools import partial
from operator import attrgetter
from pathlib import Path

from pydantic import TypeAdapter

from l2sim.assessment.learned import default_scorer
from l2sim.assessment.scores import Score
from l2sim.assessment.segments import segments_of
from l2sim.assessment.tagging import score_of
from l2sim.assessment.targets import targets_of
from l2sim.assessment.wordings import words_said
from l2sim.corpus.clips import Failure
from l2sim.corpus.recording import NO_AUDIO, Recording
from l2sim.corpus.texts import read_lexicon
from l2sim.jobs.inputs import collected, note_guesses, read_recordings
from l2sim.jobs.score.settings import ScoreManifestSettings, ScoreOneSettings, ScoreSettings
from l2sim.jobs.score.summary import by_speaker, summary_of
from l2sim.phonology.articulation import phone_writer
from l2sim.runtime.errors import InputError, located
from l2sim.runtime.executor import Executor
from l2sim.runtime.files import read_json_lines, slug, write_json, write_json_lines
from l2sim.runtime.progress import track
from l2sim.runtime.runner import Inputs, Job, Run, Work, run_job
from l2sim.runtime.settings import takes
from l2sim.speech.audio import Audio
from l2sim.speech.phone_recognizer import default_phone_recognizer
from l2sim.speech.recordings import audio_of, content_or_none

MAX_SECONDS = 900


@takes(ScoreOneSettings)
def score(settings: ScoreOneSettings) -> Score:
    """Scores one reading of `text`. `phones`, with the words split by `|`, overrides the dictionary.

    `audio` is a file, an `Audio`, an array of samples at 16 kHz, or samples and their rate.
    """
    if isinstance(audio := settings.audio, Audio):
        recording = Recording("audio", NO_AUDIO, settings.text, phones=settings.phones, samples=audio.samples)
    else:
        recording = Recording(audio.stem, audio, settings.text, phones=settings.phones)
    job = ScoreJob(settings, [recording])
    # With only one recording, a fault is bad input and not a failed item.
    job.known[recording.id] = result = job.score(recording)
    note_guesses(job.guessed, settings.progress)
    if settings.out:
        run_job(job)
    return result


@takes(ScoreManifestSettings)
def score_manifest(settings: ScoreManifestSettings) -> list[Score | Failure]:
    """Scores every recording, in order, calling `each` as results arrive. With `out`, an interrupted run resumes."""
    job = ScoreJob(settings, read_recordings(settings.manifest, settings.base), settings.each)
    if settings.out:
        results = run_job(job)
    else:
        scores = Executor(settings.workers).map(job.attempt, job.recordings)
        results = collected(track(scores, len(job.recordings), "Scoring", settings.progress), settings.each)
    note_guesses(dict(sorted(job.guessed.items())), settings.progress)
    return results


class ScoreJob(Job[list[Score | Failure]]):
    command = "score"
    files = ("report.html", "summary.json", "scores.jsonl")

    def __init__(self, settings: ScoreSettings, recordings: Sequence[Recording], each: Callable | None = None) -> None:
        self.settings, self.recordings, self.each = settings, recordings, each
        self.lexicon, self.write_phone = read_lexicon(settings.lexicon), phone_writer(settings.notation)
        self.guessed: dict[str, str] = {}
        self.known: dict[str, Score] = {}

    def score(self, recording: Recording) -> Score:
        audio = audio_of(recording, MAX_SECONDS)
        segments = segments_of(default_phone_recognizer(self.settings.device).recognize(audio))
        targets = targets_of(recording.text, recording.phones, self.lexicon, partial(words_said, segments))
        self.guessed |= {target.text: "".join(target.readings[0][0]) for target in targets if target.guessed}
        return score_of(recording, audio.seconds, segments, default_scorer().judge(segments, targets), self.write_phone)

    def attempt(self, recording: Recording) -> Score | Failure:
        try:
            with located(recording.where):
                return self.known.get(recording.id) or self.score(recording)
        except InputError as error:
            return Failure(recording.id, str(error))

    def inputs(self) -> Inputs:
        labels = attrgetter("id", "text", "phones", "speaker")
        rows = [[*labels(each), *filter(None, [content_or_none(each)])] for each in self.recordings]
        return Inputs(
            contents={"recordings": json.dumps(rows), "lexicon": repr(sorted(self.lexicon.items()))},
            models=default_phone_recognizer(self.settings.device).digests | {"scorer": default_scorer().digest},
            recordings=[recording.audio for recording in self.recordings],
        )

    def load(self, folder: Path) -> list[Score | Failure] | None:
        rows = TypeAdapter(list[Score | Failure]).validate_python(read_json_lines(folder / "scores.jsonl"))
        return collected(rows, self.each) if len(rows) == len(self.recordings) else None

    def work(self, run: Run) -> list[Score | Failure]:
        from l2sim.jobs.score.report import score_textgrid

        numbers = {recording.id: number for number, recording in enumerate(self.recordings, 1)}

        def scored(left: Iterator[Recording]) -> Iterator[Score | Failure]:
            for result in run.executor.map(self.attempt, left):
                if isinstance(result, Score):
                    run.write(f"textgrids/{numbers[result.id]:05}-{slug(result.id)}.TextGrid", score_textgrid(result))
                yield result

        work = Work("Scoring", self.recordings, lambda each: each.id, scored, Score | Failure, len(self.recordings))
        return collected(run.complete(work), self.each)

    def save(self, result: list[Score | Failure], run: Run) -> None:
        from l2sim.jobs.score.report import write_score_report

        scores = [each for each in result if isinstance(each, Score)]
        speakers = [asdict(summary_of(name, own)) for name, own in by_speaker(scores).items()]
        write_json_lines(run.path("scores.jsonl"), map(asdict, result))
        write_json(run.path("summary.json"), {"class": asdict(summary_of("all", scores)), "speakers": speakers})
        write_score_report(result, self.recordings, run.path("report.html"))
