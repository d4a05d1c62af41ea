"""The `score`, `agreement` and `levels` commands."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

from l2sim.cli.options import Device, Json, Lexicon, Notation, OptionalOut, Overwrite, Workers, print_json
from l2sim.runtime.errors import InputError
from l2sim.runtime.progress import note
from l2sim.speech.asr.choices import LEVELS_ASR

if TYPE_CHECKING:
    from l2sim.assessment.scores import Score


def _in_words(result: "Score") -> str:
    from l2sim.evaluation.class_result import MEASURES, timed_errors

    if result.problem:
        return f"{result.id}: {result.problem}"
    scores = "  ".join(f"{name} {getattr(result, name):.1f}" for name in MEASURES)
    errors = [f"{error} at {time:.1f} s" for error, time in timed_errors(result)]
    errors += [f"skipped {word.text!r}" for word in result.words if word.skipped]
    return f"{result.id}: {scores}" + (f"\n  {', '.join(errors[:12])}{', …' * (len(errors) > 12)}" if errors else "")


def score(
    source: Annotated[Path, Argument(metavar="AUDIO|MANIFEST", help="One recording, or a list of them.")],
    text: Annotated[str | None, Option(help="What the one recording should say.")] = None,
    phones: Annotated[str, Option(help="Its phones, with | between words.", show_default="the dictionary's")] = "",
    out: OptionalOut = None,
    lexicon: Lexicon = None,
    notation: Notation = "ipa",
    device: Device = "cpu",
    workers: Workers = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Score real speakers' pronunciation, by phone, word and sentence.

    Example: l2sim score class.csv --out runs/class
    """
    from l2sim.api.score import score, score_manifest
    from l2sim.corpus.clips import Failure
    from l2sim.corpus.manifest import is_manifest

    def show(result: "Score | Failure") -> None:
        if json:
            print_json(asdict(result))
        elif isinstance(result, Failure):
            note(result.error)
        else:
            print(_in_words(result))

    if is_manifest(source) == (text is not None) or (phones and text is None):
        raise InputError(f"{source}: give --text and --phones with one recording; a manifest has its own.")
    shared: dict[str, Any] = {"lexicon": lexicon, "notation": notation, "device": device, "overwrite": overwrite}
    results = []
    if text is None:
        results = score_manifest(source, out, **shared, workers=workers, each=show, progress=True)
    else:
        show(score(source, text, out, **shared, phones=phones, progress=True))
    if out:
        note(f"Open {out / 'report.html'}")
    raise Exit(any(isinstance(result, Failure) for result in results))


def agreement(
    table: Annotated[Path, Argument(help="Columns id, rater and scores; or id and one column for each rater.")],
    scale: Annotated[str, Option(help="The lowest and the highest possible score.")] = "1-5",
    level: Annotated[str, Option(help="interval, ordinal or nominal.")] = "interval",
    columns: Annotated[str | None, Option(help="The score columns to use.", show_default="all")] = None,
    json: Json = False,
) -> None:
    """Measure how far raters agree, and list the items that need a third rater.

    Example: l2sim agreement ratings.csv --scale 0-10
    """
    from l2sim.api.agreement import agreement

    for result in agreement(table, scale=scale, level=level, columns=columns):
        if json:
            print_json(asdict(result))
            continue
        print(f"{result.measure}: Krippendorff's alpha {result.alpha} on {result.items} items")
        print("  by pair: " + ", ".join(f"{' & '.join(pair.raters)} {pair.alpha}" for pair in result.pairs))
        print("  severity: " + ", ".join(f"{rater} {points:+.2f}" for rater, points in result.severity.items()))
        print(f"  need a third rater ({len(result.needs_third_rater)}): {', '.join(result.needs_third_rater)}")


def levels(
    manifest: Annotated[Path, Argument(help="Recordings with a speaker, and a grade for some of them.")],
    asr: Annotated[str, Option(help="A Whisper model's hub name or folder.")] = LEVELS_ASR,
    device: Device = "cpu",
    workers: Workers = None,
    json: Json = False,
) -> None:
    """Classify speakers by Whisper's confidence, and check that against their grades.

    Example: l2sim levels graded.csv
    """
    from l2sim.api.levels import levels

    result = levels(manifest, asr=asr, device=device, workers=workers, progress=True)
    for each in result.speakers:
        if json:
            print_json(asdict(each))
        else:
            print(f"{each.speaker:<16} {each.mean_probability:.3f}  {each.level:<8} graded {each.graded or '–'}")
    for failure in result.errors:
        print_json(asdict(failure)) if json else note(failure.error)
    note(f"Right for {result.accuracy:.0%} of held-out speakers; always the commonest level gets {result.chance:.0%}.")
    for graded, row in result.confusions.items():
        note(f"  graded {graded}, predicted: " + ", ".join(f"{level} {count}" for level, count in row.items()))
    raise Exit(bool(result.errors))
