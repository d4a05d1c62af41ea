"""How far raters agree: Krippendorff's alpha, each rater's severity, and the items to adjudicate."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from l2sim.corpus.ratings import Ratings

# Han et al. call a third rater when two are over 2 points apart on a 1–5 scale.
ADJUDICATED_SHARE = 2 / 4


@dataclass(frozen=True)
class PairAgreement:
    raters: tuple[str, str]
    items: int
    alpha: float | None


@dataclass(frozen=True)
class Agreement:
    measure: str
    items: int
    """Those with at least two ratings."""
    alpha: float | None
    """None where every rating is the same, so that chance agreement is perfect too."""
    pairs: list[PairAgreement]
    severity: dict[str, float]
    """How many points below the average rater each one scores the same items."""
    needs_third_rater: list[str]


def alpha(units: Sequence[Collection[float]], level: str = "interval") -> float | None:
    """Each unit is one item's ratings, two or more."""
    values = np.array([value for unit in units for value in unit], float)
    sizes = np.array([len(unit) for unit in units])
    owners = np.repeat(np.arange(len(units)), sizes)
    kinds, ranks, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(kinds) < 2:
        return None
    # Each sum is over ordered pairs of values: within each unit, and among all.
    if level == "nominal":
        cells, same = np.unique(owners * len(kinds) + ranks, return_counts=True)
        within, overall = sizes**2 - np.bincount(cells // len(kinds), same**2), len(values) ** 2 - (counts**2).sum()
    else:
        points = (np.cumsum(counts) - counts / 2)[ranks] if level == "ordinal" else values
        centred = points - (np.bincount(owners, points) / sizes)[owners]
        within, overall = 2 * sizes * np.bincount(owners, centred**2), 2 * len(values) ** 2 * points.var()
    return round(float(1 - (len(values) - 1) * (within / (sizes - 1)).sum() / overall), 4)


def _severity(items: Sequence[dict[str, float]]) -> dict[str, float]:
    """Least squares on item plus rater, so that a rater who drew poor items is not called harsh."""
    raters = {rater: at for at, rater in enumerate(sorted({rater for item in items for rater in item}))}
    system, offsets = np.zeros((len(raters), len(raters))), np.zeros(len(raters))
    for item in items:
        at, scores = [raters[rater] for rater in item], np.array(list(item.values()))
        system[np.ix_(at, at)] += np.eye(len(at)) - 1 / len(at)
        offsets[at] += scores.mean() - scores
    return dict(zip(raters, np.linalg.lstsq(system, offsets, rcond=1e-9)[0].round(4).tolist(), strict=True))


def agreement_of(measure: str, ratings: Ratings, scale: tuple[float, float], level: str) -> Agreement:
    shared = {name: item for name, item in ratings.items() if len(item) > 1}
    by_pair = defaultdict(list)
    for item in shared.values():
        for pair in combinations(sorted(item), 2):
            by_pair[pair].append([item[rater] for rater in pair])
    widest = ADJUDICATED_SHARE * (scale[1] - scale[0]) + 1e-9
    return Agreement(
        measure=measure,
        items=len(shared),
        alpha=alpha([item.values() for item in shared.values()], level),
        pairs=[PairAgreement(pair, len(units), alpha(units, level)) for pair, units in sorted(by_pair.items())],
        severity=_severity(list(shared.values())),
        needs_third_rater=[name for name, item in shared.items() if max(item.values()) - min(item.values()) > widest],
    )
