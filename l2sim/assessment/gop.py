"""Goodness of pronunciation, and the seam through which any scorer is used."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

import numpy as np

from l2sim.phonology.alignment import GAP, match
from l2sim.phonology.phones import INDEX, NOTHING, indices
from l2sim.speech.phone_recognizer import Recognition

TOP_SCORE = 2.0
PASS_SCORE = 1.0
# An added phone counts only when the recogniser is this sure that one is there.
SURE = 0.9
# The recogniser takes all phones as equally likely, but a speaker says the meant one far more often than not.
PRIOR_ODDS = 7


@dataclass(frozen=True)
class Assessment:
    scores: tuple[float, ...]
    """One for each target phone, from 0 to 2. Under 1 is an error."""
    inserted: int = 0
    """How many phones were added."""


@runtime_checkable
class Scorer(Protocol):
    def score(self, recognition: Recognition, phones: Sequence[str]) -> Assessment:
        """How well the clip says these phones."""


def pooled_schwa(posteriors: np.ndarray) -> np.ndarray:
    """ə and ʌ each get the chance of both."""
    pooled = posteriors.copy()
    same = [INDEX["ə"], INDEX["ʌ"]]
    pooled[..., same] = posteriors[..., same].sum(-1, keepdims=True)
    return pooled


class GopScorer:
    """Twice the target phone's posterior in the stretch of audio that belongs to it.

    The stretches come from free decoding, so one wrong or added phone does not drag its neighbours down.
    """

    def score(self, recognition: Recognition, phones: Sequence[str]) -> Assessment:
        targets, posteriors = indices(phones), pooled_schwa(recognition.posteriors)
        chances = posteriors[:, targets].T
        # Beside the edit count, the log posterior decides which phone a wrong one stood for.
        costs = 1 - chances - 0.01 * np.log(chances + 1e-12)
        partners = match(costs, np.array(1.0), 1 - posteriors[:, NOTHING])
        scores, start = [], 0
        for at, (target, partner) in enumerate(zip(targets, partners, strict=True)):
            if partner != GAP:
                scores.append(chances[at, partner])
                start = recognition.spikes[partner, 1]
                continue
            # A phone that free decoding missed may still be nearly there, before the next spike.
            later = recognition.spikes[recognition.spikes[:, 0] >= start, 0]
            stop = later[0] if len(later) else len(recognition.log_ctc)
            scores.append(pooled_schwa(recognition.one_phone(start, stop))[target])
        unused = np.delete(posteriors, partners[partners != GAP], axis=0)
        inserted = int((unused[:, NOTHING] < 1 - SURE).sum())
        right = np.minimum(scores, 1)
        with_prior = TOP_SCORE * PRIOR_ODDS * right / (1 + (PRIOR_ODDS - 1) * right)
        return Assessment(tuple(with_prior.clip(max=TOP_SCORE).tolist()), inserted)
