"""Intervals from resampling speakers and sentences together, since errors cluster in both."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from l2sim.evaluation.asr.scored import Scored
from l2sim.runtime.seeds import generator

DRAWS = 2000
DRAWS_AT_ONCE = 50
Interval = tuple[float, float, float]
"""An estimate, and the ends of its 95% interval."""


def _weights(items: Sequence[Scored], rng: np.random.Generator) -> Iterator[np.ndarray]:
    """(draws, items): how often each item's speaker was drawn, times how often its sentence was."""
    speakers = [item.recording.speaker or item.recording.id for item in items]
    factors = [np.unique(names, return_inverse=True)[1] for names in (speakers, [item.reference for item in items])]
    if all(len(set(factor)) == len(items) for factor in factors):
        # The two are the same grouping, which must not be counted twice.
        factors.pop()
    for _ in range(DRAWS // DRAWS_AT_ONCE):
        weights = np.ones((DRAWS_AT_ONCE, len(items)))
        for factor in factors:
            count = factor.max() + 1
            weights *= rng.multinomial(count, np.full(count, 1 / count), DRAWS_AT_ONCE)[:, factor]
        yield weights


def per_word(
    items: Sequence[Scored],
    errors: np.ndarray,
    seed: int,
    redraw: Callable[[np.random.Generator], np.ndarray] | None = None,
) -> Interval:
    """`errors` over the items' words. `redraw` gives (DRAWS_AT_ONCE, items) errors if they are uncertain too."""
    words, rng = np.array([item.words for item in items], float), generator(seed, "bootstrap")
    rates: list[float] = []
    for weights in _weights(items, rng):
        totals, drawn = (weights * words).sum(1), (weights * (redraw(rng) if redraw else errors)).sum(1)
        rates.extend(drawn[totals > 0] / totals[totals > 0])
    estimate = float(errors.sum() / words.sum())
    low, high = np.quantile(rates, [0.025, 0.975]).tolist()
    return estimate, min(low, estimate), max(high, estimate)
