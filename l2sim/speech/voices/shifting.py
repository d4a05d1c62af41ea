"""Makes another talker of a voice, with another vocal tract, pitch and pace."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from l2sim.speech.audio import RATE, Audio
from l2sim.speech.script import Script, Speech, SpokenWord, TimedPhone
from l2sim.speech.voices.synthesis import PEAK, PhraseVoice
from l2sim.speech.voices.talkers import Shift

WINDOW, HOP = 512, 128
# Cepstral coefficients below the shortest pitch period hold the formants and not the harmonics.
ENVELOPE_ORDER = 32
LARGEST_LOG_GAIN = 2.5


def with_formants_scaled(samples: np.ndarray, factor: float) -> np.ndarray:
    """Filters each frame from its own spectral envelope to a stretched copy of it, which leaves the pitch alone."""
    window = np.hanning(WINDOW + 1)[:-1]
    frames = sliding_window_view(np.pad(samples, (WINDOW, WINDOW + HOP)), WINDOW)[::HOP]
    spectra = np.fft.rfft(frames * window)
    cepstra = np.fft.irfft(np.log(np.abs(spectra) + 1e-4))[:, 1:ENVELOPE_ORDER]
    orders, angles = np.arange(1, ENVELOPE_ORDER)[:, None], np.linspace(0, np.pi, spectra.shape[1])
    change = 2 * cepstra @ (np.cos(orders * np.minimum(angles / factor, np.pi)) - np.cos(orders * angles))
    filtered = np.fft.irfft(spectra * np.exp(change.clip(-LARGEST_LOG_GAIN, LARGEST_LOG_GAIN))) * window
    places = np.arange(len(frames))[:, None] * HOP + np.arange(WINDOW)
    added = np.bincount(places.ravel(), filtered.ravel())[WINDOW : WINDOW + len(samples)]
    return (added * PEAK / max(np.abs(added).max(), 0.05)).astype(np.float32)


@dataclass(frozen=True)
class ShiftedVoice:
    voice: PhraseVoice
    shift: Shift

    @property
    def digest(self) -> str:
        return self.voice.digest

    def speak(self, script: Script, seed: int, workers: int = 1) -> Speech:
        """It speaks slowly and is played fast, which raises the pitch and the formants alike."""
        formants, pitch, pace = self.shift
        words = (
            SpokenWord(tuple(replace(sound, stretch=sound.stretch * pitch / pace) for sound in word.sounds), word.pause)
            for word in script.words
        )
        speech = self.voice.speak(Script(tuple(words)), seed, workers)
        phones = (TimedPhone(each.phone, each.start / pitch, each.end / pitch) for each in speech.phones)
        samples = Audio(speech.audio.samples, round(RATE * pitch)).at_rate(RATE).samples
        return Speech(
            Audio(samples if formants == pitch else with_formants_scaled(samples, formants / pitch)), tuple(phones)
        )
