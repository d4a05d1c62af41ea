"""Finds in which words a reader said each number, date or abbreviation."""

from collections.abc import Callable, Sequence

import numpy as np

from l2sim.assessment.reading import DELETION, SoundCosts
from l2sim.assessment.segments import Segments
from l2sim.phonology.phones import indices
from l2sim.phonology.text.lattice import PAUSE, Branches, Wording

# Costs, as negative log chances.
OTHER_WORDING = 1.0
LOOSENESS = 1.0


class _Sweep:
    """Carries, through a wording, the least cost of having used up each number of the recording's sounds."""

    def __init__(self, gains: np.ndarray, phones_of: Callable[[str], Sequence[str]], step: int) -> None:
        self._gains, self._phones_of, self._step = gains[:, ::step], phones_of, step

    def through(self, wording: Wording, costs: np.ndarray) -> np.ndarray:
        for part in wording[:: self._step]:
            if isinstance(part, Branches):
                costs = np.min(self.branches(part, costs), 0)
            elif part != PAUSE:
                for phone in indices(self._phones_of(part))[:: self._step]:
                    paired, costs = costs[:-1] + self._gains[phone], costs + DELETION
                    costs[1:] = np.minimum.accumulate(np.minimum(costs[1:], paired))
        return costs

    def branches(self, choice: Branches, costs: np.ndarray) -> list[np.ndarray]:
        numbered = enumerate(zip(choice.wordings, choice.looseness, strict=True))
        return [
            self.through(own, costs) + OTHER_WORDING * bool(at) + LOOSENESS * loose for at, (own, loose) in numbered
        ]


def words_said(
    segments: Segments, wordings: Sequence[Wording], phones_of: Callable[[str], Sequence[str]]
) -> list[list[str]]:
    """For each wording in turn, the words that fit the recording best."""
    sounds = SoundCosts(segments)
    # With every sound counted as an extra one to begin with, passing over one costs nothing more.
    forward, backward = (_Sweep(sounds.paired - sounds.extra, phones_of, step) for step in (1, -1))

    def chosen(parts: Sequence[Wording], before: np.ndarray, after: np.ndarray) -> list[list[str]]:
        afters, result = [after], []
        for part in parts[:0:-1]:
            afters.append(backward.through(part, afters[-1]))
        for part, after in zip(parts, reversed(afters), strict=False):
            if len(part) == 1 and isinstance(choice := part[0], Branches):
                totals = [(costs + after[::-1]).min() for costs in forward.branches(choice, before)]
                part = choice.wordings[int(np.argmin(totals))]
            words = [each for each in part if isinstance(each, str)]
            if len(words) < len(part):
                words = [word for own in chosen([(each,) for each in part], before, after) for word in own]
            result.append(words)
            before = forward.through(tuple(words), before)
        return result

    return chosen(wordings, np.zeros(len(segments) + 1), np.zeros(len(segments) + 1))
