"""The frozen wav2vec2 encoder whose one pass serves recognition, scoring and distances."""

from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from l2sim.runtime.hub import ModelFile
from l2sim.runtime.models import converted, open_session
from l2sim.runtime.torch_models import check_device, loading

BACKBONE = ModelFile("facebook/wav2vec2-base-960h", "model.safetensors")
# The lower layer keeps acoustic detail that the upper one has begun to smooth into likely English.
LAYERS = (2, 6)
WIDTH = 768
HOP = 320
WINDOW = 400
FRAME_SECONDS = 0.02

# The convolutions run on blocks small enough to stay in the processor's cache.
BLOCK_FRAMES = 16
# Attention is quadratic, so a long recording is encoded in spans with context on either side.
SPAN_FRAMES = 750
CONTEXT_FRAMES = 50


def _convert(source: Path, folder: Path) -> None:
    from l2sim.speech.encoder_graph import convert_encoder

    convert_encoder(source, folder, LAYERS)


class Encoder:
    """16 kHz samples in; (frames, layers, 768) out, at 20 ms a frame. It takes one clip at a time."""

    def __init__(self, device: str = "cpu") -> None:
        self._on_gpu = None
        if check_device(device) != "cpu":
            with loading(BACKBONE.source):
                from l2sim.speech.encoder_torch import TorchLayers

                self._on_gpu = TorchLayers(BACKBONE.source, LAYERS, check_device(device))
        model = converted(BACKBONE, "wav2vec2-int8-v3", _convert)
        self.digest = model.digest + ("-float32" if self._on_gpu else "")
        self._first = dict(np.load(model.folder / "first_layer.npz"))
        self._front = open_session(model.folder / "front.onnx")
        self._transformer = open_session(model.folder / "transformer.onnx")

    def encode(self, samples: np.ndarray) -> np.ndarray:
        samples = np.pad(samples, (0, max(0, WINDOW - len(samples))))
        count = (len(samples) - WINDOW) // HOP + 1
        spans = -(-count // SPAN_FRAMES)
        pieces = []
        for span in range(spans):
            start, stop = count * span // spans, count * (span + 1) // spans
            first, last = max(0, start - CONTEXT_FRAMES), min(count, stop + CONTEXT_FRAMES)
            encoded = self._encode_span(samples[first * HOP : (last - 1) * HOP + WINDOW])
            pieces.append(encoded[start - first : stop - first])
        return np.concatenate(pieces)

    def _encode_span(self, samples: np.ndarray) -> np.ndarray:
        # The stock 1e-7 under the root would make very quiet recordings encode differently.
        standard = (samples - samples.mean()) / max(samples.std(), 1e-7)
        if self._on_gpu:
            return self._on_gpu(standard)
        patches = np.ascontiguousarray(sliding_window_view(standard, 10)[::5], dtype=np.float32)
        first_layer = self._normalised_filters(patches)
        step, overlap = BLOCK_FRAMES * HOP // 5, (WINDOW - HOP) // 5 - 1
        blocks = [
            self._front.run(None, {"patches": patches[start : start + step + overlap], **first_layer})[0]
            for start in range(0, len(patches) - overlap, step)
        ]
        return self._transformer.run(None, {"frames": np.concatenate(blocks)[None]})[0][0]

    def _normalised_filters(self, patches: np.ndarray) -> dict[str, np.ndarray]:
        """Folds the first layer's normalisation over time into its filters, so blocks are independent."""
        filters = self._first["filters"].astype(np.float64)
        mean = patches.mean(0, dtype=np.float64)
        centred = patches - mean
        covariance = np.einsum("ti,tj->ij", centred, centred) / len(patches)
        scale = self._first["gain"] / np.sqrt(np.einsum("ic,ij,jc->c", filters, covariance, filters) + 1e-5)
        bias = self._first["shift"] - mean @ filters * scale
        return {"filters": (filters * scale).astype(np.float32), "bias": bias.astype(np.float32)}
