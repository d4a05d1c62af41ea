"""The job of `audit`."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from l2sim.corpus.clips import read_clips
from l2sim.corpus.manifest import testset_folder
from l2sim.corpus.recording import Recording
from l2sim.corpus.texts import as_lexicon, read_entries
from l2sim.evaluation.asr.causes import WordEdits, edits_by_word
from l2sim.evaluation.asr.normaliser import Normaliser
from l2sim.evaluation.asr.scored import Pronouncer, check_length
from l2sim.jobs.audit.analysis import Analysis, failed_gates
from l2sim.jobs.audit.examples import with_clips
from l2sim.jobs.audit.probe import Probe, probe_layers
from l2sim.jobs.audit.report import write_audit_report
from l2sim.jobs.audit.result import AuditResult, Invention, LeftOut
from l2sim.jobs.audit.settings import AuditSettings
from l2sim.jobs.audit.systems import given_transcripts, model_transcripts
from l2sim.jobs.inputs import read_recordings
from l2sim.runtime.errors import InputError
from l2sim.runtime.files import user_path, write_json, write_json_lines
from l2sim.runtime.runner import Inputs, Job, Run, run_job
from l2sim.runtime.settings import takes
from l2sim.speech.asr.sources import find_source
from l2sim.speech.asr.transcribing import AsrInput, asr_input
from l2sim.speech.encoder import BACKBONE


@takes(AuditSettings)
def audit(settings: AuditSettings) -> AuditResult:
    """Transcribes a test set or real recordings with each recogniser, and writes the figures and a report.

    A recogniser is a hub name, a model folder, `speechbrain=SOURCE`, `module:object` or a file of transcripts.
    Recordings that cannot be scored are in the result's `errors`, and limits that were passed in `failed_gates`.
    """
    return run_job(AuditJob(settings))


class AuditJob(Job[AuditResult]):
    """It runs each time, since its gates and its audio may change. The models' transcripts are cached."""

    command = "audit"
    files = ("report.html", "summary.json", "transcripts.jsonl", "confidence.jsonl")

    def __init__(self, settings: AuditSettings) -> None:
        self.settings, self.testset = settings, testset_folder(settings.manifest)
        self.recordings = read_recordings(settings.manifest, settings.base)
        for recording in self.recordings:
            check_length(recording.where, recording.text)
        if settings.probe and not self.testset:
            raise InputError("The probe needs a test set, whose phones are labelled and timed.")
        self.entries = read_entries(settings.lexicon)
        self.normaliser = Normaliser(settings.normaliser, self.entries)
        self.pronouncer = Pronouncer(as_lexicon(each for each in self.entries if each.phones), len(self.recordings))
        self.names = list(dict.fromkeys(filter(None, [*settings.asr, settings.baseline])))
        self.tables = {name: file for name in self.names if (file := settings.base / user_path(name)).is_file()}
        self.given = {name: given_transcripts(name, file, self.recordings) for name, file in self.tables.items()}
        models = (name for name in self.names if name not in self.tables)
        self.sources = {name: find_source(name, settings.beams, settings.device, settings.base) for name in models}
        self.clips = [asr_input(recording) for recording in self.recordings if self.sources]

    def inputs(self) -> Inputs:
        return Inputs(
            contents={
                "manifest": json.dumps([[each.id, each.text, each.speaker, each.l1] for each in self.recordings]),
                "lexicon": repr([(entry.word, entry.phones, entry.spellings) for entry in self.entries]),
            },
            models={**self.tables, **{name: source.digest for name, source in self.sources.items()}},
            labels={"decoding": {"language": "en", "task": "transcribe", "num_beams": self.settings.beams}},
            recordings=[each.audio for each in self.recordings],
            audio_hashes=[clip.key for clip in self.clips if isinstance(clip, AsrInput)],
            packages=("transformers", "torch", "rapidfuzz"),
        )

    def work(self, run: Run) -> AuditResult:
        settings, analyses, inventions = self.settings, {}, list[Invention]()
        for name in map(str, self.names):
            outcomes, on_silence = self.given.get(name) or model_transcripts(self.sources[name], self.clips, run)
            paired = list(zip(self.recordings, outcomes, strict=True))
            analyses[name] = Analysis(name, paired, self.normaliser, self.pronouncer, settings.seed)
            inventions += [*(Invention(name, *each) for each in on_silence), *analyses[name].inventions]
        _write_transcripts(run, list(analyses.values()))
        rates, edits = [analysis.rates() for analysis in analyses.values()], self._edits()
        baseline = analyses.get(settings.baseline)
        changes = [analyses[name].comparisons(baseline) for name in settings.asr if baseline]
        results = [row for rows in rates for row in rows[1:]]
        comparisons = [row for rows in changes for row in rows[1:]]
        diagnoses = [each for analysis in analyses.values() for each in analysis.diagnoses(edits)]
        gated = [row for row in results if row.asr in settings.asr]
        return AuditResult(
            results=results,
            overall=[rows[0] for rows in rates if rows],
            breakdown=[row for analysis in analyses.values() for row in analysis.breakdown()],
            comparisons=comparisons,
            overall_comparisons=[rows[0] for rows in changes if rows],
            diagnoses=with_clips(diagnoses, self.recordings, run),
            inventions=inventions,
            probe=self._probe(self.testset) if settings.probe and self.testset else None,
            errors=[each for analysis in analyses.values() for each in analysis.outcomes if isinstance(each, LeftOut)],
            failed_gates=failed_gates(gated, comparisons, settings.max_wer, settings.max_regression),
            is_synthetic=self.testset is not None,
        )

    def save(self, result: AuditResult, run: Run) -> None:
        write_json(run.path("summary.json"), asdict(result))
        write_audit_report(result, run.path("report.html"))

    def _edits(self) -> dict[str, WordEdits]:
        references = {each.id: str(self.normaliser.read(each.text)) for each in self.recordings if self.testset}
        clips = (clip for clip in read_clips(self.testset) if references[clip.id]) if self.testset else ()
        return {clip.id: edits_by_word(clip, references[clip.id], self.pronouncer) for clip in clips}

    def _probe(self, testset: Path) -> Probe:
        own = ((each.name, each.place) for each in self.sources.values() if each.is_wav2vec2)
        name, place = next(own, (BACKBONE.source, BACKBONE.source))
        return replace(probe_layers(testset, place, self.settings.device, self.settings.seed), model=name)


def _write_transcripts(run: Run, analyses: Sequence[Analysis]) -> None:
    def labels(recording: Recording, asr: str) -> dict:
        return {"id": recording.id, "asr": asr, "l1": recording.l1}

    def transcripts(analysis: Analysis) -> Iterator[dict]:
        for item in analysis.outcomes:
            if isinstance(item, LeftOut):
                yield asdict(item)
            else:
                texts = {"reference": item.reference, "hypothesis": item.hypothesis, "raw": item.transcript.text}
                yield labels(item.recording, analysis.asr) | texts

    def confidences(analysis: Analysis) -> Iterator[dict]:
        for item in analysis.items:
            if view := analysis.views.get(item.recording.id):
                yield labels(item.recording, analysis.asr) | {
                    "language": item.transcript.language,
                    "language_probability": item.transcript.language_probability,
                    "english_probability": item.transcript.english_probability,
                    "source": [vars(piece) for piece in view],
                    "mistranscriptions": [vars(piece) for piece in view if piece.levenshtein],
                }

    write_json_lines(run.path("transcripts.jsonl"), (row for analysis in analyses for row in transcripts(analysis)))
    write_json_lines(run.path("confidence.jsonl"), (row for analysis in analyses for row in confidences(analysis)))
