"""Gives accented phones their first language's rhythm, stress and pace."""

import numpy as np

from l2sim.accents.speaker import Accented, AccentedWord, Speaker
from l2sim.phonology.articulation import is_vowel
from l2sim.speech.script import Script, Sound, SpokenWord, sentence_stress

# How far a typical speaker evens out stressed and unstressed vowels, by timing class (an assumption).
EVENNESS = {"stress": 0.05, "syllable": 0.15, "mora": 0.2}
PACE_SPREAD = 0.05
STRONGEST_PROSODY = 2.0
_OWN_SYLLABLE = {"initial": 0, "penultimate": -2, "final": -1}


def script_of(accented: Accented, speaker: Speaker | None = None, reading: int = 0) -> Script:
    """One sound for each realised phone. With no speaker, or at strength 0, the prosody is native."""
    words = [word.word for word in accented.words]
    strength = min(speaker.strength, STRONGEST_PROSODY) if speaker else 0
    slowness, evenness = 1.0, 0.0
    stresses = [sentence_stress(words, at) for at in range(len(words))]
    if speaker and strength:
        rhythm = speaker.profile.rhythm
        typical = speaker.generator("pace").lognormal(0, PACE_SPREAD) / rhythm.pace
        slowness = typical ** min(strength, (1 + strength) / 2)
        evenness = EVENNESS[rhythm.timing] * strength
        rng = speaker.generator("stress", accented.text, reading)
        for at, (weak, shifted) in enumerate(rng.random((len(words), 2))):
            if weak < 2 * evenness:
                stresses[at] = words[at].stress
            if rhythm.stress != "english" and shifted < rhythm.stress_shift * strength:
                stresses[at] = _shifted(words[at].phones, stresses[at], _OWN_SYLLABLE[rhythm.stress])
    spoken = (_spoken(word, stress, slowness, evenness) for word, stress in zip(accented.words, stresses, strict=True))
    return Script(tuple(spoken))


def _shifted(phones: tuple[str, ...], stress: tuple[int, ...], syllable: int) -> tuple[int, ...]:
    nuclei = np.flatnonzero([is_vowel(phone) for phone in phones])
    return stress if len(nuclei) < 2 else tuple(int(at == nuclei[syllable]) for at in range(len(phones)))


def _spoken(word: AccentedWord, stress: tuple[int, ...], slowness: float, evenness: float) -> SpokenWord:
    levels = iter(stress)
    sounds = []
    for edit in word.edits:
        level = next(levels) if edit.canonical else 0
        if edit.realized:
            is_own_vowel = edit.canonical and is_vowel(edit.realized)
            stretch = (1 - evenness / 2 if level else 1 + evenness) if is_own_vowel else 1
            sounds.append(Sound(edit.realized, level, stretch=slowness * stretch))
    return SpokenWord(tuple(sounds), word.word.pause)
