"""A finished test set, and its totals."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from l2sim.corpus.clips import Clip, Failure, read_clips
from l2sim.runtime.files import StrPath, user_path
from l2sim.runtime.run_record import load_summary

COMMONEST = 8


@dataclass
class Group:
    """The totals of one L1, method, strength and condition."""

    l1: str
    method: str
    strength: float
    condition: str
    clips: int = 0
    seconds: float = 0
    phones: int = 0
    edits: int = 0
    checked: int = 0
    verified: int = 0
    commonest: list[tuple[str | None, str | None, int]] = field(default_factory=list)


def group_totals(clips: Iterable[Clip]) -> list[Group]:
    groups: dict[tuple, Group] = {}
    changes: dict[tuple, Counter] = defaultdict(Counter)
    for clip in clips:
        key = clip.l1, clip.method, clip.strength, clip.condition
        group = groups.setdefault(key, Group(*key))
        edits = [phone for phone in clip.phones if phone.op != "keep"]
        group.clips += 1
        group.seconds = round(group.seconds + clip.duration, 4)
        group.phones += sum(phone.canonical is not None for phone in clip.phones)
        group.edits += len(edits)
        group.checked += sum(phone.verified is not None for phone in edits)
        group.verified += sum(phone.verified is True for phone in edits)
        changes[key].update((phone.canonical, phone.realized) for phone in edits)
    for key, group in groups.items():
        group.commonest = [(old, new, count) for (old, new), count in changes[key].most_common(COMMONEST)]
    return list(groups.values())


@dataclass(frozen=True)
class Language:
    basis: str
    sources: list[str]
    checked: str = ""


@dataclass(frozen=True)
class AccentedSet:
    folder: Path
    lines: int
    seed: int
    languages: dict[str, Language]
    voices: dict[str, str]
    """Each voice's licence."""
    groups: list[Group]
    guessed: dict[str, str]
    errors: list[Failure]

    @property
    def hours(self) -> float:
        return sum(group.seconds for group in self.groups) / 3600

    @property
    def clip_count(self) -> int:
        return sum(group.clips for group in self.groups)

    def clips(self) -> Iterator[Clip]:
        return read_clips(self.folder)

    @classmethod
    def load(cls, folder: StrPath) -> "AccentedSet":
        return load_summary(folder, "testset", cls, folder=user_path(folder))
