"""Finds a recogniser by name, and says what its transcripts depend on without loading it."""

import json
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from importlib import metadata
from pathlib import Path
from typing import Literal

from l2sim.runtime.cache import fingerprint
from l2sim.runtime.errors import InputError, L2simError, ModelError, first_line
from l2sim.runtime.files import path_or_name, read_text
from l2sim.runtime.hub import folder_digest, model_folder
from l2sim.runtime.plugins import Plugin
from l2sim.runtime.torch_models import loading, one_torch_thread
from l2sim.speech.asr.recognizer import Recognizer, Transcript
from l2sim.speech.audio import Audio

SPEECHBRAIN_PREFIX = "speechbrain="
# Raise this when the same model and audio would give another transcript.
DECODING_VERSION = 2
_LOADING, _ONE_AT_A_TIME = threading.Lock(), threading.Lock()


@dataclass(frozen=True)
class RecognizerSource:
    name: str
    place: str
    """Its folder or hub name, or the plug-in."""
    kind: Literal["whisper", "pipeline", "speechbrain", "plugin"]
    digest: str
    """Of the model's files, or a plug-in's source."""
    beams: int = 1
    device: str = "cpu"
    is_wav2vec2: bool = False

    @property
    def identity(self) -> str:
        library = metadata.version("transformers")
        return fingerprint(json.dumps([self.kind, self.digest, self.beams, self.device, library, DECODING_VERSION]))

    def transcribe(self, audio: Audio, likely_text: str = "") -> Transcript:
        with _LOADING:
            transcribe = _load_plugin(self.place) if isinstance(self.place, Plugin) else _load(self)
        try:
            result = transcribe(audio, likely_text)
        except Exception as error:
            raise InputError(f"{self.name} failed: {first_line(error)}") from error
        transcript = Transcript(result) if isinstance(result, str) else result
        if not isinstance(transcript, Transcript) or not isinstance(transcript.text, str):
            raise InputError(f"{self.name} must return text, not {type(result).__name__}.")
        return transcript


def find_source(name: str, beams: int = 1, device: str = "cpu", base: Path = Path()) -> RecognizerSource:
    if isinstance(name, Plugin):
        return RecognizerSource(name, name, "plugin", name.digest)
    place = path_or_name(name.removeprefix(SPEECHBRAIN_PREFIX), base)
    if name.startswith(SPEECHBRAIN_PREFIX):
        digest = folder_digest(model_folder(place, everything=True))
        return RecognizerSource(name, place, "speechbrain", digest, device=device)
    folder = model_folder(place)
    try:
        family = json.loads(read_text(folder / "config.json"))["model_type"]
    except (L2simError, ValueError, KeyError):
        raise ModelError(f"{name}: not a transformers model; it has no readable config.json.") from None
    kind: Literal["whisper", "pipeline"] = "whisper" if family == "whisper" and beams == 1 else "pipeline"
    beams = beams if family == "whisper" else 1
    return RecognizerSource(name, place, kind, folder_digest(folder), beams, device, family == "wav2vec2")


@lru_cache(1)
def _load(source: RecognizerSource) -> Callable[[Audio, str], object]:
    """Only our own Whisper decoder is ever shown the likely text."""
    with loading(source.name, source.device):
        from l2sim.speech.asr.adapters import PipelineRecognizer, SpeechBrainRecognizer

        folder = model_folder(source.place, everything=source.kind == "speechbrain")
        if source.kind == "speechbrain":
            return _serial(SpeechBrainRecognizer(folder, source.device))
        if source.kind == "whisper":
            from l2sim.speech.asr.whisper import WhisperRecognizer

            return one_torch_thread(WhisperRecognizer(folder, source.device).transcribe)
        recognizer = PipelineRecognizer(folder, source.device, source.beams)
        return one_torch_thread(lambda audio, _: recognizer.transcribe(audio))


def _load_plugin(plugin: Plugin) -> Callable[[Audio, str], object]:
    try:
        return _serial(plugin.load(Recognizer, shared=True))
    except InputError as error:
        # No recording's fault, so it must stop the run.
        raise ModelError(str(error)) from error


def _serial(recognizer: Recognizer) -> Callable[[Audio, str], object]:
    """Other people's recognisers may keep state between calls."""

    def transcribe(audio: Audio, _: str) -> object:
        with _ONE_AT_A_TIME:
            return recognizer.transcribe(audio)

    return transcribe
