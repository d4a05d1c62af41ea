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
from l2sim.runtime.files import read_text
from l2sim.runtime.hub import folder_digest, model_folder
from l2sim.runtime.plugins import is_plugin, load_plugin, plugin_digest
from l2sim.runtime.torch_models import loading, one_torch_thread
from l2sim.speech.asr.recognizer import Recognizer, Transcript
from l2sim.speech.audio import Audio

SPEECHBRAIN_PREFIX = "speechbrain="
# Raise this when the same model and audio would give another transcript.
DECODING_VERSION = 1
_LOADING, _ONE_AT_A_TIME = threading.Lock(), threading.Lock()


@dataclass(frozen=True)
class Source:
    name: str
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
            transcribe = _load(self)
        try:
            result = transcribe(audio, likely_text)
        except Exception as error:
            raise InputError(f"{self.name} failed: {first_line(error)}") from error
        transcript = Transcript(result) if isinstance(result, str) else result
        if not isinstance(transcript, Transcript) or not isinstance(transcript.text, str):
            raise InputError(f"{self.name} must return text, not {type(result).__name__}.")
        return transcript


def find_source(name: str, beams: int = 1, device: str = "cpu") -> Source:
    if is_plugin(name) and not Path(name).exists():
        return Source(name, "plugin", plugin_digest(name))
    if name.startswith(SPEECHBRAIN_PREFIX):
        return Source(name, "speechbrain", folder_digest(_folder(name)), device=device)
    folder = _folder(name)
    try:
        family = json.loads(read_text(folder / "config.json"))["model_type"]
    except (L2simError, ValueError, KeyError):
        raise ModelError(f"{name}: not a transformers model; it has no readable config.json.") from None
    kind: Literal["whisper", "pipeline"] = "whisper" if family == "whisper" and beams == 1 else "pipeline"
    return Source(name, kind, folder_digest(folder), beams if family == "whisper" else 1, device, family == "wav2vec2")


def _folder(name: str) -> Path:
    if name.startswith(SPEECHBRAIN_PREFIX):
        return model_folder(name.removeprefix(SPEECHBRAIN_PREFIX), everything=True)
    return model_folder(name)


@lru_cache(1)
def _load(source: Source) -> Callable[[Audio, str], object]:
    """Only our own Whisper decoder is ever shown the likely text."""
    if source.kind == "plugin":
        try:
            return _serial(load_plugin(source.name, Recognizer))
        except InputError as error:
            # No recording's fault, so it must stop the run.
            raise ModelError(str(error)) from error
    with loading(source.name, source.device):
        from l2sim.speech.asr.adapters import PipelineRecognizer, SpeechBrainRecognizer

        folder = _folder(source.name)
        if source.kind == "speechbrain":
            return _serial(SpeechBrainRecognizer(folder, source.device))
        if source.kind == "whisper":
            from l2sim.speech.asr.whisper import WhisperRecognizer

            return one_torch_thread(WhisperRecognizer(folder, source.device).transcribe)
        recognizer = PipelineRecognizer(folder, source.device, source.beams)
        return one_torch_thread(lambda audio, _: recognizer.transcribe(audio))


def _serial(recognizer: Recognizer) -> Callable[[Audio, str], object]:
    """Other people's recognisers may keep state between calls."""

    def transcribe(audio: Audio, _: str) -> object:
        with _ONE_AT_A_TIME:
            return recognizer.transcribe(audio)

    return transcribe
