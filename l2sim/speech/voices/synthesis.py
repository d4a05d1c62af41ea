"""What all voices share: level, edges and the joining of phrases."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from l2sim.phonology.articulation import nearest_english
from l2sim.runtime.errors import InputError, first_line
from l2sim.runtime.plugins import Plugin
from l2sim.runtime.seeds import generator
from l2sim.runtime.workers import ordered_map
from l2sim.speech.audio import RATE, Audio
from l2sim.speech.script import Script, Speech, TimedPhone, Voice

PEAK = 0.7
FADE_SECONDS = 0.01
PAUSE_SECONDS = 0.2


class PhraseVoice(ABC):
    """A voice that speaks a phrase at a time."""

    digest: str

    def sayable(self, phone: str) -> str:
        """A voice would accept symbols that it never learnt, and make noise of them."""
        return nearest_english(phone)

    @abstractmethod
    def speak_phrase(self, script: Script, rng: np.random.Generator) -> Speech: ...

    def speak(self, script: Script, seed: int, workers: int = 1) -> Speech:
        def spoken(number: int) -> Speech:
            return self.speak_phrase(phrases[number], generator(seed, "phrase", number))

        phrases = list(script.mapped(self.sayable).phrases())
        numbers = range(len(phrases))
        is_parallel = workers > 1 and len(phrases) > 1
        return _joined(ordered_map(spoken, numbers, workers) if is_parallel else map(spoken, numbers))


def _joined(phrases: Iterable[Speech]) -> Speech:
    """At 16 kHz. No phrases give a short silence."""
    pause = np.zeros(round(PAUSE_SECONDS * RATE), np.float32)
    fade = np.linspace(0, 1, round(FADE_SECONDS * RATE), dtype=np.float32)
    pieces: list[np.ndarray] = []
    phones: list[TimedPhone] = []
    offset = 0.0
    for speech in phrases:
        samples = speech.audio.at_rate(RATE).samples.copy()
        samples[: len(fade)] *= fade
        samples[-len(fade) :] *= fade[::-1]
        pieces += [samples * (PEAK / max(float(np.abs(samples).max()), 0.05)), pause]
        phones += [TimedPhone(timed.phone, timed.start + offset, timed.end + offset) for timed in speech.phones]
        offset += (len(samples) + len(pause)) / RATE
    return Speech(Audio(np.concatenate(pieces[:-1] or [pause])), tuple(phones))


@dataclass(frozen=True)
class CheckedVoice:
    """A user's voice, held to the promises that labels and timings rest on."""

    name: Plugin
    voice: Voice

    @property
    def digest(self) -> str:
        """The runner takes a plug-in's hash itself."""
        return self.name

    def speak(self, script: Script, seed: int, workers: int = 1) -> Speech:
        try:
            speech = self.voice.speak(script, seed)
        except Exception as error:
            raise InputError(f"The voice {self.name} failed: {first_line(error)}") from error
        if not isinstance(speech, Speech) or len(speech.phones) != len(script.sounds):
            raise InputError(f"The voice {self.name} must return a Speech with one TimedPhone for each sound.")
        return Speech(Audio(speech.audio.samples.astype("float32"), speech.audio.rate).at_rate(RATE), speech.phones)
