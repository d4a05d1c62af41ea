"""Writes wav2vec2-base's lower layers as int8 ONNX graphs, straight from its safetensors."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from l2sim.speech.graphs import Graph

Weights = dict[str, np.ndarray]
HEADS = 12
POSITION_GROUPS = 16


def convert_encoder(source: Path, folder: Path, layers: Sequence[int]) -> None:
    weights = {name.removeprefix("wav2vec2."): value for name, value in load_file(source).items()}
    first = "feature_extractor.conv_layers.0"
    np.savez(
        folder / "first_layer.npz",
        filters=weights[f"{first}.conv.weight"][:, 0].T,
        gain=weights[f"{first}.layer_norm.weight"],
        shift=weights[f"{first}.layer_norm.bias"],
    )
    _write_front(weights, folder / "front.onnx")
    _write_transformer(weights, layers, folder / "transformer.onnx")


def _write_front(weights: Weights, path: Path) -> None:
    """The strided convolutions, as matrix products over time-major frames."""
    graph = Graph()
    frames = graph.op("BiasGelu", graph.op("MatMul", "patches", "filters"), "bias")
    for layer in range(1, 7):
        kernel = weights[f"feature_extractor.conv_layers.{layer}.conv.weight"]
        width = kernel.shape[2]
        matrix = kernel.transpose(2, 1, 0).reshape(-1, kernel.shape[0])
        count = graph.op("Squeeze", graph.op("Shape", frames, end=1))
        starts = graph.op("Range", np.array(0), graph.op("Sub", count, np.array(width - 1)), np.array(2))
        windows = graph.op("Add", graph.reshape(starts, -1, 1), np.arange(width))
        stacked = graph.reshape(graph.op("Gather", frames, windows), -1, len(matrix))
        frames = graph.op("Gelu", graph.dense_int8_after_gelu(stacked, matrix))
    graph.save(path, ["patches", "filters", "bias"], {"frames": frames})


def _write_transformer(weights: Weights, layers: Sequence[int], path: Path) -> None:
    graph = Graph()

    def norm(value: str, name: str) -> str:
        return graph.op("LayerNormalization", value, weights[f"{name}.weight"], weights[f"{name}.bias"])

    def dense(value: str, name: str) -> str:
        return graph.dense_int8(value, weights[f"{name}.weight"].T, weights[f"{name}.bias"])

    hidden = dense(norm("frames", "feature_projection.layer_norm"), "feature_projection.projection")
    hidden = norm(graph.op("Add", hidden, _position(graph, weights, hidden)), "encoder.layer_norm")
    kept = []
    for layer in range(max(layers)):
        name = f"encoder.layers.{layer}"
        parts = [dense(hidden, f"{name}.attention.{part}_proj") for part in "qkv"]
        attended = dense(graph.op("MultiHeadAttention", *parts, num_heads=HEADS), f"{name}.attention.out_proj")
        hidden = norm(graph.op("Add", hidden, attended), f"{name}.layer_norm")
        inner = graph.op("Gelu", dense(hidden, f"{name}.feed_forward.intermediate_dense"))
        last = f"{name}.feed_forward.output_dense"
        fed = graph.dense_int8_after_gelu(graph.op("Squeeze", inner, np.array([0])), weights[f"{last}.weight"].T)
        fed = graph.op("Add", fed, weights[f"{last}.bias"])
        hidden = norm(graph.op("Add", hidden, fed), f"{name}.final_layer_norm")
        if layer + 1 in layers:
            kept.append(graph.op("Unsqueeze", hidden, np.array([2])))
    graph.save(path, ["frames"], {"layers": graph.op("Concat", *kept, axis=2)})


def _position(graph: Graph, weights: Weights, hidden: str) -> str:
    name = "encoder.pos_conv_embed.conv"
    direction = weights[f"{name}.weight_v"]
    kernel = direction * weights[f"{name}.weight_g"] / np.linalg.norm(direction, axis=(0, 1), keepdims=True)
    half = kernel.shape[2] // 2
    image = graph.op("Unsqueeze", graph.op("Transpose", hidden, perm=[0, 2, 1]), np.array([2]))
    # Left to pad for itself, the convolution runs at half the speed wherever its long filter overhangs.
    zeros = np.zeros((1, len(kernel), 1, half), np.float32)
    padded = graph.op("Concat", zeros, image, zeros[..., 1:], axis=3)
    mixed = graph.op("Conv", padded, kernel[:, :, None], weights[f"{name}.bias"], group=POSITION_GROUPS)
    return graph.op("Gelu", graph.op("Transpose", graph.op("Squeeze", mixed, np.array([2])), perm=[0, 2, 1]))
