"""`audit`: which accents break a recogniser, why, and whether it is worse than a baseline."""

import json
import os
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from pathlib import Path

from l2sim.api.inputs import read_recordings, several
from l2sim.api.recognisers import Recogniser
from l2sim.corpus.clips import read_clips
from l2sim.corpus.manifest import Recording, testset_folder
from l2sim.corpus.texts import LexiconSource, as_lexicon, read_entries
from l2sim.evaluation.audit.analysis import Analysis, failed_gates
from l2sim.evaluation.audit.causes import edits_by_word
from l2sim.evaluation.audit.normaliser import Terms
from l2sim.evaluation.audit.probe import probe_layers
from l2sim.evaluation.audit.result import FILES, AuditResult, Invention, LeftOut
from l2sim.evaluation.audit.scored import Pronouncer, check_length
from l2sim.reports.audit import with_clips, write_audit_report
from l2sim.runtime.cache import fingerprint
from l2sim.runtime.errors import InputError, check_range
from l2sim.runtime.files import StrPath, write_json, write_json_lines
from l2sim.runtime.pool import Pool
from l2sim.runtime.runs import open_run
from l2sim.runtime.torch_models import check_device
from l2sim.speech.encoder import BACKBONE


def audit(
    manifest: StrPath,
    asr: StrPath | Sequence[StrPath],
    out: StrPath,
    *,
    baseline: StrPath | None = None,
    lexicon: LexiconSource = None,
    max_wer: float | None = None,
    max_regression: float | None = None,
    beams: int = 1,
    probe: bool = False,
    device: str = "cpu",
    seed: int = 0,
    workers: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: bool = False,
) -> AuditResult:
    """Transcribes a test set or real recordings with each recogniser, and writes the figures and a report.

    A recogniser is a hub name, a model folder, `speechbrain=SOURCE`, `module:object` or a file of transcripts.
    Recordings that cannot be scored are in the result's `errors`, and limits that were passed in `failed_gates`.
    """
    check_range("beams", beams, 1, 50)
    check_range("max-wer", max_wer or 0, 0, 1)
    check_range("max-regression", max_regression or 0, -1, 1)
    recordings, testset = read_recordings(manifest), testset_folder(manifest)
    for recording in recordings:
        check_length(recording.where, recording.text)
    audited = list(dict.fromkeys(map(os.fspath, several("recogniser", asr))))
    before = None if baseline is None else os.fspath(baseline)
    if max_regression is not None and before is None:
        raise InputError("--max-regression needs a --baseline to compare with.")
    if probe and not testset:
        raise InputError("The probe needs a test set, whose phones are labelled and timed.")
    pool, device, entries = Pool(workers, scheduler), check_device(device), read_entries(lexicon)
    terms, pronouncer = Terms(entries), Pronouncer(as_lexicon(entry for entry in entries if entry.phones))
    names = dict.fromkeys([*audited, *([before] if before else [])])
    recognisers = [Recogniser(name, recordings, beams, device, out) for name in names]
    settings = {
        "manifest": fingerprint(json.dumps([[each.id, each.text, each.speaker, each.l1] for each in recordings])),
        "asr": audited,
        "baseline": before,
        "lexicon": fingerprint(repr([(entry.word, entry.phones, entry.spellings) for entry in entries])),
        "decoding": {"language": "en", "task": "transcribe", "num_beams": beams},
        "seed": seed,
    }
    models = {recogniser.name: recogniser.digest for recogniser in recognisers}
    packages, reads = ("transformers", "torch", "jiwer"), (each.audio for each in recordings)
    with open_run(out, "audit", settings, models, FILES, overwrite, packages, reads) as run:
        analyses, inventions = {}, []
        for recogniser in recognisers:
            outcomes = list(zip(recordings, recogniser.transcribe(pool, progress), strict=True))
            analyses[recogniser.name] = analysis = Analysis(recogniser.name, outcomes, terms, pronouncer, seed)
            inventions += [
                Invention(recogniser.name, *each) for each in recogniser.on_silence(pool)
            ] + analysis.inventions
        run.reopen()
        _write_transcripts(run.folder, list(analyses.values()))
        references = {recording.id: terms.normalise(recording.text) for recording in recordings}
        clips = read_clips(testset) if testset else ()
        edits = {clip.id: edits_by_word(clip, references[clip.id], pronouncer) for clip in clips if references[clip.id]}
        rates = [analysis.rates() for analysis in analyses.values()]
        changes = [analyses[name].comparisons(analyses[before]) for name in audited if before]
        results = [row for rows in rates for row in rows[1:]]
        comparisons = [row for rows in changes for row in rows[1:]]
        probed = next((each.name for each in recognisers if each.is_wav2vec2), BACKBONE.source)
        result = AuditResult(
            results=results,
            overall=[rows[0] for rows in rates if rows],
            breakdown=[row for analysis in analyses.values() for row in analysis.breakdown()],
            comparisons=comparisons,
            overall_comparisons=[rows[0] for rows in changes if rows],
            diagnoses=[each for analysis in analyses.values() for each in analysis.diagnoses(edits)],
            inventions=inventions,
            probe=probe_layers(testset, probed, device, seed) if probe and testset else None,
            errors=[each for analysis in analyses.values() for each in analysis.outcomes if isinstance(each, LeftOut)],
            failed_gates=failed_gates(
                [row for row in results if row.asr in audited], comparisons, max_wer, max_regression
            ),
            is_synthetic=testset is not None,
        )
        result = replace(result, diagnoses=with_clips(result.diagnoses, recordings, run.folder))
        write_json(run.folder / "summary.json", asdict(result))
        write_audit_report(result, run.folder)
    for recogniser in recognisers:
        recogniser.finish()
    return result


def _write_transcripts(folder: Path, analyses: Sequence[Analysis]) -> None:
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

    write_json_lines(folder / "transcripts.jsonl", (row for analysis in analyses for row in transcripts(analysis)))
    write_json_lines(folder / "confidence.jsonl", (row for analysis in analyses for row in confidences(analysis)))
