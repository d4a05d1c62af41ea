"""The knowledge-based methods: each phone that the L1 lacks becomes the most similar one that it has."""

import unicodedata
from collections.abc import Mapping
from functools import cache
from importlib import metadata
from typing import Any, Protocol, runtime_checkable

import numpy as np

from l2sim.accents.options import Option
from l2sim.accents.profile import Profile
from l2sim.phonology.articulation import base_symbols, distance, is_vowel
from l2sim.phonology.phones import PHONES
from l2sim.phonology.words import Utterance
from l2sim.runtime.cache import remembered
from l2sim.runtime.errors import InputError

Replacements = Mapping[str, Mapping[str | None, float]]
"""For some English phones, the chance of each replacement; None deletes."""


@runtime_checkable
class Similarity(Protocol):
    def similarity(self, english: str, other: str) -> float:
        """Higher for two IPA phones that are more alike."""


class SharedFeatures:
    """`kb1`: the share of PanPhon's binary features on which two phones agree."""

    def similarity(self, english: str, other: str) -> float:
        return float(1 - np.abs(_features(english) - _features(other)).clip(max=1).mean())


class ChartDistance:
    """`kb2`: nearness in place, manner and voicing."""

    def similarity(self, english: str, other: str) -> float:
        return -distance(english, other)


@cache
def _feature_table() -> Any:
    import panphon

    return panphon.FeatureTable()


@cache
def _features(phone: str) -> np.ndarray:
    """Kept in the cache, because PanPhon takes two seconds to load."""
    return np.array(remembered("features", f"{_panphon_version()} {phone}", lambda: _read_features(phone).tolist()))


@cache
def _panphon_version() -> str:
    return metadata.version("panphon")


def _read_features(phone: str) -> np.ndarray:
    """PanPhon drops what it cannot read without a word, so each reading is checked to be whole."""
    for spelling in (phone.replace("ɝ", "ɜ˞"), base_symbols(phone)):
        if not is_vowel(phone) and len(base_symbols(phone)) == 2:
            second = spelling.find(base_symbols(phone)[1], 1)
            spelling = spelling if second < 0 else f"{spelling[:second]}\u0361{spelling[second:]}"
        spelling = unicodedata.normalize("NFD", spelling)
        if "".join(_feature_table().ipa_segs(spelling)).replace("\u0361", "") == spelling.replace("\u0361", ""):
            return np.mean(_feature_table().word_to_vector_list(spelling, numeric=True), axis=0)
    raise InputError(f"PanPhon has no features for {phone!r}; use another method.")


def nearest_replacements(profile: Profile, measure: Similarity) -> Replacements:
    """Phones that tie share the replacement evenly, unless one is the other with a diacritic."""
    single = [
        own for own in profile.inventory if not (is_vowel(own) and len(base_symbols(own)) > 1)
    ] or profile.inventory
    table = {}
    for phone in PHONES:
        if not profile.compatibility[phone]:
            scores = np.array([measure.similarity(phone, own) for own in single], float)
            if not np.isfinite(scores).all():
                raise InputError(f"{type(measure).__name__} gave a similarity for {phone!r} that is not a number.")
            tied = [single[at] for at in np.flatnonzero(scores > scores.max() - 1e-9)]
            best: list[str | None] = [own for own in tied if own == base_symbols(own) or base_symbols(own) not in tied]
            table[phone] = dict.fromkeys(best, 1 / len(best))
    return table


class TableMethod:
    """Replaces phones by a table, whatever their context."""

    def __init__(self, table: Replacements) -> None:
        rows = {phone: table.get(phone, {}) for phone in PHONES}
        self._options = {phone: Option(phone, tuple(row), tuple(row.values())) for phone, row in rows.items()}

    def options(self, utterance: Utterance) -> list[list[Option]]:
        return [[self._options[phone] for phone in word.phones] for word in utterance.words]
