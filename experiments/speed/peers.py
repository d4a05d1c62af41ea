"""What people would run without l2sim. Each imports its own libraries, so that a cold run pays only for those.

`say` and `distance` need the `peers` extra.
"""

import csv
import wave
from functools import cache
from pathlib import Path

from l2sim.runtime.hub import ModelFile, model_folder
from l2sim.speech.voices.registry import PIPER_VOICES, TEACHER_VOICE


@cache
def piper_voice(name: str = TEACHER_VOICE):
    from piper import PiperVoice

    file = PIPER_VOICES[name].file
    return PiperVoice.load(*(ModelFile("rhasspy/piper-voices", each).fetch() for each in (file, f"{file}.json")))


def _files(manifest: Path) -> list[str]:
    return [row["audio"] for row in csv.DictReader(Path(manifest).read_text().splitlines())]


def _clips(manifest: Path):
    from l2sim.speech.audio import read_audio

    return map(read_audio, _files(manifest))


@cache
def _pipeline(asr: str):
    from transformers import pipeline

    return pipeline("automatic-speech-recognition", str(model_folder(asr)))


@cache
def wav2vec2():
    from transformers import Wav2Vec2Model

    return Wav2Vec2Model.from_pretrained(model_folder("facebook/wav2vec2-base-960h"))


def say(text: str, out: str) -> None:
    """piper-tts"""
    with wave.open(out, "wb") as file:
        piper_voice().synthesize_wav(text, file)


def audit(manifest: Path, asr: str, **_) -> list[str]:
    """a transformers loop"""
    texts = []
    for audio in _clips(manifest):
        settings = {"language": "en", "task": "transcribe", "num_beams": 1}
        whisper = {"generate_kwargs": settings, "return_timestamps": audio.seconds > 30}
        texts.append(_pipeline(asr)(audio.samples, **(whisper if "whisper" in asr else {}))["text"].strip())
    return texts


def score(manifest: Path) -> None:
    """a bare wav2vec2 pass"""
    import torch

    with torch.inference_mode():
        for audio in _clips(manifest):
            wav2vec2()(torch.from_numpy(audio.samples)[None])


def distance(manifest: Path, against: Path) -> list[float]:
    """pymcd, for one distance of the three"""
    from pymcd.mcd import Calculate_MCD

    return [Calculate_MCD("dtw").calculate_mcd(other, own) for own in _files(manifest) for other in _files(against)]
