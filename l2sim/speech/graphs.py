"""A small builder for the ONNX graphs that we write ourselves."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

RUNTIME_OPS = {"DynamicQuantizeMatMul", "BiasGelu", "Gelu", "MultiHeadAttention", "MatMulIntegerToFloat"}
GELU_MINIMUM = -0.17


class Graph:
    def __init__(self, prefix: str = "") -> None:
        """`prefix` keeps the names apart from those of a graph that this one will join."""
        self._prefix = prefix
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[onnx.TensorProto] = []

    def op(self, kind: str, *inputs: str | np.ndarray, **attributes: Any) -> str:
        """Adds a node and names its output. Arrays among the inputs become constants."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{self._prefix}{kind}_{len(self.nodes)}"
        domain = "com.microsoft" if kind in RUNTIME_OPS else ""
        self.nodes.append(helper.make_node(kind, names, [output], domain=domain, **attributes))
        return output

    def _constant(self, value: np.ndarray) -> str:
        name = f"{self._prefix}constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(value, name))
        return name

    def reshape(self, value: str, *shape: int) -> str:
        return self.op("Reshape", value, np.array(shape))

    def slice(self, value: str, axis: int, start: int, stop: int) -> str:
        return self.op("Slice", value, *(np.array([number]) for number in (start, stop, axis)))

    def dense_int8(self, value: str, weight: np.ndarray, bias: np.ndarray) -> str:
        """`value @ weight + bias`, with the input quantised as a whole."""
        return self.op("DynamicQuantizeMatMul", value, *_quantise(weight), "", bias)

    def dense_int8_after_gelu(self, rows: str, weight: np.ndarray) -> str:
        """`rows @ weight`, with a scale for each row: a loud frame would flatten its quiet neighbours."""
        zero = 32
        zero_point = np.array([zero], np.uint8)
        top = self.op("ReduceMax", rows, axes=[1])
        scale = self.op("Max", self.op("Div", top, floats(255 - zero)), floats(-GELU_MINIMUM / zero))
        row_scales = self.reshape(scale, -1)
        zeros = self.op("Expand", zero_point, self.op("Shape", row_scales))
        integers = self.op("QuantizeLinear", rows, row_scales, zeros, axis=0)
        quantised, column_scales = _quantise(weight)
        product = self.op("MatMulIntegerToFloat", integers, quantised, floats(1), column_scales, zero_point)
        return self.op("Mul", product, scale)

    def save(self, path: Path, inputs: list[str], outputs: dict[str, str]) -> None:
        nodes = [*self.nodes, *(helper.make_node("Identity", [old], [new]) for new, old in outputs.items())]
        declared_inputs, declared_outputs = [*map(float_tensor, inputs)], [*map(float_tensor, outputs)]
        graph = helper.make_graph(nodes, path.stem, declared_inputs, declared_outputs, self.constants)
        versions = [helper.make_opsetid("", 17), helper.make_opsetid("com.microsoft", 1)]
        onnx.save(helper.make_model(graph, opset_imports=versions, ir_version=8), path)


def float_tensor(name: str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None)


def _quantise(weight: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Signed weights keep 7 bits, because 8 overflow the 16-bit sums of AVX2's fast product."""
    scale = (np.abs(weight).max(0) / 63 + 1e-12).astype(np.float32)
    return np.round(weight / scale).astype(np.int8), scale


def floats(*values: float) -> np.ndarray:
    return np.array(values, np.float32)
