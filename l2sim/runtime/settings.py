"""How a command states its options, once, for the command line, the Python call, study files and `run.json`."""

import inspect
import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar

from l2sim.runtime.errors import InputError, check_range, unknown_name
from l2sim.runtime.files import user_path
from l2sim.runtime.plugins import Plugin

Check = Callable[[str, Any], Any]
"""From an option's name and a user's value to the value that is used."""
Arguments = ParamSpec("Arguments")
Kind = TypeVar("Kind", bound="Settings")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Option:
    check: Check
    help: str | None = None
    """None for one that only Python can give."""
    argument: str | None = None
    """Its name on the command line, where it is given with no flag."""
    shown_default: str | None = None
    is_recorded: bool = True
    """False where the value makes no other run of it, or a hash of what it names is recorded instead."""


@dataclass(kw_only=True)
class Settings:
    """Each further field is annotated with an `Option`, and is checked when the settings are made."""

    base: Path = Path()
    """Where relative paths and plug-ins are found."""

    @classmethod
    def options(cls) -> dict[str, tuple[Any, Option]]:
        return {each.name: (each, getattr(each.type, "__metadata__")[0]) for each in fields(cls)[1:]}  # noqa: B009

    def __post_init__(self) -> None:
        for name, (field, option) in self.options().items():
            if (value := getattr(self, name)) is not None or field.default is not None:
                setattr(self, name, self.placed(option.check(name.replace("_", "-"), value)))

    def placed(self, value: Any) -> Any:
        if isinstance(value, Path):
            return self.base / user_path(value)
        if isinstance(value, Plugin):
            return Plugin(value, self.base)
        return [*map(self.placed, value)] if isinstance(value, list) else value


def takes(kind: Callable[Arguments, Kind]) -> Callable[[Callable[[Kind], Result]], Callable[Arguments, Result]]:
    """Turns a function of settings into the Python call, whose parameters are the settings' fields."""

    def decorate(function: Callable[[Kind], Result]) -> Callable[Arguments, Result]:
        def call(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
            return function(kind(*arguments, **options))

        for name in ("__module__", "__name__", "__qualname__", "__doc__"):
            setattr(call, name, getattr(function, name))
        shown = [each.replace(annotation=each.empty) for each in inspect.signature(kind).parameters.values()]
        signature = inspect.Signature([each for each in shown if each.name != "base"])
        vars(call).update(__signature__=signature, settings=kind, run=function)
        return call

    return decorate


def _plain(value: Any) -> Any:
    """NumPy's and pandas' values as Python's own."""
    return value.tolist() if hasattr(value, "tolist") else value


def must_be(name: str, kind: str, value: object) -> InputError:
    return InputError(f"{name} must be {kind}, not {' '.join(repr(value).split())[:60]}.")


def string(name: str, value: Any) -> str:
    if not isinstance(value, str):
        raise must_be(name, "text", value)
    return str(value)


def path(name: str, value: Any) -> Path:
    if not isinstance(value, str | os.PathLike):
        raise must_be(name, "a path", value)
    return Path(value)


def switch(name: str, value: Any) -> bool:
    words = dict.fromkeys(("true", "yes", "on", "1"), True) | dict.fromkeys(("false", "no", "off", "0", "none"), False)
    if str(value).lower() not in words:
        raise must_be(name, "true or false", value)
    return words[str(value).lower()]


def number(low: float, high: float, kind: type = float) -> Check:
    def check(name: str, value: Any) -> float:
        try:
            read = kind(given := _plain(value))
            if isinstance(given, bool) or (kind is int and isinstance(given, float) and read != given):
                raise ValueError(given)
        except (TypeError, ValueError, OverflowError):
            raise must_be(name, "a whole number" if kind is int else "a number", value) from None
        check_range(name, read, low, high)
        return read

    return check


def one_of(known: Collection[str]) -> Check:
    def check(name: str, value: Any) -> str:
        if (choice := string(name, value).strip().lower()) not in known:
            raise unknown_name(name, value, known)
        return choice

    return check


def several(check_one: Check, distinct: bool = False) -> Check:
    """Text with commas between, any collection, or one thing."""

    def check(name: str, value: Any) -> list:
        if hasattr(value, "columns"):
            raise InputError(f"{name} cannot be a table. Give one column of it, or save it and give the file.")
        if isinstance(given := _plain(value), str):
            given = [part.strip() for part in given.split(",") if part.strip()]
        elif isinstance(given, set | frozenset):
            given = sorted(given, key=str)
        values = [check_one(name, each) for each in (given if isinstance(given, Collection | Iterator) else [given])]
        if not values:
            raise InputError(f"{name} needs at least one value.")
        return list(dict.fromkeys(values)) if distinct else values

    return check


@dataclass(kw_only=True)
class SlowSettings(Settings):
    """Of a command that can show its progress."""

    progress: Annotated[bool, Option(switch, is_recorded=False)] = False


@dataclass(kw_only=True)
class OutputSettings(SlowSettings):
    overwrite: Annotated[bool, Option(switch, "Replace what l2sim wrote there before.", is_recorded=False)] = False
