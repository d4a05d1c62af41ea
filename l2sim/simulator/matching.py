"""Lines a cohort's phones up with their targets. Only the simulator, which sees both sides, does this."""

from functools import cache

import numpy as np

from l2sim.phonology.alignment import GAP, OFTEN, match
from l2sim.phonology.articulation import distances
from l2sim.phonology.phones import INDEX, NOTHING, PHONES, phoneme

PHONEME = np.array([*(INDEX[phoneme(phone)] for phone in PHONES), NOTHING])


@cache
def phone_gaps() -> np.ndarray:
    return np.pad(distances(), (0, 1), constant_values=np.inf)


def pick(rows: np.ndarray, partners: np.ndarray, missing: float = NOTHING) -> np.ndarray:
    """(learners, target phones): the entry of each target phone's partner."""
    return np.where(partners == GAP, missing, np.take_along_axis(rows, partners, 1))


def against_targets(said: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each target phone's slot in `said` or `GAP`, by fewest edits; and how many phones are left over."""
    is_phone = said != NOTHING
    table = (PHONEME[:, None] != PHONEME) + 0.01 * phone_gaps()
    partners = match(table[targets[:, :, None], said[:, None, :]], 1.01 * (targets != NOTHING), 1.01 * is_phone, OFTEN)
    return partners, is_phone.sum(1) - (partners != GAP).sum(1)


def right_phones(said: np.ndarray, targets: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each target phone is there, and how many were added."""
    partners, added = against_targets(said, targets)
    return (PHONEME[pick(said, partners)] == PHONEME[targets]) & (targets != NOTHING), added
