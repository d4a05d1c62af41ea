"""What the annotated languages together suggest about any other, through its inventory."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

import numpy as np

from l2sim.accents.languages import DATA
from l2sim.accents.profile import DELETED, Counts, Profile
from l2sim.accents.rules import OUTCOME_INDEX
from l2sim.phonology.articulation import nearest_english
from l2sim.phonology.phones import CLASSES, PHONES

POOLED_COUNTS_FILE = DATA / "pooled_counts.json"
Contexts = Mapping[str, Mapping[str, tuple[float, float]]]
# These three were chosen by leaving out each annotated language in turn.
# The weight of a language that differs on whether it has the phone, or the phone that replaces it.
DIFFERS_WEIGHT = 0.4
# The share of a language's errors on a phone that it lacks which carries over to one that has it.
CARRIED_OVER = 0.35
# A mean of this power favours the errors that many languages share over those of one.
AGREEMENT = 0.5
# The error rate of a missing phone about which no annotated language can say anything (an assumption).
MISSING_PHONE_RATE = 0.3


def as_rates(errors: Mapping[str, float], total: float) -> np.ndarray:
    rates = np.zeros(CLASSES)
    rates[[OUTCOME_INDEX[outcome] for outcome in errors]] = list(errors.values())
    return rates / total


@dataclass(frozen=True)
class AnnotatedLanguage:
    has: Mapping[str, bool]
    counts: Counts


@dataclass(frozen=True)
class PooledCounts:
    languages: Mapping[str, AnnotatedLanguage]
    contexts: Contexts

    def rates(self, key: str, profile: Profile) -> np.ndarray:
        """Each error's rate at a site, averaged over the languages that are like this one there."""
        phone = key.strip("+")
        languages = list(self.languages.values())
        has = np.array([[language.has.get(each, True) for each in (*PHONES, DELETED)] for language in languages])
        differs = has != np.array([*profile.compatibility.values(), True])
        at = OUTCOME_INDEX[phone]
        differs_on_phone = differs[:, at : at + 1] & (key == phone)
        weights = DIFFERS_WEIGHT**differs * DIFFERS_WEIGHT**differs_on_phone
        counts = [language.counts for language in languages]
        each = np.array([as_rates(own.errors.get(key, {}), own.sites.get(key, 0) + 5) for own in counts])
        each *= CARRIED_OVER ** (differs_on_phone & profile.compatibility[phone])
        rates = np.average(each**AGREEMENT, 0, weights) ** (1 / AGREEMENT)
        rates *= np.average(each, 0, weights).sum() / max(rates.sum(), 1e-12)
        if key == phone and not profile.compatibility[phone] and differs[:, at].all():
            for own, share in profile.similarity[phone].items():
                rates[OUTCOME_INDEX[own if own == DELETED else nearest_english(own)]] += MISSING_PHONE_RATE * share
            rates[at] = 0
        return rates


@cache
def default_pooled_counts() -> PooledCounts:
    stored = json.loads(POOLED_COUNTS_FILE.read_text(encoding="utf-8"))
    languages = {}
    for name, fields in stored["languages"].items():
        lacks = fields.pop("lacks")
        languages[name] = AnnotatedLanguage({phone: phone not in lacks for phone in PHONES}, Counts(**fields))
    return PooledCounts(languages, stored["contexts"])
