"""Who reads which line of a test set."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from l2sim.accents.speaker import Speaker
from l2sim.corpus.clips import NATIVE
from l2sim.corpus.texts import Line, occurrences
from l2sim.runtime.errors import InputError
from l2sim.runtime.files import slug
from l2sim.speech.voices.registry import voice_label


@dataclass(frozen=True)
class Reader:
    """An accent draw and a voice. A control has no speaker."""

    voice: str
    speaker: Speaker | None = None
    method: str = "none"
    number: int = 0

    @property
    def l1(self) -> str:
        return self.speaker.profile.name if self.speaker else NATIVE

    @property
    def strength(self) -> float:
        return float(self.speaker.strength) if self.speaker else 0.0

    @property
    def name(self) -> str:
        return f"{self.l1}-{self.number + 1 if self.speaker else voice_label(self.voice)}"

    def clip_id(self, line: int, condition: str) -> str:
        accent = [self.l1, str(self.number + 1), self.method, f"s{self.strength:g}"]
        who = accent if self.speaker else [NATIVE, voice_label(self.voice)]
        return "-".join([f"{line:05}", *map(slug, who), condition])


@dataclass(frozen=True)
class Reading:
    line: Line
    occurrence: int
    """How often the same text came earlier in the list. Each repeat is read afresh."""
    reader: Reader


@dataclass(frozen=True)
class ReadingPlan:
    readers: Sequence[Reader]
    speakers: int
    readings: int
    """How many of each L1's speakers read a line. They take turns, so all read about as much."""

    def __post_init__(self) -> None:
        everyone = [*self.readers, *{Reader(reader.voice) for reader in self.readers}]
        [(name, count)] = Counter(reader.clip_id(1, "clean") for reader in everyone).most_common(1)
        if count > 1:
            raise InputError(f"Two L1s, methods or voices would share the file name {name}; rename one.")

    def of_line(self, line: Line) -> list[Reader]:
        """The controls, then the accented readers."""
        first = (line.number - 1) * self.readings
        accented = [reader for reader in self.readers if (reader.number - first) % self.speakers < self.readings]
        return [*dict.fromkeys(Reader(reader.voice) for reader in accented), *accented]

    def all_readings(self, lines: Sequence[Line]) -> Iterator[Reading]:
        for line, occurrence in occurrences(lines):
            for reader in self.of_line(line):
                yield Reading(line, occurrence, reader)
