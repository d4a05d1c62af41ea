"""Makes a command from its settings, and prints its results."""

import inspect
import sys
from collections.abc import Callable, Collection
from dataclasses import MISSING, Field, asdict
from pathlib import Path
from typing import Annotated, Any, get_args

import typer

from l2sim.runtime.files import json_line
from l2sim.runtime.progress import note
from l2sim.runtime.settings import Option, Settings

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")]
GATE_FAILED = 3
app = typer.Typer(
    help="Simulate how people learn to pronounce English.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def command(
    *kinds: type[Settings], group: typer.Typer = app, without: Collection[str] = (), required: Collection[str] = ()
) -> Callable[[Callable], Callable]:
    """The function gets the settings' options as keywords, beside its own parameters."""

    def decorate(function: Callable) -> Callable:
        own = {name: each for name, each in inspect.signature(function).parameters.items() if name != "options"}
        stated = {name: each for kind in kinds for name, each in kind.options().items() if each[1].help}
        added = [_parameter(*stated[name], name in required) for name in stated if name not in (*own, *without)]
        every = sorted([*own.values(), *added], key=lambda each: each.name in ("overwrite", "json"))
        vars(function)["__signature__"] = inspect.Signature([each.replace(kind=each.KEYWORD_ONLY) for each in every])
        function.__annotations__ = {each.name: each.annotation for each in every}
        return group.command(function.__name__.strip("_").replace("_", "-"))(function)

    return decorate


def _parameter(field: Field, option: Option, is_required: bool) -> inspect.Parameter:
    declared = get_args(field.type)[0]
    kind = next((kind for kind in (bool, int, float) if kind in (declared, *get_args(declared))), str)
    default = inspect.Parameter.empty if is_required or field.default is MISSING else field.default
    if option.argument:
        shown = typer.Argument(metavar=option.argument, help=option.help)
    else:
        flags = ["--out", "-o"] if field.name == "out" else [f"--{field.name}"] * (default is False)
        shown = typer.Option(*flags, help=option.help, show_default=option.shown_default or True)
    default = ",".join(default) if isinstance(default, tuple) else default
    annotation = Annotated[kind, shown]  # type: ignore[valid-type]
    return inspect.Parameter(field.name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation)


def print_json(value: object) -> None:
    sys.stdout.write(json_line(value))


def show(json: bool, in_words: Callable[[Any], str], *results: Any) -> None:
    """A failed item is a message, unless JSON was asked for."""
    for result in results:
        if json:
            print_json(asdict(result))
        elif has_failed(result):
            note(result.error)
        else:
            print(in_words(result))


def has_failed(*results: object) -> bool:
    return any(hasattr(result, "error") for result in results)


def note_report(out: str | None, summary: str = "") -> None:
    note(f"{summary} Open {Path(out or '', 'report.html')}".strip(), bool(out))
