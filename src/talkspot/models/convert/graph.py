"""Writing an ONNX graph as ordinary function calls."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from talkspot.arrays import Array

Shapes = Mapping[str, Sequence[int | str]]


class Graph:
    """`graph("Add", x, 1.0)` adds a node and returns the name of its output. Numbers and arrays become constants."""

    def __init__(self) -> None:
        self._nodes: list[NodeProto] = []
        self._constants: list[TensorProto] = []

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        output = f"{operator}_{len(self._nodes)}"
        names = [value if isinstance(value, str) else self._constant(np.asarray(value)) for value in inputs]
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: Array) -> str:
        name = f"constant_{len(self._constants)}"
        if value.dtype != np.float16:  # which halves the file, and needs a Cast
            value = value.astype(np.float32 if value.dtype.kind == "f" else np.int64)
        self._constants.append(numpy_helper.from_array(value, name))
        return name

    def serialize(self, inputs: Shapes, outputs: Shapes) -> bytes:
        ends = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, shape) for name, shape in end.items()]
            for end in (inputs, outputs)
        )
        graph = helper.make_graph(self._nodes, "network", next(ends), next(ends), self._constants)
        # Versions are fixed, since the onnx package is often ahead of what the runtime reads.
        return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)]).SerializeToString()
