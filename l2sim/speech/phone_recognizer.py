"""The phone recogniser: a small head on the frozen encoder."""

import threading
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from l2sim.phonology.phones import CLASSES, NOTHING, symbols
from l2sim.runtime.cache import file_digest
from l2sim.runtime.models import open_session
from l2sim.speech.audio import RATE, Audio
from l2sim.speech.encoder import Encoder

HEAD = Path(__file__).parent / "data" / "phone_head.onnx"
_LOADING = threading.Lock()


@dataclass(frozen=True, eq=False)
class Recognition:
    """Everything that one pass of the encoder says about a clip, at 20 ms a frame."""

    audio: Audio
    layers: np.ndarray
    """(frames, 2, 768): wav2vec2's second and sixth layers."""
    log_ctc: np.ndarray
    """(frames, CLASSES): log posteriors that spike once for each phone."""
    posteriorgram: np.ndarray
    """(frames, CLASSES): the phone that each frame lies in, or silence."""

    @property
    def features(self) -> np.ndarray:
        return self.layers[:, -1]

    @cached_property
    def spikes(self) -> np.ndarray:
        """(phones, 2): the first frame of each decoded phone, and the frame after its last."""
        best = self.log_ctc.argmax(1)
        edges = np.flatnonzero(np.diff(best, prepend=-1, append=-1))
        runs = np.column_stack([edges[:-1], edges[1:]])
        return runs[best[runs[:, 0]] != NOTHING]

    @cached_property
    def phones(self) -> tuple[str, ...]:
        """Free decoding: no word list or language model takes part."""
        return symbols(self.log_ctc[self.spikes[:, 0]].argmax(1))

    @cached_property
    def posteriors(self) -> np.ndarray:
        """(phones, CLASSES): what each decoded phone may have been, `NOTHING` included."""
        middles = (self.spikes[:-1, 1] + self.spikes[1:, 0]) // 2
        edges = [0, *middles, len(self.log_ctc)][: len(self.spikes) + 1]
        windows = [self.one_phone(start, stop) for start, stop in zip(edges, edges[1:], strict=False)]  # noqa: RUF007
        return np.array(windows).reshape(-1, CLASSES)

    def one_phone(self, start: int, stop: int) -> np.ndarray:
        """The posterior that these frames hold each phone alone, or `NOTHING`, summed over CTC's paths."""
        log_odds = (self.log_ctc[start:stop, :NOTHING] - self.log_ctc[start:stop, NOTHING:]).astype(np.float64)
        ending_here = total = np.full(NOTHING, -np.inf)
        for frame in log_odds:
            ending_here = frame + np.logaddexp(0, ending_here)
            total = np.logaddexp(total, ending_here)
        scores = np.append(total, 0)
        return np.exp(scores - np.logaddexp.reduce(scores))


class PhoneRecognizer:
    def __init__(self, head: Path = HEAD, device: str = "cpu") -> None:
        self.encoder = Encoder(device)
        self._head = open_session(head)
        self.digests = {"wav2vec2": self.encoder.digest, "phone_head": file_digest(head)}

    def recognize(self, audio: Audio) -> Recognition:
        audio = audio.at_rate(RATE)
        return self.from_layers(audio, self.encoder.encode(audio.samples))

    def from_layers(self, audio: Audio, layers: np.ndarray) -> Recognition:
        log_ctc, posteriorgram = self._head.run(None, {"features": layers[None]})
        return Recognition(audio, layers, log_ctc[0], posteriorgram[0])


def default_phone_recognizer(device: str = "cpu") -> PhoneRecognizer:
    with _LOADING:
        return _recognizer_on(device)


@cache
def _recognizer_on(device: str) -> PhoneRecognizer:
    return PhoneRecognizer(device=device)
