"""The encoder's layers in torch and float32, for a GPU. The heads were trained on the int8 graphs."""

from collections.abc import Sequence

import numpy as np
import torch
from transformers import Wav2Vec2Model

from l2sim.runtime.hub import model_folder


class TorchLayers:
    def __init__(self, name: str, layers: Sequence[int], device: str) -> None:
        self._model = Wav2Vec2Model.from_pretrained(model_folder(name), num_hidden_layers=max(layers)).to(device).eval()
        self._layers = layers

    @torch.inference_mode()
    def __call__(self, standard: np.ndarray) -> np.ndarray:
        samples = torch.tensor(standard[None], dtype=torch.float32, device=self._model.device)
        states = self._model(samples, output_hidden_states=True).hidden_states
        return torch.stack([states[layer][0] for layer in self._layers], 1).cpu().numpy()
