"""speechocean762's recordings with their experts' scores, and their cached encoder passes.

python -m experiments.scorer.corpus DATA CACHE train
"""

import json
import zlib
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import typer

from l2sim.assessment.segments import Segments, segments_of
from l2sim.corpus.manifest import read_manifest
from l2sim.corpus.recording import Recording
from l2sim.runtime.workers import ordered_map
from l2sim.speech.audio import Audio, read_audio
from l2sim.speech.encoder import Encoder
from l2sim.speech.phone_recognizer import PhoneRecognizer

FOLDS = 5
SENTENCE_LABELS = ("accuracy", "fluency", "prosodic", "total")
# Cached passes have no audio, and `segments_of` asks only whether it is silent.
SOME_SOUND = Audio(np.float32([0, 1]))


@cache
def labels(data: Path) -> dict:
    return json.loads((data / "speechocean762/resource/scores.json").read_text())


def recordings(data: Path, split: str) -> list[Recording]:
    """With the corpus's own reference phones."""
    return [
        replace(each, phones=" | ".join(" ".join(word["phones"]) for word in labels(data)[each.id]["words"]))
        for each in read_manifest(data / "speechocean762" / split)
    ]


def fold_of(recording: Recording) -> int:
    """Modelling choices are made on fold 0's speakers."""
    return zlib.crc32(recording.speaker.encode()) % FOLDS


def cached_segments(recognizer: PhoneRecognizer, layers: np.ndarray) -> Segments:
    return segments_of(recognizer.from_layers(SOME_SOUND, layers.astype(np.float32)))


def main(data: Path, cache: Path, split: str, workers: int = 2) -> None:
    encoder = Encoder()
    (cache / split).mkdir(parents=True, exist_ok=True)

    def encode(recording: Recording) -> None:
        path = cache / split / f"{recording.id}.npy"
        if not path.exists():
            audio = read_audio(recording.audio)
            # A share of the training speech is narrowed to 8 kHz, so that the rate does not move the scores.
            if split == "train" and zlib.crc32(recording.id.encode()) % 6 == 0:
                audio = audio.at_rate(8000).at_rate(16000)
            np.save(path, encoder.encode(audio.samples).astype(np.float16))

    list(ordered_map(encode, recordings(data, split), workers))


if __name__ == "__main__":
    typer.run(main)
