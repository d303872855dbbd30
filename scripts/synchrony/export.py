"""Write a trained tower of the synchrony network as ONNX."""

from collections.abc import Mapping

import numpy as np
from onnx import TensorProto

from talkspot.arrays import Array
from talkspot.models.convert.graph import Graph

BLOCKS = 3


def to_onnx(weights: Mapping[str, Array]) -> bytes:
    """From a tower's state: `LAYER.weight` (members, taps, in, out) and `LAYER.bias` (members, 1, out).

    The members become the groups of one convolution. Weights are stored in half precision.
    """
    graph = Graph()
    members, _, inputs, _ = weights["first.weight"].shape

    def convolve(layer: str, x: str, groups: int) -> str:
        kernel = np.concatenate(weights[f"{layer}.weight"].transpose(0, 3, 2, 1))  # (members · out, in, taps)
        stored = (values.astype(np.float16) for values in (kernel, weights[f"{layer}.bias"].ravel()))
        parameters = (graph("Cast", values, to=TensorProto.FLOAT) for values in stored)
        return graph("Conv", x, *parameters, group=groups, pads=[kernel.shape[2] // 2] * 2)

    hidden = graph("Relu", convolve("first", graph("Unsqueeze", graph("Transpose", "frames"), [0]), 1))
    for block in range(BLOCKS):
        hidden = graph("Add", hidden, graph("Relu", convolve(f"blocks.{block}", hidden, members)))
    embedding = graph("Div", graph("Transpose", graph("Squeeze", convolve("last", hidden, members), [0])), members**0.5)
    return graph.serialize({"frames": ["T", inputs]}, {embedding: ["T", weights["last.bias"].size]})
