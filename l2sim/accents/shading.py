"""Accent below the phone: how far each sound leans toward others, and how long it lasts.

A shade is stated in shares of English phones, so any voice can render it, and it holds nothing of anyone's own voice.
"""

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np

from l2sim.accents.contexts import Site
from l2sim.accents.languages import DATA, shading_path
from l2sim.accents.pooled_counts import as_rates
from l2sim.accents.profile import Profile, Shade
from l2sim.accents.rules import OUTCOME_INDEX
from l2sim.phonology.phones import CLASSES, INDEX, NOTHING

POOLED_SHADING_FILE = shading_path("pooled")
NATIVE_LENGTHS_FILE = DATA / "native_lengths.json"
# A context with fewer tokens is not stored, so a profile holds averages and never one person's token.
FEWEST_TOKENS = 4
# How many of a context's own tokens it takes to outweigh the wider context.
PRIOR_TOKENS = 6
SMALLEST_SHARE = 0.02
# These two were chosen so that accents fail recognisers as often as their speakers do.
TYPICAL_UNCLARITY = 0.25
SEVERITY_POWER = 1.5
Shading = Mapping[str, Shade]


@dataclass(frozen=True, eq=False)
class HeardToken:
    site: Site
    shares: np.ndarray
    """(CLASSES): what the recogniser heard in its place; `NOTHING` is no sound."""
    frames: int
    """0 if it had no sound of its own."""


def contexts_of(site: Site) -> list[str]:
    """From the widest to the narrowest, such as `t`, `t final` and `t final s_#`."""
    placed = f"{site.phone} {site.place}"
    return [site.phone, placed, f"{placed} {site.previous or '#'}_{site.following or '#'}"]


def mean_log_lengths(tokens: Iterable[HeardToken]) -> dict[str, float]:
    logs = defaultdict(list)
    for token in tokens:
        for context in contexts_of(token.site)[:2] if token.frames else ():
            logs[context].append(math.log(token.frames))
    return {
        context: round(float(np.mean(own)), 2) for context, own in sorted(logs.items()) if len(own) >= FEWEST_TOKENS
    }


@cache
def _native_lengths() -> dict[str, float]:
    return json.loads(NATIVE_LENGTHS_FILE.read_text(encoding="utf-8"))


def log_stretch(token: HeardToken) -> float | None:
    """Against native speakers' length for the same sound."""
    known = [_native_lengths()[context] for context in contexts_of(token.site) if context in _native_lengths()]
    return math.log(token.frames) - known[-1] if token.frames and known else None


def slowness_of(tokens: Iterable[HeardToken]) -> float:
    return math.exp(np.mean([own for own in map(log_stretch, tokens) if own is not None]))


def unclarity(tokens: Iterable[HeardToken]) -> float:
    """The share of the speech that the recogniser heard as other phones than the text's."""
    return 1 - float(np.mean([token.shares[INDEX[token.site.phone]] for token in tokens]))


def severity_at(unclear: float) -> float:
    """Speakers who err more often also err further."""
    return round(min(3, (max(0, unclear) / TYPICAL_UNCLARITY) ** SEVERITY_POWER), 2)


def shading_of(tokens: list[HeardToken], floor: "ShadingModel | None" = None) -> dict[str, Shade]:
    """`floor` is what native speakers get on the same channel, which is no part of an accent."""
    groups, log_slowness = defaultdict(list), math.log(slowness_of(tokens))
    for token in tokens:
        for context in contexts_of(token.site):
            groups[context].append(token)
    shading = {}
    for context, own in sorted(groups.items()):
        if len(own) >= FEWEST_TOKENS:
            shares = np.mean([token.shares - (floor.mean(token.site)[0] if floor else 0) for token in own], 0)
            shares[INDEX[own[0].site.phone]] = 0
            logs = [each - log_slowness for each in map(log_stretch, own) if each is not None]
            toward = {name: math.floor(100 * shares[at]) / 100 for name, at in OUTCOME_INDEX.items()}
            shading[context] = Shade(
                tokens=len(own),
                stretch=round(math.exp(np.clip(np.mean(logs or [0]), -1, 1)), 2),
                toward={name: share for name, share in toward.items() if share >= SMALLEST_SHARE},
            )
    return shading


@cache
def pooled_shading() -> dict[str, Shade]:
    stored = json.loads(POOLED_SHADING_FILE.read_text(encoding="utf-8"))["shading"]
    return {context: Shade(**shade) for context, shade in stored.items()}


class ShadingModel:
    def __init__(self, *tables: Shading) -> None:
        """A later table outweighs an earlier one as far as its tokens go."""
        self._tables = tables
        self.mean = lru_cache(20_000)(self._mean)

    @classmethod
    def of(cls, profile: Profile) -> "ShadingModel":
        return cls(profile.shading) if profile.basis == "recordings" else cls(pooled_shading(), profile.shading)

    def _mean(self, site: Site) -> tuple[np.ndarray, float]:
        """The shares of other phones and of `NOTHING`, and the log stretch."""
        mean = np.zeros(CLASSES + 1)
        for table in self._tables:
            for shade in filter(None, map(table.get, contexts_of(site))):
                own = np.append(as_rates(shade.toward, 1), math.log(shade.stretch))
                mean += (own - mean) * shade.tokens / (shade.tokens + PRIOR_TOKENS)
        return mean[:-1], float(mean[-1])

    def draw(self, site: Site, draws: np.ndarray) -> tuple[np.ndarray, float]:
        """One token: the mean of a few that are drawn, since single ones are too harsh and the whole mean too bland."""
        shares, stretch = self.mean(site)
        counts = np.bincount(shares.cumsum().searchsorted(draws), minlength=CLASSES + 1)
        return counts[: NOTHING + 1] / len(draws), stretch
