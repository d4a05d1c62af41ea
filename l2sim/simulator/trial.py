"""One cohort under one strategy on a budget of turns, with its tests."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from l2sim.accents.profile import Profile
from l2sim.agents.learner.cohort import Traits
from l2sim.agents.learner.forms import Forms
from l2sim.agents.learner.perception import Assimilation
from l2sim.agents.learner.slm_learner import SlmLearner
from l2sim.agents.messages import Sounds
from l2sim.agents.parameters import DAY, Parameters
from l2sim.agents.progress import TEACHER_VOICES
from l2sim.agents.teacher.feedback_generator import FeedbackGenerator
from l2sim.agents.teacher.learner_tracing import KnowledgeTracer
from l2sim.agents.teacher.teacher import Teacher
from l2sim.agents.teacher.teaching_action import NamedStrategy
from l2sim.phonology.phones import CLASSES, NOTHING
from l2sim.phonology.words import Utterance
from l2sim.simulator.lesson import Channel, Lesson, accented_forms, as_item
from l2sim.simulator.matching import PHONEME, right_phones

TESTS = ("pretest", "immediate", "delayed", "transfer", "transfer_pretest")
CURVE_STEPS = 4
NEW_VOICE = TEACHER_VOICES


@dataclass(frozen=True, eq=False)
class Cohort:
    profile: Profile
    taught: Sequence[Utterance]
    untaught: Sequence[Utterance]
    traits: Traits
    parameters: Parameters
    forms: Forms

    @classmethod
    def from_traits(
        cls,
        profile: Profile,
        taught: Sequence[Utterance],
        untaught: Sequence[Utterance],
        traits: Traits,
        parameters: Parameters = Parameters(),
    ) -> "Cohort":
        return cls(profile, taught, untaught, traits, parameters, accented_forms([*taught, *untaught], profile, traits))


@dataclass(frozen=True, eq=False)
class Outcome:
    production: np.ndarray
    """(learners, TESTS): right phones over target phones plus added ones."""
    perception: np.ndarray
    curve: np.ndarray
    """(learners, CURVE_STEPS + 1): production at equal steps through the budget."""
    by_phone: np.ndarray
    """(2, CLASSES): the right phones in the cohort's pretest and immediate test."""

    def to_json(self) -> dict[str, list]:
        return {name: array.tolist() for name, array in vars(self).items()}

    @classmethod
    def from_json(cls, arrays: dict[str, list]) -> "Outcome":
        return cls(**{name: np.array(values) for name, values in arrays.items()})

    @classmethod
    def joined(cls, parts: Sequence["Outcome"]) -> "Outcome":
        by_learner = ("production", "perception", "curve")
        rows = (np.concatenate([getattr(part, name) for part in parts]) for name in by_learner)
        return cls(next(rows), next(rows), next(rows), np.sum([part.by_phone for part in parts], 0))


class Trial:
    def __init__(self, cohort: Cohort, channel: Channel) -> None:
        size, self._taught = len(cohort.traits.seeds), range(len(cohort.taught))
        words = [as_item(utterance) for utterance in (*cohort.taught, *cohort.untaught)]
        self._untaught = range(len(cohort.taught), len(words))
        self._examiner = FeedbackGenerator(words)
        assimilation = Assimilation.from_profile(cohort.profile)
        self._learner = SlmLearner(cohort.forms, assimilation, cohort.traits, cohort.parameters)
        teacher = Teacher(words[: len(self._taught)], size, KnowledgeTracer(size), None)
        self.lesson = Lesson(teacher, self._learner, channel)

    def _accuracy(self, items: range, answers: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
        right, chances, by_phone = 0, 0, np.zeros(CLASSES)
        for item, said in zip(items, answers, strict=True):
            target = self._examiner.targets[item]
            target = target[target != NOTHING]
            is_right, added = right_phones(said, np.tile(target, (len(said), 1)))
            right, chances = right + is_right.sum(1), chances + len(target) + added
            np.add.at(by_phone, PHONEME[target], is_right.sum(0))
        return np.divide(right, chances), by_phone

    def production(self, test: int, wait: float = 0, untaught: bool = False) -> tuple[np.ndarray, np.ndarray]:
        """Judged on the phones that the learners sent to the synthesiser, so that no scorer's errors enter it."""
        items = self._untaught if untaught else self._taught
        return self._accuracy(items, [each.dominant for each in self.lesson.production_test(items, wait, test)])

    def perception(self, test: int, wait: float = 0, untaught: bool = False) -> np.ndarray:
        """Each word is heard once, with no cue, in a voice that the learners have not heard."""
        items, size = self._untaught if untaught else self._taught, len(self.lesson.time)
        learner, answers = self._learner.frozen(test), []
        for item in items:
            clip = self._examiner.say(*(np.full(size, value) for value in (item, 0, -1, NEW_VOICE)))
            sounds = Sounds(self.lesson.channel.teacher_says(clip), clip.voice)
            answers.append(learner.identify(sounds, self.lesson.time + wait))
        return self._accuracy(items, answers)[0]

    def run(self, strategy: NamedStrategy, budget: int, delay_days: float) -> Outcome:
        def tested(name: str, wait: float = 0) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
            settings = TESTS.index(name), wait, name.startswith("transfer")
            return *self.production(*settings), self.perception(*settings)

        tests, strategy = {name: tested(name) for name in ("pretest", "transfer_pretest")}, strategy.fresh()
        curve = [tests["pretest"][0]]
        for part in range(1, CURVE_STEPS + 1):
            for _ in range(budget * (part - 1) // CURVE_STEPS, budget * part // CURVE_STEPS):
                self.lesson.follow(strategy)
            if part < CURVE_STEPS:
                curve.append(self.production(len(TESTS) + part)[0])
        tests |= {name: tested(name) for name in ("immediate", "transfer")}
        tests["delayed"] = tested("delayed", delay_days * DAY)
        return Outcome(
            np.column_stack([tests[name][0] for name in TESTS]),
            np.column_stack([tests[name][2] for name in TESTS]),
            np.column_stack([*curve, tests["immediate"][0]]),
            np.array([tests[name][1] for name in ("pretest", "immediate")]),
        )
