"""What each of the three graders sees of an answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from transformers import AutoModel, AutoTokenizer

from l2sim.assessment.segments import Segments, segments_of
from l2sim.phonology.phones import NOTHING, VOWELS, indices
from l2sim.runtime.errors import InputError
from l2sim.runtime.hub import model_folder
from l2sim.runtime.torch_models import in_batches, loading
from l2sim.speech.encoder import FRAME_SECONDS
from l2sim.speech.phone_recognizer import Recognition

BERT = "google-bert/bert-base-uncased"
PAUSE_SECONDS = 0.2
FRAMES_POOLED = 3
MOST_FRAMES = 600


@dataclass(frozen=True, eq=False)
class Delivery:
    features: dict[str, float]
    frames: np.ndarray
    """(frames, 1536) at 60 ms, from the first sound to the last; of a long answer, an even sample."""


def _features(segments: Segments) -> dict[str, float]:
    """All are rates or shares, so that an answer's length does not move them."""
    starts, ends = segments.frames.T * FRAME_SECONDS
    lengths, gaps, span = ends - starts, starts[1:] - ends[:-1], ends[-1] - starts[0]
    pauses, certainty = gaps[gaps >= PAUSE_SECONDS], segments.posteriors[:, :NOTHING].max(1)
    is_vowel = np.isin(segments.best, indices(VOWELS))
    values = {
        "phones_a_second": len(segments) / span,
        "phones_a_second_without_pauses": len(segments) / (span - pauses.sum()),
        "share_of_time_in_pauses": pauses.sum() / span,
        "pauses_a_phone": len(pauses) / len(segments),
        "mean_pause_seconds": min(1.5, pauses.sum() / max(1, len(pauses))),
        "mean_vowel_seconds": lengths[is_vowel].sum() / max(1, is_vowel.sum()),
        "share_of_vowels": is_vowel.mean(),
        "unevenness_of_phones": np.log(lengths).std(),
        "clarity_of_phones": certainty.mean(),
        "share_of_unclear_phones": (certainty < 0.5).mean(),
        "steadiness_of_phones": segments.posteriorgram[np.arange(len(segments)), segments.best].mean(),
    }
    return {name: round(float(value), 4) for name, value in values.items()}


def delivery_of(recognition: Recognition) -> Delivery:
    segments = segments_of(recognition)
    if not segments.has_speech:
        raise InputError("no speech")
    spoken = recognition.layers[segments.frames[0, 0] : segments.frames[-1, 1]]
    starts = np.arange(0, len(spoken), max(FRAMES_POOLED, -(-len(spoken) // MOST_FRAMES)))
    frames = [spoken[start : start + FRAMES_POOLED].mean(0).ravel() for start in starts]
    return Delivery(_features(segments), np.array(frames, np.float16))


class TextEncoder:
    def __init__(self, device: str = "cpu") -> None:
        self._tokenizer = AutoTokenizer.from_pretrained(model_folder(BERT))
        self._model = AutoModel.from_pretrained(model_folder(BERT)).to(device).eval()

    @torch.inference_mode()
    def _means(self, texts: Sequence[str]) -> np.ndarray:
        inputs = self._tokenizer(list(texts), padding=True, truncation=True, return_tensors="pt").to(self._model.device)
        mask = inputs.attention_mask[..., None]
        return ((self._model(**inputs).last_hidden_state * mask).sum(1) / mask.sum(1)).cpu().numpy()

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """(texts, 768): the mean over the first 512 tokens."""
        return np.array(in_batches(lambda batch: list(self._means(batch)), texts, 16))


@lru_cache(1)
def text_encoder(device: str) -> TextEncoder:
    with loading(BERT, device):
        return TextEncoder(device)
