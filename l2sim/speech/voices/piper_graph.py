"""Cuts a Piper model in four, so that we supply its embeddings, durations and noise.

`text` turns symbol embeddings into a sound distribution for each symbol, `timing` gives their durations, `flow`
turns frames drawn from those into the vocoder's input, and `vocoder` turns that into samples.
"""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

from l2sim.speech.graphs import float_tensor
from l2sim.speech.voices.convolutions import speed_up_convolutions


def convert_piper(source: Path, folder: Path) -> None:
    model = onnx.load(source)
    nodes = {node.name: node for node in model.graph.node}
    constants = {tensor.name: tensor for tensor in model.graph.initializer}
    lookup = nodes["/enc_p/emb/Gather"]
    np.save(folder / "embeddings.npy", numpy_helper.to_array(constants[lookup.input[0]]))
    speaker = {}
    if table := nodes.get("/emb_g/Gather"):
        np.save(folder / "speakers.npy", numpy_helper.to_array(constants[table.input[0]]))
        speaker = {nodes["/dec/cond/Conv"].input[0]: "speaker"}

    def output(name: str) -> str:
        return nodes[name].output[0]

    mean, log_spread = nodes["/enc_p/Split"].output
    embeddings, hidden = {lookup.output[0]: "embeddings"}, {nodes["/dp/pre/Conv"].input[0]: "hidden"}
    text = _extract(model, embeddings, {mean: "mean", log_spread: "log_spread", **hidden})
    noise = {output("/dp/RandomNormalLike"): "noise"}
    timing = _extract(model, embeddings | hidden | noise | speaker, {output("/Mul"): "frames"})
    latent = nodes["/dec/conv_pre/Conv"].input[0]
    flow = _extract(model, {output("/Add"): "drawn", output("/Cast_2"): "mask"} | speaker, {latent: "latent"})
    vocoder = _extract(model, {latent: "latent"} | speaker, {output("/dec/Tanh"): "samples"})
    _as_images(vocoder.graph)
    # Transpositions cancel only where the tensors' ranks are known.
    for tensor in flow.graph.input:
        tensor.CopyFrom(helper.make_tensor_value_info(tensor.name, onnx.TensorProto.FLOAT, [1, None, None]))
    # The text is too short to gain: its time goes on reading the weights.
    for part in (flow, vocoder):
        speed_up_convolutions(part.graph)
    for name, part in (("text", text), ("timing", timing), ("flow", flow), ("vocoder", vocoder)):
        _save_simplified(part, folder / f"{name}.onnx")


def _extract(model: onnx.ModelProto, inputs: Mapping[str, str], outputs: Mapping[str, str]) -> onnx.ModelProto:
    """The nodes between some tensors, which get new names."""
    needed, kept = set(outputs), []
    for node in reversed(model.graph.node):
        if any(name in needed and name not in inputs for name in node.output):
            kept.append(node)
            needed.update(node.input)
    graph = helper.make_graph(
        [
            *(helper.make_node("Identity", [new], [old]) for old, new in inputs.items()),
            *reversed(kept),
            *(helper.make_node("Identity", [old], [new]) for old, new in outputs.items()),
        ],
        "part",
        [*map(float_tensor, inputs.values()), *(tensor for tensor in model.graph.input if tensor.name in needed)],
        [*map(float_tensor, outputs.values())],
        [tensor for tensor in model.graph.initializer if tensor.name in needed],
    )
    return helper.make_model(graph, opset_imports=model.opset_import, ir_version=model.ir_version)


def _as_images(graph: onnx.GraphProto) -> None:
    """Gives the convolutions a height of one, because onnxruntime's fast kernels are all 2-D."""
    constants = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type in ("Conv", "ConvTranspose"):
            constants[node.input[1]].dims.insert(2, 1)
            for attribute in node.attribute:
                if attribute.name == "pads":
                    attribute.ints[:] = [0, attribute.ints[0], 0, attribute.ints[1]]
                elif attribute.ints:
                    attribute.ints.insert(0, 1)
    weights = {node.name: constants[node.input[1]] for node in graph.node if node.op_type == "Conv"}
    for tensor, reader in zip(graph.input, ("/dec/conv_pre/Conv", "/dec/cond/Conv"), strict=False):
        shape = [1, weights[reader].dims[1], 1, "time" if tensor.name == "latent" else 1]
        tensor.CopyFrom(helper.make_tensor_value_info(tensor.name, onnx.TensorProto.FLOAT, shape))


def _save_simplified(model: onnx.ModelProto, path: Path) -> None:
    """Folds constants now, in ways that suit any processor, so that later loads are quick."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    options.optimized_model_filepath = str(path)
    options.log_severity_level = 3
    onnxruntime.InferenceSession(model.SerializeToString(), options, providers=["CPUExecutionProvider"])
