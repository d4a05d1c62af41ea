"""Recognisers that run through their own libraries: transformers' pipeline, and SpeechBrain."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from l2sim.runtime.errors import ModelError
from l2sim.speech.audio import RATE, Audio

# A CTC model hears a recording whole up to here. Past it, attention would need too much time and memory.
WHOLE_SECONDS = 120
CHUNK_SECONDS = 30
WHISPER_SECONDS = 30
SHORTEST_SAMPLES = 1600


class PipelineRecognizer:
    """Any CTC model, and Whisper with beam search."""

    def __init__(self, folder: Path, device: str, beams: int = 1) -> None:
        from transformers import pipeline

        self._pipeline = pipeline("automatic-speech-recognition", str(folder), device=device, dtype=torch.float32)
        self.model, self._beams = self._pipeline.model, beams

    def transcribe(self, audio: Audio) -> str:
        options: dict[str, Any] = {"chunk_length_s": CHUNK_SECONDS} if audio.seconds > WHOLE_SECONDS else {}
        if self.model.config.model_type == "whisper":
            is_multilingual = getattr(self.model.generation_config, "is_multilingual", False)
            english = {"language": "en", "task": "transcribe"} if is_multilingual else {}
            decoding = {"num_beams": self._beams, **english}
            options = {"generate_kwargs": decoding, "return_timestamps": audio.seconds > WHISPER_SECONDS}
        samples = audio.at_rate(self._pipeline.feature_extractor.sampling_rate).samples
        return self._pipeline(np.pad(samples, (0, max(0, SHORTEST_SAMPLES - len(samples)))), **options)["text"].strip()


class SpeechBrainRecognizer:
    def __init__(self, folder: Path, device: str) -> None:
        try:
            from speechbrain.inference import ASR
        except ImportError:
            raise ModelError("SpeechBrain is not installed. Run: pip install 'l2sim[speechbrain]'") from None
        settings = (folder / "hyperparams.yaml").read_text(encoding="utf-8")
        other = ASR.EncoderASR if "decoding_function" in settings else ASR.EncoderDecoderASR
        kind = ASR.WhisperASR if "whisper" in settings.lower() else other
        self._model = kind.from_hparams(source=str(folder), run_opts={"device": device})
        self._is_whisper = kind is ASR.WhisperASR

    def transcribe(self, audio: Audio) -> str:
        # SpeechBrain's Whisper silently drops whatever follows its first window.
        size = (WHISPER_SECONDS if self._is_whisper else WHOLE_SECONDS) * RATE
        pieces = torch.from_numpy(audio.samples).split(size)
        words = [self._model.transcribe_batch(piece[None], torch.ones(1))[0][0] for piece in pieces]
        return " ".join(each if isinstance(each, str) else " ".join(each) for each in words)
