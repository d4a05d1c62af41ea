"""A speaker: one draw from an accent method, with habits that last from line to line."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np

from l2sim.accents.options import Method, SiteErrors
from l2sim.accents.profile import Profile
from l2sim.phonology.words import Utterance, Word
from l2sim.runtime.seeds import generator

# How speakers of one L1 differ in L2-ARCTIC: in all errors (the spread of the log rate), and in each
# kind beyond that (a gamma's shape). `experiments/accents/overlap.py` prints the resulting spread.
LEVEL_SPREAD = 0.25
HABIT_SHAPE = 4.0


@dataclass(frozen=True)
class Edit:
    canonical: str | None
    realized: str | None

    @property
    def op(self) -> Literal["keep", "sub", "del", "ins"]:
        if self.canonical is None or self.realized is None:
            return "ins" if self.canonical is None else "del"
        return "keep" if self.canonical == self.realized else "sub"

    def written(self, write_phone: Callable[[str], str]) -> "Edit":
        return Edit(self.canonical and write_phone(self.canonical), self.realized and write_phone(self.realized))

    def __str__(self) -> str:
        return f"{self.canonical}" if self.op == "keep" else f"[{self.canonical or '∅'}→{self.realized or '∅'}]"


@dataclass(frozen=True)
class AccentedWord:
    word: Word
    edits: tuple[Edit, ...]

    @property
    def phones(self) -> tuple[str, ...]:
        return tuple(edit.realized for edit in self.edits if edit.realized)


@dataclass(frozen=True)
class Accented:
    text: str
    words: tuple[AccentedWord, ...]

    @property
    def edits(self) -> tuple[Edit, ...]:
        return tuple(edit for word in self.words for edit in word.edits)

    @classmethod
    def from_native(cls, utterance: Utterance) -> "Accented":
        words = (AccentedWord(word, tuple(map(Edit, word.phones, word.phones))) for word in utterance.words)
        return cls(utterance.text, tuple(words))


class Speaker:
    """A stronger accent with the same seed keeps the weaker one's errors, and adds more."""

    def __init__(self, profile: Profile, method: Method, strength: float = 1, seed: int = 0, number: int = 0) -> None:
        self.profile = profile
        self.strength = strength
        self._method = method
        self._identity = (seed, "speaker", profile.name, number)
        self.level = math.exp(LEVEL_SPREAD * float(np.clip(self.generator("level").standard_normal(), -2, 2)))
        self._habit = lru_cache(None)(self._draw_habit)
        self._chances = lru_cache(20_000)(self._own_chances)

    def generator(self, *purpose: str | int) -> np.random.Generator:
        return generator(*self._identity, *purpose)

    def accent(self, utterance: Utterance, reading: int = 0) -> Accented:
        rng = self.generator("line", " ".join(utterance.phones), reading)
        options = self._method.options(utterance)
        words = (self._word(word, own, rng) for word, own in zip(utterance.words, options, strict=True))
        return Accented(utterance.text, tuple(words))

    def _word(self, word: Word, options: Sequence[SiteErrors], rng: np.random.Generator) -> AccentedWord:
        edits = []
        for option, (whether, which) in zip(options, rng.random((len(options), 2)).tolist(), strict=True):
            chance, cumulative = self._chances(option)
            if whether < chance:
                edits.append(Edit(option.canonical, option.outcomes[cumulative.searchsorted(which * cumulative[-1])]))
            elif option.canonical:
                edits.append(Edit(option.canonical, option.canonical))
        if not any(edit.realized for edit in edits):
            # An accent changes a word; leaving it out would be a reading error.
            edits = list(map(Edit, word.phones, word.phones))
        return AccentedWord(word, tuple(edits))

    def _own_chances(self, option: SiteErrors) -> tuple[float, np.ndarray]:
        habits = (self._habit(option.canonical, outcome) for outcome in option.outcomes)
        weights = [rate * habit for rate, habit in zip(option.rates, habits, strict=True)]
        typical = min(1.0, sum(option.rates))
        if not typical:
            return 0, np.empty(0)
        # Scaling the exponent, not the chance, keeps a frequent error's chance below one.
        exponent = sum(weights) / typical * self.level * max(1, self.strength)
        return (1 - (1 - typical) ** exponent) * min(1, self.strength), np.cumsum(weights)

    def _draw_habit(self, canonical: str | None, outcome: str | None) -> float:
        return float(self.generator("habit", canonical or "", outcome or "").gamma(HABIT_SHAPE, 1 / HABIT_SHAPE))
