"""The response generator: the sounds that come out when the learner aims at some phones."""

import numpy as np

from l2sim.agents.messages import Spoken
from l2sim.agents.parameters import Value
from l2sim.phonology.phones import PHONES, VOWELS

_KIND = np.array([*(phone in VOWELS for phone in PHONES), -1])


def share_of_aim(habit: np.ndarray, aim: np.ndarray, skill: np.ndarray, wobble: Value, draw: np.ndarray) -> np.ndarray:
    """A new phone comes out between the habit and the aim. A vowel, a consonant and a gap do not blend."""
    blend = np.where(skill < 1, (skill + wobble * (2 * draw - 1)).clip(0, 1), 1)
    return np.where(_KIND[habit] == _KIND[aim], blend, draw < skill) * (aim != habit)


def response(habit: np.ndarray, aim: np.ndarray, share: np.ndarray, stress: np.ndarray, attempt: int) -> Spoken:
    take, voice = np.full(len(habit), attempt), np.zeros(len(habit), int)
    return Spoken(habit, aim, share, stress, np.ones(habit.shape), take, voice)
