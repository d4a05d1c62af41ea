"""Lets a stopped lesson go on: the agents replay it in moments, and what was heard is not made again."""

from collections.abc import Callable

import numpy as np

from l2sim.agents.messages import Scores, Spoken
from l2sim.runtime.runner import Run
from l2sim.simulator.lesson import Channel


def _key(event: str, spoken: Spoken, *targets: np.ndarray) -> list:
    return [event, *(array.tolist() for array in (*vars(spoken).values(), *targets))]


class JournalledChannel:
    """For a channel on which the same speech always sounds the same."""

    def __init__(self, channel: Channel, run: Run) -> None:
        self._channel, self._run = channel, run

    def teacher_says(self, spoken: Spoken) -> np.ndarray:
        posteriors = self._run.recall(_key("played", spoken), lambda: self._channel.teacher_says(spoken).tolist())
        return np.array(posteriors, np.float32)

    def teacher_hears_itself(self, spoken: Spoken, targets: np.ndarray) -> Scores:
        return self._scores(self._channel.teacher_hears_itself, spoken, targets)

    def learner_says(self, spoken: Spoken, targets: np.ndarray) -> Scores:
        return self._scores(self._channel.learner_says, spoken, targets)

    def _scores(self, score: Callable[[Spoken, np.ndarray], Scores], spoken: Spoken, targets: np.ndarray) -> Scores:
        def scored() -> list:
            return [array.tolist() for array in vars(score(spoken, targets)).values()]

        return Scores(*map(np.array, self._run.recall(_key(score.__name__, spoken, targets), scored)))
