"""Pronunciation assessment: what the teacher makes of an attempt's phone scores, which the channel's `Scorer` gives."""

import numpy as np

from l2sim.agents.messages import Plan, Scores
from l2sim.assessment.gop import PASS_SCORE, TOP_SCORE


class PronunciationAssessment:
    """Notes on the latest attempt at each word, as (learners, words) arrays. `Progress` describes them."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._rows = np.arange(shape[0])
        self.was_wrong = np.zeros(shape, bool)
        self.worst_phone, self.confused_with = np.full((2, *shape), -1)
        self._own_totals, self._own_counts = np.zeros((2, *shape))

    def note_attempt(self, plan: Plan, attempt: Scores, targets: np.ndarray) -> None:
        at = self._rows, plan.item
        has_failure, worst = (attempt.phones < PASS_SCORE).any(1), np.nanargmin(attempt.phones, 1)
        heard = attempt.heard[self._rows, worst]
        for notes, latest in (
            (self.was_wrong, has_failure | (attempt.inserted > 0)),
            (self.worst_phone, np.where(has_failure, worst, -1)),
            (self.confused_with, np.where(has_failure & (heard != targets[self._rows, worst]), heard, -1)),
        ):
            notes[at] = np.where(plan.attempt, latest, notes[at])

    def note_own(self, plan: Plan, own: Scores) -> None:
        self._own_totals[self._rows, plan.item] += np.where(plan.model, own.mean, 0)
        self._own_counts[self._rows, plan.item] += plan.model

    def own_score(self, item: np.ndarray) -> np.ndarray:
        """The mean score of the teacher's own renditions of a word."""
        counts = self._own_counts[self._rows, item]
        return np.where(counts > 0, self._own_totals[self._rows, item] / counts.clip(1), TOP_SCORE)
