"""Steps that several calls take with their arguments."""

from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from l2sim.accents.languages import language_name, load_profile
from l2sim.corpus.manifest import Recording, read_manifest
from l2sim.runtime.errors import InputError, unknown_name
from l2sim.runtime.files import StrPath
from l2sim.runtime.progress import note

if TYPE_CHECKING:
    from l2sim.accents.profile import Profile

LISTED_GUESSES = 20

Result = TypeVar("Result")


def one_of(kind: str, name: str, known: Collection[str]) -> str:
    if name.strip().lower() not in known:
        raise unknown_name(kind, name, known)
    return name.strip().lower()


def several(kind: str, value: object) -> list:
    """A comma-separated string, a list, or one thing, as a list."""
    if isinstance(value, str):
        values: list = [part.strip() for part in value.split(",") if part.strip()]
    else:
        values = list(value) if isinstance(value, list | tuple) else [value]
    if not values:
        raise InputError(f"Name at least one {kind}.")
    return values


def as_number(name: str, value: str | float) -> float:
    try:
        return float(value)
    except ValueError:
        raise InputError(f"{name} must be a number, not {value!r}.") from None


def load_profiles(names: object) -> list["Profile"]:
    profiles: dict[str, Profile] = {}
    for profile in map(load_profile, several("L1", names)):
        if profiles.setdefault(profile.name, profile) != profile:
            raise InputError(f"Two different profiles are named {profile.name!r}; rename one.")
    return list(profiles.values())


def read_recordings(manifest: StrPath, needs_text: bool = True) -> list[Recording]:
    return [replace(each, l1=language_name(each.l1)) for each in read_manifest(manifest, needs_text)]


def collected(results: Iterable[Result], each: Callable[[Result], object] | None) -> list[Result]:
    """Shows each result to the caller as it arrives."""
    kept = []
    for result in results:
        kept.append(result)
        if each:
            each(result)
    return kept


def note_guesses(guessed: Mapping[str, str], shown: bool) -> None:
    if guessed:
        listed = [f"{word} /{phones}/" for word, phones in list(guessed.items())[:LISTED_GUESSES]]
        more = f" and {len(guessed) - len(listed)} more" if len(guessed) > len(listed) else ""
        note(f"Guessed the pronunciation of {', '.join(listed)}{more}. Correct any with --lexicon.", shown)
