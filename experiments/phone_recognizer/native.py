"""Encodes real native speech for the phone recogniser, and says who is kept out of training.

python -m experiments.phone_recognizer.native DATA CACHE
"""

import zlib
from pathlib import Path

import numpy as np
import typer

from l2sim.corpus.manifest import read_manifest
from l2sim.corpus.recording import Recording
from l2sim.runtime.workers import ordered_map
from l2sim.speech.audio import Audio, read_audio
from l2sim.speech.encoder import Encoder

DEV_SPEAKERS = {"1221", "8224"}
TEST_SPEAKERS = {"237", "4077", "5683", "7729", "slt"}


def recordings(data: Path, split: str) -> list[Recording]:
    def split_of(speaker: str) -> str:
        return "dev" if speaker in DEV_SPEAKERS else "test" if speaker in TEST_SPEAKERS else "train"

    every = [
        *read_manifest(data / "librispeech/manifest.tsv"),
        *read_manifest(data / "cmu_arctic/manifest.tsv"),
    ]
    chosen = [recording for recording in every if split_of(recording.speaker) == split]
    # The head is limited by how well it hears planted phones, so a third of the real speech can go.
    return [recording for at, recording in enumerate(chosen) if split != "train" or at % 3]


def roughen(audio: Audio, rng: np.random.Generator) -> Audio:
    """Sometimes narrows the band or adds noise, as users' recordings and test conditions do."""
    if rng.random() < 0.15:
        audio = audio.at_rate(8000).at_rate(16000)
    if rng.random() < 0.2:
        level = audio.samples.std() * 10 ** (-rng.uniform(10, 35) / 20)
        audio = Audio(audio.samples + level * coloured_noise(len(audio.samples), rng))
    return audio


def coloured_noise(length: int, rng: np.random.Generator) -> np.ndarray:
    spectrum = np.fft.rfft(rng.standard_normal(length))
    noise = np.fft.irfft(spectrum / np.arange(20, 20 + len(spectrum)) ** rng.uniform(0, 1), length)
    return (noise / noise.std()).astype(np.float32)


def main(data: Path, cache: Path, workers: int = 2) -> None:
    encoder = Encoder()
    (cache / "native").mkdir(parents=True, exist_ok=True)

    def encode(recording: Recording) -> None:
        path = cache / "native" / f"{recording.id}.npy"
        if not path.exists():
            audio = read_audio(recording.audio)
            if recording.speaker not in DEV_SPEAKERS:
                audio = roughen(audio, np.random.default_rng(zlib.crc32(recording.id.encode())))
            np.save(path, encoder.encode(audio.samples).astype(np.float16))

    list(ordered_map(encode, recordings(data, "dev") + recordings(data, "train"), workers))


if __name__ == "__main__":
    typer.run(main)
