"""The recording conditions of a test set."""

import numpy as np

from l2sim.speech.audio import RATE, Audio

TELEPHONE_BAND = (300, 3400)
MU = 255
NOISE_SNR_DB = 15


def _filtered(samples: np.ndarray, gain: np.ndarray) -> np.ndarray:
    return np.fft.irfft(np.fft.rfft(samples) * gain, len(samples)).astype(np.float32)


def _telephone(audio: Audio) -> Audio:
    """The telephone band, at 8 kHz, through 8-bit μ-law."""
    hertz = np.fft.rfftfreq(len(audio.samples), 1 / RATE).clip(1)
    low, high = TELEPHONE_BAND
    gain = ((1 + (low / hertz) ** 8) * (1 + (hertz / high) ** 40)) ** -0.5
    narrow = Audio(_filtered(audio.samples, gain)).at_rate(8000).samples.clip(-1, 1)
    levels = np.round(np.log1p(MU * np.abs(narrow)) / np.log1p(MU) * 127) / 127
    return Audio((np.sign(narrow) * np.expm1(levels * np.log1p(MU)) / MU).astype(np.float32), 8000).at_rate(RATE)


def _noisy(audio: Audio, rng: np.random.Generator) -> Audio:
    """Pink noise, at a fixed ratio to the clip's mean power."""
    hertz = np.fft.rfftfreq(len(audio.samples), 1 / RATE).clip(100)
    noise = _filtered(rng.standard_normal(len(audio.samples)), hertz**-0.5)
    return Audio(audio.samples + noise * (audio.samples.std() / noise.std() * 10 ** (-NOISE_SNR_DB / 20)))


def under_condition(audio: Audio, condition: str, rng: np.random.Generator) -> Audio:
    """Always 16 kHz, so that one loader serves a whole test set."""
    return audio if condition == "clean" else _telephone(audio) if condition == "telephone" else _noisy(audio, rng)
