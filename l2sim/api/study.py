"""`run`: commands from a study file."""

import inspect
import typing
from collections.abc import Callable, Iterator
from contextlib import chdir
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

import l2sim
from l2sim.corpus.settings import plain_keys, read_toml
from l2sim.runtime.errors import InputError, located, unknown_name
from l2sim.runtime.files import StrPath

# Each command's Python call. Where there are two, the keys decide.
COMMANDS = {
    "simulate": ["simulate"],
    "say": ["say"],
    "accent": ["accent"],
    "testset": ["testset"],
    "audit": ["audit"],
    "score": ["score_manifest", "score"],
    "distance": ["distances", "distance"],
    "agreement": ["agreement"],
    "levels": ["levels"],
    "compare": ["compare"],
    "feedback": ["feedback"],
    "train-grader": ["train_grader"],
    "profile new": ["new_profile"],
    "profile fit": ["fit_profile"],
    "profile check": ["check_profile"],
    "fetch": ["fetch"],
    "list": ["catalogue"],
}
_NOT_IN_FILES = ("progress", "each", "overwrite")


@dataclass(frozen=True)
class Step:
    command: str
    out: Path | None
    result: Any


def run(
    study: StrPath, *, overwrite: bool = False, each: Callable[[Step], object] | None = None, progress: bool = False
) -> list[Step]:
    """Checks every step, then runs them in order. Paths and plug-ins are found from the study file's folder."""
    folder, steps = Path(study).parent, []
    for where, command, call, arguments in list(_read_steps(study)):
        extras = {"overwrite": overwrite, "progress": progress}
        known, out = inspect.signature(call).parameters, folder / arguments["out"] if "out" in arguments else None
        arguments |= {"out": out.absolute()} if out else {}
        with chdir(folder), located(where):
            result = call(**arguments, **{name: value for name, value in extras.items() if name in known})
            result = list(result) if isinstance(result, Iterator) else result
        steps.append(Step(command, out, result))
        if each:
            each(steps[-1])
    return steps


def _read_steps(study: StrPath) -> Iterator[tuple[str, str, Callable, dict[str, Any]]]:
    content = read_toml(study, "study")
    tables = content.pop("step") if "step" in content else [content]
    if not isinstance(tables, list) or not tables or not all(isinstance(table, dict) for table in tables):
        raise InputError(f"{study}: write each step under [[step]], with two brackets.")
    if content and tables[0] is not content:
        raise InputError(f"{study}: the key {next(iter(content))!r} stands outside any [[step]].")
    for number, table in enumerate(tables, 1):
        with located(where := f"{study}, step {number}"):
            keys = plain_keys(table)
            if "command" not in keys:
                raise InputError(f"the key 'command' is missing; it has {', '.join(keys) or 'none'}.")
            command = " ".join(str(keys.pop("command")).lower().split())
            if command not in COMMANDS:
                raise unknown_name("command", command, COMMANDS)
            calls = [getattr(l2sim, name) for name in COMMANDS[command]]
            call = max(calls, key=lambda call: len(keys.keys() & inspect.signature(call).parameters))
            keys = _checked_keys(call, keys)
        yield where, command, call, keys


def _checked_keys(call: Callable, keys: dict[str, Any]) -> dict[str, Any]:
    parameters = {name: each for name, each in inspect.signature(call).parameters.items() if name not in _NOT_IN_FILES}
    if unknown := [key for key in keys if key not in parameters]:
        raise unknown_name("key", unknown[0], parameters)
    if missing := [name for name, each in parameters.items() if each.default is each.empty and name not in keys]:
        raise InputError(f"the key {missing[0]!r} is missing.")
    # Stand-ins for the two names that the calls import only for type checking.
    types = typing.get_type_hints(call, localns=dict.fromkeys(("Profile", "Accuracy"), Path))
    checked = {}
    for key, value in keys.items():
        kind = TypeAdapter(types[key], config=ConfigDict(arbitrary_types_allowed=True))
        try:
            # A number in quotes is still that number.
            read = kind.validate_python(value, strict=not isinstance(value, str))
            checked[key] = read if isinstance(read, int | float) and isinstance(value, str) else value
        except ValidationError as error:
            raise InputError(f"the key {key!r} cannot be {value!r}. {error.errors()[0]['msg']}.") from None
    return checked
