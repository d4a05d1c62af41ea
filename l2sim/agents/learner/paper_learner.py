"""Islam et al.'s learner. Its perception never changes; it only chooses among what it has perceived."""

import copy
from collections import defaultdict

import numpy as np

from l2sim.agents.learner.cohort import Traits
from l2sim.agents.learner.forms import ONE_HOT, Forms, into_slots
from l2sim.agents.learner.learning_action import aim_from_percepts
from l2sim.agents.learner.perception import Assimilation
from l2sim.agents.learner.response_generator import response
from l2sim.agents.messages import Cue, Sounds, Spoken
from l2sim.phonology.phones import NOTHING
from l2sim.runtime.seeds import CohortRandom


class PaperLearner:
    def __init__(self, forms: Forms, assimilation: Assimilation, traits: Traits) -> None:
        self._forms = forms
        self._assimilation = assimilation
        self._formed = assimilation.starting_categories(traits.level)
        self._random = CohortRandom(traits.seeds)
        self._rows = np.arange(len(traits.seeds))
        self._percepts: dict[tuple[int, int], list[tuple[int, ...]]] = defaultdict(list)
        self._approval = np.zeros(forms.phones.shape[:2])
        self._has_risen = np.zeros(forms.phones.shape[:2], bool)
        self._attempts = 0

    def listen(self, cue: Cue, sounds: Sounds) -> np.ndarray:
        at = self._rows, cue.item
        percept = self._assimilation.perceive(sounds.word, self._formed, self._random)
        slotted = into_slots(percept, ONE_HOT[self._forms.phones[at]], self._forms.used[at])
        for row in np.flatnonzero((percept != NOTHING).any(1)).tolist():
            self._percepts[row, int(cue.item[row])].append(tuple(slotted[row].tolist()))
        return percept

    def speak(self, cue: Cue) -> Spoken:
        at = self._rows, cue.item
        phones = self._forms.phones[at]
        for row, item in enumerate(cue.item.tolist()):
            if percepts := self._percepts.get((row, item)):
                phones[row] = aim_from_percepts(percepts, self._has_risen[row, item])
        self._attempts += 1
        spoken = response(phones, phones, np.zeros(phones.shape), self._forms.stress[at], self._attempts)
        return spoken.only(cue.is_asked)

    def frozen(self, test: int) -> "PaperLearner":
        return copy.copy(self)

    def take_approval(self, cue: Cue, approval: np.ndarray) -> None:
        at = self._rows, cue.item
        self._has_risen[at] = approval > self._approval[at]
        self._approval[at] = np.where(np.isnan(approval), self._approval[at], approval)
