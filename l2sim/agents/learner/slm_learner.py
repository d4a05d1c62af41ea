"""The default learner, after the revised Speech Learning Model (Flege and Bohn 2021). It joins the four parts."""

import copy
from dataclasses import replace

import numpy as np

from l2sim.agents.learner.cohort import Traits
from l2sim.agents.learner.forms import ONE_HOT, Forms, into_slots
from l2sim.agents.learner.knowledge import Knowledge
from l2sim.agents.learner.learning_action import aim_from_beliefs
from l2sim.agents.learner.perception import Assimilation
from l2sim.agents.learner.response_generator import response, share_of_aim
from l2sim.agents.messages import Cue, Sounds, Spoken
from l2sim.agents.parameters import Parameters
from l2sim.phonology.phones import CLASSES, NOTHING
from l2sim.runtime.seeds import CohortRandom

TYPICAL_PHONES = 4
_IS_PHONE = (np.arange(CLASSES) != NOTHING).astype(np.float32)


class SlmLearner:
    def __init__(
        self, forms: Forms, assimilation: Assimilation, traits: Traits, parameters: Parameters = Parameters()
    ) -> None:
        self._forms = forms
        self._assimilation = assimilation
        self._parameters = parameters
        self._random = CohortRandom(traits.seeds)
        learners, words, slots = forms.phones.shape
        self._rows = np.arange(learners)
        self._knowledge = Knowledge(forms, assimilation, traits, parameters)
        self._expected_approval = np.full((learners, words), np.nan)
        self._said = np.full((learners, slots), NOTHING)
        self._last_voice = np.zeros(learners, int)
        self._attempts = 0
        self._is_frozen = False

    def frozen(self, test: int) -> "SlmLearner":
        other = copy.copy(self)
        other._is_frozen, other._random = True, self._random.branch(test)
        return other

    def identify(self, sounds: Sounds, time: np.ndarray) -> np.ndarray:
        return self._assimilation.perceive(sounds.word, self._knowledge.categories(sounds.voice, time), self._random)

    def listen(self, cue: Cue, sounds: Sounds) -> np.ndarray:
        beliefs, percept = self._knowledge.beliefs(cue), self.identify(sounds, cue.time)
        slotted = into_slots(percept, beliefs, self._forms.used[self._rows, cue.item])
        heard_speech = (percept != NOTHING).any(1)

        # A percept counts against the remembered phone only as far as the two can be told apart.
        openness = np.reshape(self._parameters.openness, (-1, 1, 1)).astype(np.float32)
        formed = self._knowledge.categories(sounds.voice, cue.time)
        evidence = beliefs + openness / (1 - openness) * ONE_HOT[slotted]
        evidence *= self._assimilation.likelihood(slotted, formed)
        evidence /= evidence.sum(-1, keepdims=True)
        self._knowledge.remember(cue, evidence, self._parameters.word_rate * heard_speech[:, None])

        exposure = self._exposure(sounds)
        self._knowledge.form_categories(exposure, sounds.voice, cue.time)
        self._last_voice = np.where(heard_speech, sounds.voice, self._last_voice)
        self._knowledge.practise(exposure, self._last_voice, cue.time)
        return percept

    def speak(self, cue: Cue) -> Spoken:
        at, parameters = (self._rows, cue.item), self._parameters
        habit = self._forms.phones[at]
        aim = aim_from_beliefs(self._knowledge.beliefs(cue), parameters.decisiveness, self._random)
        skill = np.take_along_axis(self._knowledge.articulation(cue.time), aim, 1)
        share = share_of_aim(habit, aim, skill, parameters.wobble, self._random.uniform(habit.shape[1]))
        self._attempts += 1
        spoken = response(habit, aim, share, self._forms.stress[at], self._attempts).only(cue.is_asked)
        spoken = replace(spoken, shading=1 - skill)
        if not self._is_frozen:
            self._said = spoken.dominant
            self._knowledge.practise(ONE_HOT[spoken.toward].sum(1), self._last_voice, cue.time)
        return spoken

    def take_approval(self, cue: Cue, approval: np.ndarray) -> None:
        at = self._rows, cue.item
        expected = self._expected_approval[at]
        surprise = np.nan_to_num(approval - expected).clip(0)
        if surprise.any():
            self._knowledge.remember(cue, ONE_HOT[self._said], self._parameters.approval_rate * surprise[:, None])
        updated = (np.fmin(expected, approval) + approval) / 2
        self._expected_approval[at] = np.where(np.isnan(approval), expected, updated)

    def _exposure(self, sounds: Sounds) -> np.ndarray:
        """(learners, CLASSES): how much each phone was attended to."""
        clips = [clip.sum(1) * _IS_PHONE for clip in (sounds.word, sounds.aside) if clip is not None]
        lengths = [clip.sum(1, keepdims=True).clip(1) for clip in clips]
        attention = [(TYPICAL_PHONES / length) ** self._parameters.attention for length in lengths]
        exposure = clips[0] * attention[0]
        if len(clips) > 1:
            alike = np.minimum(*clips).sum(1, keepdims=True) / np.maximum(*lengths)
            exposure += clips[1] * attention[1] + self._parameters.comparison * alike * np.abs(clips[0] - clips[1])
        return exposure
