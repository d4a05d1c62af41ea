"""Rewrites a voice's 1-D convolutions into forms that give the same sound with less work.

onnxruntime already runs them at the processor's peak, so only fewer multiplications help. Winograd's method
gets `TILE` outputs of a filter with r taps from TILE + r - 1 products, in place of TILE * r.
"""

import copy

import numpy as np
import onnx
from onnx import helper, numpy_helper

from l2sim.speech.graphs import Graph

TILE = 6
# Where the polynomials are evaluated. More points would cost precision, so a longer filter is cut into pieces.
POINTS = (0, 1, -1, 2, -2, 1 / 2, -1 / 2, 4 / 3, -4 / 3, 3 / 4, -3 / 4)
LONGEST_PIECE = len(POINTS) + 2 - TILE
# With fewer channels, moving the data takes longer than the products that are saved.
FEWEST_CHANNELS = 64
# onnxruntime lays out a lone matrix once, but a stack of them on every run. From this size, that matters.
PACKED_SIZE = 40_000


def _transforms(taps: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For the signal, the filter and the products (Toom-Cook, with a last point at infinity)."""
    size = TILE + taps - 1

    def evaluation(degree: int) -> np.ndarray:
        return np.vstack([np.vander(POINTS[: size - 1], degree, increasing=True), np.eye(degree)[-1]])

    return np.linalg.inv(evaluation(size)).T.astype("f"), evaluation(taps), evaluation(TILE).T.astype("f")


def _products(graph: Graph, signal: str, weights: np.ndarray) -> str:
    if weights[0].size < PACKED_SIZE:
        return graph.op("MatMul", signal, weights)
    each = (graph.op("MatMul", graph.slice(signal, 0, at, at + 1), matrix) for at, matrix in enumerate(weights))
    return graph.op("Concat", *each, axis=0)


def _winograd(
    graph: Graph, rows: str, count: str, kernel: np.ndarray, bias: np.ndarray, dilation: int, before: int
) -> str:
    """`count` output rows from (time, channels) ones, with `before` zeros ahead. `kernel` is (taps, in, out)."""
    pieces = -(-len(kernel) // LONGEST_PIECE)
    taps, width = -(-len(kernel) // pieces), kernel.shape[2]
    kernel = np.pad(kernel, [(0, pieces * taps - len(kernel)), (0, 0), (0, 0)]).reshape(pieces, taps, -1, width)
    of_signal, of_filter, of_products = _transforms(taps)
    size = len(of_signal)
    weights = np.einsum("nt,ptio->npio", of_filter, kernel).reshape(size, -1, width).astype("f")

    # A dilated filter is `dilation` plain ones, each on its own phase of the signal.
    steps = np.arange(size)[:, None, None] + taps * np.arange(pieces)
    offsets = (steps * dilation + np.arange(dilation)[:, None]).reshape(size, 1, -1)
    starts = graph.op("Range", np.array(0), count, np.array(TILE * dilation))
    padded = graph.op("Pad", rows, np.array([before, 0, offsets.max() + 1, 0]))
    tiles = graph.op("Gather", padded, graph.op("Add", graph.reshape(starts, -1, 1), offsets))

    signal = graph.op("MatMul", of_signal, graph.reshape(tiles, size, -1))
    products = _products(graph, graph.reshape(signal, size, -1, weights.shape[1]), weights)
    outputs = graph.op("MatMul", of_products, graph.reshape(products, size, -1))
    # Broadcasting is quicker along longer rows.
    outputs = graph.op("Add", graph.reshape(outputs, -1, TILE * width), np.resize(bias, TILE * width))
    outputs = graph.reshape(outputs, -1, width)

    total = graph.op("Mul", graph.op("Size", starts), np.array(TILE * dilation))
    places = graph.reshape(graph.op("Range", np.array(0), total, np.array(1)), TILE, -1, dilation)
    in_time = graph.reshape(graph.op("Transpose", places, perm=[1, 0, 2]), -1)
    return graph.op("Gather", outputs, graph.op("Slice", in_time, np.array([0]), graph.reshape(count, 1)))


def _rewritten(graph: Graph, node: onnx.NodeProto, weight: np.ndarray, bias: np.ndarray) -> str | None:
    settings = {each.name: helper.get_attribute_value(each) for each in node.attribute}
    stride, dilation, pads = settings["strides"][-1], settings["dilations"][-1], settings["pads"]
    before, after, taps = pads[len(pads) // 2 - 1], pads[-1], weight.shape[-1]
    is_upsampling = node.op_type == "ConvTranspose"
    kernel = weight.reshape(*weight.shape[:2], taps).transpose((2, 0, 1) if is_upsampling else (2, 1, 0))
    fits = (taps, before + after) == (2 * stride, stride) if is_upsampling else stride == 1 and taps > 1
    if not fits or settings["group"] != 1 or kernel.shape[1] < FEWEST_CHANNELS:
        return None

    # onnxruntime cancels these transpositions between one convolution and the next.
    last = weight.ndim - 1
    frames = graph.op("Transpose", node.input[0], perm=[0, *range(2, last + 1), 1])
    rows = graph.reshape(frames, -1, kernel.shape[1])
    length = graph.op("Squeeze", graph.op("Shape", rows, end=1))
    if is_upsampling:
        # Two neighbouring frames give each run of `stride` outputs.
        runs = kernel.reshape(2, stride, *kernel.shape[1:])[::-1].transpose(0, 2, 1, 3).reshape(2, kernel.shape[1], -1)
        outputs = _winograd(graph, rows, graph.op("Add", length, np.array(1)), runs, bias, 1, 1)
        outputs = graph.slice(graph.reshape(outputs, -1, len(bias)), 0, before, -after)
    else:
        count = graph.op("Add", length, np.array(before + after - dilation * (taps - 1)))
        outputs = _winograd(graph, rows, count, kernel, bias, dilation, before)
    outputs = graph.reshape(outputs, *[1] * (last - 1), -1, len(bias))
    return graph.op("Transpose", outputs, perm=[0, last, *range(1, last)])


def _scaled(graph: Graph, image: str, channels: int, factor: float = 1) -> str:
    """As a convolution, which onnxruntime keeps in its kernels' own layout, with whatever follows fused into it."""
    return graph.op("Conv", image, np.full((channels, 1, 1, 1), factor, "f"), group=channels)


def speed_up_convolutions(model: onnx.GraphProto) -> None:
    """Wide ones take Winograd's form. Between a vocoder's last, `narrow` ones, every other step is fused."""
    constants = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.initializer}
    constants |= {
        node.output[0]: numpy_helper.to_array(node.attribute[0].t) for node in model.node if node.op_type == "Constant"
    }
    divided = {node.output[0] for node in model.node if node.op_type == "Div"}
    graph, narrow = Graph("rewritten/"), 0
    for node in model.node:
        output = None
        if node.op_type in ("Conv", "ConvTranspose") and [name in constants for name in node.input[1:]] == [True] * 2:
            weight, bias = (constants[name] for name in node.input[1:])
            output = _rewritten(graph, node, weight, bias)
            if node.op_type == "ConvTranspose":
                narrow = len(bias) if output and len(bias) < FEWEST_CHANNELS else 0
                output = _scaled(graph, output, narrow) if output and narrow else output
        elif node.op_type == "Div" and narrow:
            output = _scaled(graph, node.input[0], narrow, 1 / float(constants[node.input[1]]))
        elif node.op_type == "LeakyRelu" and narrow:
            source = node.input[0] if node.input[0] in divided else _scaled(graph, node.input[0], narrow)
            output = graph.op("LeakyRelu", source, alpha=node.attribute[0].f)
        graph.nodes.append(helper.make_node("Identity", [output], node.output) if output else copy.deepcopy(node))
    model.ClearField("node")
    model.node.extend(graph.nodes)
    model.initializer.extend(graph.constants)
