"""The places in a sentence where an error can happen, and what surrounds each.

A site is a phone (`t`), the gap after it (`t+`) or the gap before a word's first phone (`+t`).
"""

from dataclasses import dataclass
from functools import lru_cache

from l2sim.phonology.articulation import is_obstruent, is_voiced
from l2sim.phonology.phones import VOWELS
from l2sim.phonology.spelling import graphemes
from l2sim.phonology.words import Utterance, Word


@dataclass(frozen=True)
class Site:
    key: str
    phone: str
    at: int
    """The phone's position in its word."""
    place: str
    """`initial`, `onset`, `coda` or `final` for a consonant; `stressed` or `unstressed` for a vowel."""
    previous: str
    following: str
    """The neighbours within the word; empty at its edges."""
    contexts: tuple[str, ...]

    @property
    def is_gap(self) -> bool:
        return self.key != self.phone

    @property
    def in_coda(self) -> bool:
        return self.place in ("coda", "final")


def _kind(phone: str) -> str:
    if not phone or phone in VOWELS:
        return "vowel" if phone else "edge"
    return "sonorant" if not is_obstruent(phone) else "voiced" if is_voiced(phone) else "voiceless"


def _places(word: Word) -> list[str]:
    places = []
    for syllable in word.syllables:
        nucleus = next((at for at in syllable if word.phones[at] in VOWELS), syllable.stop)
        for at in syllable:
            if at == nucleus:
                places.append("stressed" if word.stress[at] else "unstressed")
            elif at < nucleus:
                places.append("onset" if at else "initial")
            else:
                places.append("coda" if at + 1 < len(word.phones) else "final")
    return places


@lru_cache(maxsize=5000)
def word_sites(word: Word, next_kind: str) -> tuple[Site, ...]:
    """A word's sites in spoken order. `next_kind` is the kind of sound that the next word starts with."""
    padded = ("", *word.phones, "")
    length = "short" if len(word.syllables) == 1 else "long"
    sites = []
    for at, (place, letters) in enumerate(zip(_places(word), graphemes(word.text, word.phones), strict=True)):
        previous, phone, following = padded[at : at + 3]
        after = _kind(following) if following else f"word-{next_kind}"
        neighbours = f"after {_kind(previous)}", f"before {after}", f"next {following or 'edge'}"
        features = f"{place} {length}", f"spelt {letters}", *neighbours
        for key in (f"+{phone}",) * (at == 0) + (phone, f"{phone}+"):
            contexts = tuple(f"{key} {feature}" for feature in features)
            if key == f"{phone}+":
                # Insertions are rare, so all gaps first share what is known about their surroundings.
                contexts = (f"gap {_kind(phone)} {after}", *contexts[1:])
            sites.append(Site(key, phone, at, place, previous, following, contexts))
    return tuple(sites)


def sites_of(utterance: Utterance) -> list[tuple[Site, ...]]:
    starts = [word.phones[0] for word in utterance.words[1:]] + [""]
    next_kinds = (_kind("" if word.pause else start) for word, start in zip(utterance.words, starts, strict=True))
    return list(map(word_sites, utterance.words, next_kinds))
