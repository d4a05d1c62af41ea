"""The `feedback` and `train-grader` commands."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from l2sim.cli.options import Device, Json, OptionalOut, Overwrite, Seed, Workers, print_json
from l2sim.runtime.progress import note
from l2sim.speech.asr.choices import FEEDBACK_ASR

Asr = Annotated[str, Option(help="The recogniser: a hub name, a folder or module:object.")]


def feedback(
    source: Annotated[Path | None, Argument(metavar="[AUDIO|MANIFEST]", help="Spoken answers.")] = None,
    transcripts: Annotated[Path | None, Option(help="Typed answers instead, one a line.")] = None,
    out: OptionalOut = None,
    asr: Asr = FEEDBACK_ASR,
    corrector: Annotated[str | None, Option(help="Any sequence-to-sequence model.", show_default="ours")] = None,
    prompt: Annotated[str | None, Option(help="What that model wants before each sentence.")] = None,
    grader: Annotated[Path | None, Option(help="A file from train-grader.", show_default="ours")] = None,
    device: Device = "cpu",
    workers: Workers = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Grade free speech, and say what to correct in it.

    Example: l2sim feedback answer.wav --out runs/feedback
    """
    arguments = {name: value for name, value in locals().items() if name != "json"}
    from l2sim.api.feedback import feedback
    from l2sim.corpus.clips import Failure
    from l2sim.evaluation.feedback_result import Feedback

    def show(result: Feedback | Failure) -> None:
        if json:
            print_json(asdict(result))
        elif isinstance(result, Failure):
            note(result.error)
        else:
            title = result.id if result.grade is None else f"{result.id}: grade {result.grade:.1f}"
            advice = (f"- {edit.explanation}" for edit in result.edits)
            print(title, f"said:      {result.transcript}", f"corrected: {result.corrected}", *advice, sep="\n  ")

    results = feedback(**arguments, each=show, progress=True)
    if out:
        note(f"Open {out / 'report.html'}")
    raise Exit(any(isinstance(result, Failure) for result in results))


def train_grader(
    manifest: Annotated[Path, Argument(help="Recordings with a numeric grade, and a speaker.")],
    out: Annotated[Path, Option("--out", "-o", help="The grader file to write.")],
    asr: Asr = FEEDBACK_ASR,
    device: Device = "cpu",
    seed: Seed = 0,
    workers: Workers = None,
    overwrite: Overwrite = False,
    json: Json = False,
) -> None:
    """Retrain the graders on your own answers, and report how they do on held-out speakers.

    Example: l2sim train-grader graded.csv -o grader.safetensors
    """
    arguments = {name: value for name, value in locals().items() if name != "json"}
    from l2sim.api.train_grader import train_grader
    from l2sim.corpus.clips import Failure

    results = train_grader(**arguments, progress=True)
    for row in results:
        if json:
            print_json(asdict(row))
        elif isinstance(row, Failure):
            note(f"Left out: {row.error}")
        else:
            shares = f"within 0.5: {row.within_half:.0%}  within 1.0: {row.within_one:.0%}"
            print(f"{row.grader:<9} PCC {row.pcc:.3f}  Spearman {row.spearman:.3f}  RMSE {row.rmse:.2f}  {shares}")
    raise Exit(any(isinstance(row, Failure) for row in results))
