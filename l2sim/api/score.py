"""`score`: how well real speakers read a text, phone by phone."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from pydantic import TypeAdapter

from l2sim.api.inputs import collected, note_guesses, read_recordings
from l2sim.assessment.learned import default_scorer
from l2sim.assessment.scores import Score
from l2sim.assessment.segments import segments_of
from l2sim.assessment.tagging import score_of
from l2sim.assessment.targets import targets_of
from l2sim.corpus.clips import Failure
from l2sim.corpus.manifest import Recording
from l2sim.corpus.texts import LexiconSource, read_lexicon
from l2sim.evaluation.class_result import by_speaker, summary_of
from l2sim.phonology.notation import phone_writer
from l2sim.runtime.cache import fingerprint
from l2sim.runtime.errors import InputError, located
from l2sim.runtime.files import StrPath, read_json_lines, slug, write_json, write_json_lines
from l2sim.runtime.journal import JOURNAL, Journal
from l2sim.runtime.progress import track
from l2sim.runtime.runs import open_run
from l2sim.runtime.torch_models import check_device
from l2sim.runtime.workers import ordered_map
from l2sim.speech.ears import default_ears
from l2sim.speech.recordings import audio_of, content_or_none

MAX_SECONDS = 900
FILES = r"report\.html|summary\.json|scores\.jsonl|\.progress\.jsonl|textgrids/\d{5,}-[\w.]*\.TextGrid"
_RESULT: TypeAdapter[Score | Failure] = TypeAdapter(Score | Failure)


class _Marker:
    def __init__(self, lexicon: LexiconSource, notation: str, device: str) -> None:
        self.device = check_device(device)
        self.lexicon, self.notation, self._write_phone = read_lexicon(lexicon), notation, phone_writer(notation)
        self.guessed: dict[str, str] = {}

    def score(self, recording: Recording) -> Score:
        targets = targets_of(recording.text, recording.phones, self.lexicon)
        self.guessed |= {target.text: "".join(target.readings[0][0]) for target in targets if target.guessed}
        audio = audio_of(recording, MAX_SECONDS)
        segments = segments_of(default_ears(self.device).hear(audio))
        return score_of(
            recording, audio.seconds, segments, default_scorer().judge(segments, targets), self._write_phone
        )

    def attempt(self, recording: Recording) -> Score | Failure:
        try:
            with located(recording.where):
                return self.score(recording)
        except InputError as error:
            return Failure(recording.id, str(error))


def score(
    audio: StrPath,
    text: str,
    out: StrPath | None = None,
    *,
    phones: str = "",
    lexicon: LexiconSource = None,
    notation: str = "ipa",
    device: str = "cpu",
    overwrite: bool = False,
    progress: bool = False,
) -> Score:
    """Scores one reading of `text`. `phones`, with the words split by `|`, overrides the dictionary."""
    marker = _Marker(lexicon, notation, device)
    recording = Recording(Path(audio).stem, Path(audio), text, phones=phones)
    result = marker.score(recording)
    note_guesses(marker.guessed, progress)
    if out is not None:
        _saved([recording], lambda remaining: iter([result] * len(remaining)), marker, out, overwrite)
    return result


def score_manifest(
    manifest: StrPath,
    out: StrPath | None = None,
    *,
    lexicon: LexiconSource = None,
    notation: str = "ipa",
    device: str = "cpu",
    workers: int | None = None,
    overwrite: bool = False,
    each: Callable[[Score | Failure], object] | None = None,
    progress: bool = False,
) -> list[Score | Failure]:
    """Scores every recording, in order, calling `each` as results arrive. With `out`, an interrupted run resumes."""
    recordings, marker = read_recordings(manifest), _Marker(lexicon, notation, device)

    def scored(remaining: Sequence[Recording]) -> Iterator[Score | Failure]:
        return track(ordered_map(marker.attempt, remaining, workers), len(remaining), "Scoring", progress)

    results = (
        collected(scored(recordings), each) if out is None else _saved(recordings, scored, marker, out, overwrite, each)
    )
    note_guesses(dict(sorted(marker.guessed.items())), progress)
    return results


def _identity(recording: Recording) -> list[str]:
    content = content_or_none(recording)
    return [recording.id, recording.text, recording.phones, recording.speaker, *([content] if content else [])]


def _saved(
    recordings: Sequence[Recording],
    scored: Callable[[Sequence[Recording]], Iterator[Score | Failure]],
    marker: _Marker,
    out: StrPath,
    overwrite: bool,
    each: Callable[[Score | Failure], object] | None = None,
) -> list[Score | Failure]:
    from l2sim.reports.scores import write_score_report, write_score_textgrid

    def with_textgrids(done: int) -> Iterator[Score | Failure]:
        for number, result in enumerate(scored(recordings[done:]), done + 1):
            if isinstance(result, Score):
                write_score_textgrid(result, Path(out, "textgrids", f"{number:05}-{slug(result.id)}.TextGrid"))
            yield result

    settings = {
        "recordings": fingerprint(json.dumps([*map(_identity, recordings)])),
        "lexicon": fingerprint(repr(sorted(marker.lexicon.items()))),
        "notation": marker.notation.lower(),
    }
    models = default_ears(marker.device).digests | {"scorer": default_scorer().digest}
    with open_run(out, "score", settings, models, FILES, overwrite, reads=(each.audio for each in recordings)) as run:
        if run.was_complete and all((run.folder / name).is_file() for name in ("scores.jsonl", "report.html")):
            return collected(map(_RESULT.validate_python, read_json_lines(run.folder / "scores.jsonl")), each)
        run.reopen()
        journal = Journal(run.folder / JOURNAL)
        results = collected(journal.resumed(_RESULT, with_textgrids), each)
        scores = [result for result in results if isinstance(result, Score)]
        speakers = [asdict(summary_of(name, own)) for name, own in by_speaker(scores).items()]
        write_json_lines(run.folder / "scores.jsonl", journal)
        write_json(run.folder / "summary.json", {"class": asdict(summary_of("all", scores)), "speakers": speakers})
        write_score_report(results, recordings, run.folder)
        journal.path.unlink()
    return results
