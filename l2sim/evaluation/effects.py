"""Means, paired differences and effect sizes of teaching strategies."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations

import numpy as np
from scipy.special import ndtri, stdtrit

from l2sim.simulator.trial import TESTS, Outcome

COMPARED = ("immediate", "delayed", "transfer")
# A two-sided test at 5%, with 80% power.
_POWER = float(ndtri(0.975) + ndtri(0.8))
SURVIVES = 0.9


@dataclass(frozen=True)
class Estimate:
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class Tests:
    pretest: Estimate
    immediate: Estimate
    delayed: Estimate
    transfer: Estimate
    transfer_pretest: Estimate


@dataclass(frozen=True)
class Difference(Estimate):
    """`strategy` minus `against`, paired by learner."""

    l1: str
    strategy: str
    against: str
    skill: str
    test: str
    d: float
    """Over the spread between learners, as a study with two groups would report it."""
    learners_needed: int | None
    """In each group of such a study."""
    holds_in: float | None
    """The share of draws of the learner's parameters in which the difference has this sign."""
    hangs_on: str | None
    """The parameter that moves it most."""

    @property
    def is_clear(self) -> bool:
        return self.low > 0 or self.high < 0

    @property
    def survives(self) -> bool:
        return self.is_clear and (self.holds_in or 0) >= SURVIVES


def estimate(values: np.ndarray, lowest: float = 0) -> Estimate:
    """The mean, and its 95% t interval."""
    mean = float(values.mean())
    reach = float(stdtrit(len(values) - 1, 0.975) * values.std(ddof=1)) / math.sqrt(len(values))
    return Estimate(round(mean, 6), round(max(lowest, mean - reach), 6), round(min(1, mean + reach), 6))


def tests_of(scores: np.ndarray) -> dict[str, Estimate]:
    return {name: estimate(column) for name, column in zip(TESTS, scores.T, strict=True)}


def _sensitivity(changes: np.ndarray, sign: float, draws: Mapping[str, np.ndarray]) -> tuple[float, str | None]:
    by_draw = changes.reshape(len(next(iter(draws.values()))), -1).mean(1)
    if not np.ptp(by_draw):
        return float(by_draw[0] * sign > 0), None
    return float((by_draw * sign > 0).mean()), max(draws, key=lambda name: abs(np.corrcoef(draws[name], by_draw)[0, 1]))


def differences_of(
    l1: str, outcomes: Mapping[str, Outcome], varied: Mapping[str, Outcome], draws: Mapping[str, np.ndarray]
) -> Iterator[Difference]:
    """Every pair of strategies, the later one against the earlier."""
    for against, strategy in combinations(outcomes, 2):
        for skill, test in ((skill, test) for skill in ("production", "perception") for test in COMPARED):

            def scores(outcome: Outcome, skill: str = skill, test: str = test) -> np.ndarray:
                return getattr(outcome, skill)[:, TESTS.index(test)]

            own, other = scores(outcomes[strategy]), scores(outcomes[against])
            change, spread = estimate(own - other, -1), math.sqrt((own.var(ddof=1) + other.var(ddof=1)) / 2)
            d = change.mean / spread if spread else 0.0
            changes = scores(varied[strategy]) - scores(varied[against]) if varied else None
            holds_in, hangs_on = (None, None) if changes is None else _sensitivity(changes, change.mean, draws)
            yield Difference(
                **vars(change),
                l1=l1,
                strategy=strategy,
                against=against,
                skill=skill,
                test=test,
                d=round(d, 3),
                # One more than the normal approximation gives, which is close to the t test's answer.
                learners_needed=math.ceil(2 * (_POWER / d) ** 2) + 1 if d and change.low * change.high > 0 else None,
                holds_in=holds_in,
                hangs_on=hangs_on,
            )
