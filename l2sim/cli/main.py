"""The `l2sim` command: its subcommands, and how errors end it."""

import errno
import gc
import io
import sys
from dataclasses import asdict
from itertools import groupby
from typing import Annotated

import typer

from l2sim.cli import accents, audit, feedback, lesson, profiles, scoring, speech, teaching
from l2sim.cli.options import Json, print_json
from l2sim.runtime.errors import L2simError
from l2sim.runtime.progress import note

app = typer.Typer(
    help="Simulate how people learn to pronounce English.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    lesson.simulate,
    accents.testset,
    audit.audit,
    teaching.compare,
    scoring.score,
    scoring.agreement,
    scoring.levels,
    feedback.feedback,
    feedback.train_grader,
    accents.accent,
    speech.say,
    speech.distance,
    teaching.check_strategy,
    teaching.run,
):
    app.command()(command)
app.add_typer(profiles.app, name="profile")


@app.command("list")
def list_choices(json: Json = False) -> None:
    """List the languages, voices, methods and strategies.

    Example: l2sim list
    """
    from l2sim.api.catalogue import catalogue

    for kind, entries in groupby(catalogue(), lambda entry: entry.kind):
        if not json:
            print(kind)
        for entry in entries:
            if json:
                print_json(asdict(entry))
            else:
                print(f"  {entry.name:<18}{entry.description}")
    note(
        "\nAny other PHOIBLE language works too, derived from its inventory, as do Kokoro voices such as af_heart.",
        not json,
    )


@app.command()
def fetch(
    asr: Annotated[str | None, typer.Option(help="Recognisers.", show_default="whisper-tiny, -base, wav2vec2")] = None,
    voice: Annotated[str | None, typer.Option(help="Voices.", show_default="john,ljspeech,cori")] = None,
    feedback: Annotated[bool, typer.Option("--feedback", help="Also the 1.5 GB that `feedback` needs.")] = False,
) -> None:
    """Download the models now, so that later commands need no network.

    Example: l2sim fetch --feedback
    """
    from l2sim.api.fetch import RECOGNISERS, TESTSET_VOICES, fetch

    names = fetch(asr=asr or RECOGNISERS, voice=voice or TESTSET_VOICES, feedback=feedback, progress=True)
    note(f"Ready offline: {', '.join(names)}")


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return f"{error.strerror}. Make room and repeat the command; finished work is kept."
    return f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and error.filename else str(error)


def main() -> None:
    # The libraries make millions of objects that last, and full collections would search them again and again.
    gc.set_threshold(700, 10, 1000)
    # IPA must survive a pipe whose default encoding has no such letters.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        app(prog_name="l2sim")
    except (L2simError, OSError) as error:
        note(f"l2sim: {_cause(error)}")
        sys.exit(2)
    finally:
        gc.freeze()
