"""Speakers' levels from Whisper's confidence, after Ballier et al.: the vote of the three nearest graded speakers."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mean

import numpy as np

from l2sim.corpus.clips import Failure
from l2sim.corpus.ratings import as_score
from l2sim.runtime.errors import InputError

NEIGHBOURS = 3
MOST_LEVELS = 6
BANDS = ("low", "middle", "high")


@dataclass(frozen=True)
class SpeakerLevel:
    speaker: str
    mean_probability: float
    level: str
    """Predicted from the other speakers alone."""
    graded: str | None


@dataclass(frozen=True)
class Levels:
    speakers: list[SpeakerLevel]
    confusions: dict[str, dict[str, int]]
    """Graded level, then predicted level."""
    accuracy: float
    chance: float
    """The accuracy of always answering the commonest level."""
    errors: list[Failure]


def graded_levels(grades: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Each speaker's commonest label. Numeric grades with many values become the thirds of their means."""
    try:
        means = {name: mean(as_score(grade) or 0 for grade in own) for name, own in grades.items()}
    except ValueError:
        means = {}
    if len(set(means.values())) <= MOST_LEVELS:
        return {name: Counter(grade.upper() for grade in own).most_common(1)[0][0] for name, own in grades.items()}
    cuts = np.quantile(list(means.values()), [1 / 3, 2 / 3])
    return {name: BANDS[int(np.searchsorted(cuts, value))] for name, value in means.items()}


def classify(probabilities: Mapping[str, float], graded: Mapping[str, str], errors: list[Failure]) -> Levels:
    if len(graded) <= NEIGHBOURS or len(set(graded.values())) < 2:
        raise InputError(f"Levels need over {NEIGHBOURS} speakers with a `grade`, of at least two levels.")
    speakers = []
    confusions = {level: dict.fromkeys(sorted(set(graded.values())), 0) for level in sorted(set(graded.values()))}
    for name, own in probabilities.items():
        others = sorted((abs(probabilities[other] - own), level) for other, level in graded.items() if other != name)
        # In a tie, the nearest speaker's level comes first and wins.
        [(level, _)] = Counter(level for _, level in others[:NEIGHBOURS]).most_common(1)
        speakers.append(SpeakerLevel(name, round(own, 4), level, graded.get(name)))
        if name in graded:
            confusions[graded[name]][level] += 1
    right = sum(row[level] for level, row in confusions.items())
    commonest = max(Counter(graded.values()).values())
    return Levels(speakers, confusions, right / len(graded), commonest / len(graded), errors)
