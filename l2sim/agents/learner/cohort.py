"""Who the learners are before the lesson, and what every kind of learner can do."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from l2sim.agents.messages import Cue, Sounds, Spoken
from l2sim.runtime.seeds import derive_seed, generator

# Early learners, as in Islam et al. Both spreads are assumptions.
LEVEL_RANGE = (0.05, 0.3)
APTITUDE_SPREAD = 0.3


@dataclass(frozen=True, eq=False)
class Traits:
    seeds: tuple[int, ...]
    aptitude: np.ndarray
    """A factor on every learning rate; 1 is typical."""
    level: np.ndarray
    """From 0, a beginner with only L1 categories, to 1, native."""

    @classmethod
    def draw(
        cls, seed: int, numbers: Iterable[int], aptitude: float | None = None, level: float | None = None
    ) -> "Traits":
        seeds = tuple(derive_seed(seed, "learner", number) for number in numbers)
        aptitudes = [generator(own, "aptitude").lognormal(0, APTITUDE_SPREAD) for own in seeds]
        levels = [generator(own, "level").uniform(*LEVEL_RANGE) for own in seeds]
        return cls(
            seeds,
            np.array(aptitudes if aptitude is None else [aptitude] * len(seeds), np.float32),
            np.array(levels if level is None else [level] * len(seeds), np.float32),
        )

    @property
    def accent_strength(self) -> np.ndarray:
        """Three times the corpus's typical accent for a beginner, whose speakers are far more advanced."""
        return 3 * (1 - self.level)


class Learner(Protocol):
    def listen(self, cue: Cue, sounds: Sounds) -> np.ndarray:
        """Returns the phones that it perceived in the word."""

    def speak(self, cue: Cue) -> Spoken: ...

    def take_approval(self, cue: Cue, approval: np.ndarray) -> None:
        """From 0 to 1 for the attempt just made, or NaN for none."""

    def frozen(self, test: int) -> "Learner":
        """A copy to be tested, which learns nothing from speaking and draws its own random numbers in each test."""
