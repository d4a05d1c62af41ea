"""Knowledge: the default learner's sound categories, articulation, words and spelling patterns. All of them fade."""

import numpy as np

from l2sim.agents.learner.cohort import Traits
from l2sim.agents.learner.forms import ONE_HOT, Forms
from l2sim.agents.learner.memory import PhoneMemory, Strengths
from l2sim.agents.learner.perception import Assimilation
from l2sim.agents.messages import Cue
from l2sim.agents.parameters import Parameters
from l2sim.phonology.phones import CLASSES

MOST_VOICES = 6


class Knowledge:
    def __init__(self, forms: Forms, assimilation: Assimilation, traits: Traits, parameters: Parameters) -> None:
        learners, words, slots = forms.phones.shape
        self._forms, self._parameters, self._rows = forms, parameters, np.arange(learners)
        self._aptitude, self._distinctness = traits.aptitude[:, None], assimilation.distinctness
        self._start = assimilation.starting_categories(traits.level)
        self._categories = Strengths((learners, CLASSES), parameters)
        self._voice_categories = Strengths((learners, MOST_VOICES, CLASSES), parameters)
        self._articulation = Strengths((learners, CLASSES), parameters)
        self._words = PhoneMemory((learners, words, slots), parameters)
        self._patterns = PhoneMemory((learners, forms.patterns.max() + 1), parameters)

    def categories(self, voice: np.ndarray, time: np.ndarray) -> np.ndarray:
        """(learners, CLASSES): how far each phone has a category of its own, in this voice."""
        return self._start + (1 - self._start) * self._learnt(voice, time)

    def articulation(self, time: np.ndarray) -> np.ndarray:
        """(learners, CLASSES): how well each phone can be made."""
        return self._start + (1 - self._start) * self._articulation.read((self._rows,), time)

    def beliefs(self, cue: Cue) -> np.ndarray:
        """(learners, slots, CLASSES): what each learner now believes the word's phones to be."""
        at = self._rows, cue.item
        beliefs = ONE_HOT[self._forms.phones[at]]
        self._patterns.lay_over(beliefs, (self._rows[:, None], self._forms.patterns[at]), cue.time)
        self._words.lay_over(beliefs, at, cue.time)
        return beliefs

    def form_categories(self, exposure: np.ndarray, voice: np.ndarray, time: np.ndarray) -> None:
        missing = 1 - self._learnt(voice, time)
        gain = missing * self._gain(self._parameters.category_rate * exposure * self._distinctness)
        self._categories.add((self._rows,), time, (1 - self._parameters.talker_share) * gain)
        self._voice_categories.add((self._rows, voice), time, self._parameters.talker_share * gain)

    def practise(self, times: np.ndarray, voice: np.ndarray, time: np.ndarray) -> None:
        """Articulation catches up with the categories."""
        behind = self._learnt(voice, time) - self._articulation.read((self._rows,), time)
        gain = behind.clip(0) * self._gain(self._parameters.articulation_rate * times)
        self._articulation.add((self._rows,), time, gain)

    def remember(self, cue: Cue, evidence: np.ndarray, rate: np.ndarray) -> None:
        """For the word, and for its spelling patterns, which carry it over to other words."""
        at, parameters = (self._rows, cue.item), self._parameters
        self._words.learn(at, cue.time, evidence, self._gain(rate))
        pattern_gain = self._gain(rate * parameters.pattern_rate / parameters.word_rate) * self._forms.used[at]
        self._patterns.learn((self._rows[:, None], self._forms.patterns[at]), cue.time, evidence, pattern_gain)

    def _learnt(self, voice: np.ndarray, time: np.ndarray) -> np.ndarray:
        general = self._categories.read((self._rows,), time)
        return (general + self._voice_categories.read((self._rows, voice), time)).clip(max=1)

    def _gain(self, rate: np.ndarray) -> np.ndarray:
        return -np.expm1(-rate * self._aptitude).astype(np.float32)
