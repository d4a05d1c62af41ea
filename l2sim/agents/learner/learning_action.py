"""The learning action: which phones the learner aims at, given what it knows."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from l2sim.agents.parameters import Value
from l2sim.runtime.choosing import choose
from l2sim.runtime.seeds import CohortRandom


def aim_from_beliefs(beliefs: np.ndarray, decisiveness: Value, random: CohortRandom) -> np.ndarray:
    """(learners, slots): a draw that favours the strongest belief."""
    return choose(beliefs, random.uniform(beliefs.shape[1]), decisiveness)


def aim_from_percepts(percepts: Sequence[tuple[int, ...]], approval_has_risen: bool) -> tuple[int, ...]:
    """Islam et al.'s rule: the latest percept, or else the most frequent, of which the latest wins a tie."""
    return percepts[-1] if approval_has_risen else Counter(percepts[::-1]).most_common(1)[0][0]
