"""Guesses which clips a teacher will soon need, so that idle cores can make them. No result depends on the guess."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from l2sim.phonology.phones import NOTHING
from l2sim.simulator.acoustic import Take, takes_of
from l2sim.simulator.lesson import Lesson, Step
from l2sim.simulator.matching import right_phones

LIKELIEST_MANNERS = 4


class Foresight:
    """A strategy tends to say each word in the manners that it used before, drawing out a phone that is wrong."""

    def __init__(self, lesson: Lesson) -> None:
        self._lesson = lesson
        self._manners: Counter[tuple[int, bool, int]] = Counter()

    def note(self, step: Step) -> None:
        plan = step.plan
        if plan.model[0]:
            self._manners[int(plan.rendition[0]), bool(plan.focus[0] >= 0), int(plan.voice[0])] += 1

    def takes(self, item: int) -> Iterator[Take]:
        teacher = self._lesson.teacher
        [attempt], target = self._lesson.production_test([item]), teacher.targets[item : item + 1]
        wrong = np.flatnonzero(~right_phones(attempt.dominant, target)[0] & (target != NOTHING)).tolist()
        for (rendition, has_focus, voice), _ in self._manners.most_common(LIKELIEST_MANNERS):
            for focus in wrong if has_focus else [-1]:
                yield from takes_of("teacher", teacher.say(*np.array([[item], [rendition], [focus], [voice]])))
