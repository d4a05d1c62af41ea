"""How far apart two clips are, in spectrum, in phones and in wav2vec2's features."""

import math
from dataclasses import dataclass

import numpy as np

from l2sim.evaluation import cepstra
from l2sim.evaluation.dtw import mean_distance
from l2sim.speech import encoder
from l2sim.speech.audio import Audio
from l2sim.speech.phone_recognizer import Recognition

DECIBELS = 10 * math.sqrt(2) / math.log(10)
# Frames at a clip's ends this far below its loudest are silence, and left out.
SILENCE_DB = 40
# Before a clip is encoded, its ends are cut where they are this far down, with a margin in seconds for weak sounds.
TRIM_DB, MARGIN = 30, 0.15
# An offset is removed in whole 16-bit steps, so that the same speech leaves the very same samples.
PCM_STEPS = 32768


@dataclass(frozen=True)
class Distances:
    mcd: float
    """Mel-cepstral distortion without c0, in dB."""
    ppg: float
    """The Hellinger distance between phone posteriors, from 0 to 1."""
    wav2vec2: float
    """The Euclidean distance between layer-6 features."""


def trimmed(audio: Audio) -> Audio:
    """With no DC offset, and the same quiet margin at each end. The encoder's every frame depends on both."""
    margin, changes = round(MARGIN * audio.rate), np.flatnonzero(np.diff(audio.samples))
    samples = audio.samples.astype(np.float64)
    samples -= round(samples[changes[0] : changes[-1] + 2].mean() * PCM_STEPS) / PCM_STEPS
    # Digital silence stays at one value, which is not always zero.
    samples[: changes[0] + (changes[0] > 0)] = samples[changes[-1] + 1 + (changes[-1] + 2 == len(samples)) :] = 0
    audible = np.flatnonzero(np.abs(samples) >= np.abs(samples).max() / 1000)
    padded = np.pad(samples[audible[0] : audible[-1] + 1], margin + encoder.HOP)
    sums, squares = (np.convolve(values, np.ones(encoder.HOP), "same") for values in (padded, padded**2))
    power = squares - sums**2 / encoder.HOP
    loud = np.flatnonzero(power >= power.max() * 10 ** (-TRIM_DB / 10))
    return Audio(padded[max(0, loud[0] - margin) : loud[-1] + margin].astype(np.float32), audio.rate)


def _sounding(samples: np.ndarray, hop: int) -> slice:
    frames = np.pad(samples, (0, -len(samples) % hop)).reshape(-1, hop)
    power = frames.var(1)
    loud = np.flatnonzero(power >= power.max() * 10 ** (-SILENCE_DB / 10))
    return slice(loud[0], loud[-1] + 1)


def spectral_frames(samples: np.ndarray) -> np.ndarray:
    return cepstra.mel_cepstra(samples[_scaled(_sounding(samples, cepstra.HOP), cepstra.HOP)])


def _scaled(frames: slice, hop: int) -> slice:
    return slice(frames.start * hop, frames.stop * hop)


def mcd(first: np.ndarray, second: np.ndarray) -> float:
    """Between two clips' `spectral_frames`."""
    return DECIBELS * mean_distance(first, second)


@dataclass(frozen=True, eq=False)
class Frames:
    """A clip, ready to be compared with many."""

    spectral: np.ndarray
    phonetic: np.ndarray
    features: np.ndarray

    @classmethod
    def from_recognition(cls, recognition: Recognition) -> "Frames":
        samples = recognition.audio.samples
        span = _sounding(samples, encoder.HOP)
        span = slice(min(span.start, len(recognition.features) - 1), span.stop)
        return cls(spectral_frames(samples), np.sqrt(recognition.posteriorgram[span] / 2), recognition.features[span])

    def distances(self, other: "Frames") -> Distances:
        return Distances(
            round(mcd(self.spectral, other.spectral), 4),
            round(mean_distance(self.phonetic, other.phonetic), 4),
            round(mean_distance(self.features, other.features), 4),
        )
