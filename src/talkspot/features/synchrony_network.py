"""The synchrony network: one tower reads lips, one hears sound, and their outputs agree if the two belong together.

Each tower is a stack of convolutions over time, in several members that were trained side by side.
scripts/synchrony/train.py makes the weights.
"""

from functools import cache
from pathlib import Path

import numpy as np

from talkspot.arrays import Array
from talkspot.vision.lips import CELLS

WEIGHTS = Path(__file__).with_name("lipsync.npz")
BLOCKS = 3
_PAST, _FUTURE = 24, 4  # frames


def embed(tower: str, inputs: Array) -> Array:
    """(T, inputs) to (T, E), by the tower "lips" or "sound"."""
    weights = _weights()

    def convolve(name: str, x: Array) -> Array:
        taps = weights[f"{tower}.{name}.weight"].swapaxes(0, 1)  # (taps, members, in, out)
        padded = np.pad(x, ((0, 0), (len(taps) // 2,) * 2, (0, 0)))
        products = (padded[:, i : i + len(inputs)] @ tap for i, tap in enumerate(taps))
        return sum(products, weights[f"{tower}.{name}.bias"])

    hidden = np.maximum(convolve("first", inputs[None]), 0)
    for block in range(BLOCKS):
        hidden += np.maximum(convolve(f"blocks.{block}", hidden), 0)
    return np.hstack(list(convolve("last", hidden))) / len(hidden) ** 0.5


def lip_inputs(changes: Array) -> Array:
    """(T, D_L) changes of one face's lips in consecutive frames, at the same level for small and large movers."""
    maps = changes.reshape(len(changes), -1, CELLS**2)
    level = np.sqrt(local_mean((maps[:, 1] ** 2).mean(1)) + 0.1**2)
    return np.arcsinh(maps / level[:, None, None]).reshape(len(changes), -1).astype(np.float32)


def sound_inputs(mels: Array) -> Array:
    """(T, slices, bands) powers to (T, slices · bands / 2). Paired bands hide the pitch, and each band's own recent
    level hides the microphone."""
    power = mels[..., ::2] + mels[..., 1::2]
    level = local_mean(power.mean(1))  # (T, bands / 2)
    level += 1e-4 * level.mean(1, keepdims=True) + 1e-9
    return (np.log(power / level[:, None] + 0.01) / 2 + 0.8).reshape(len(mels), -1).astype(np.float32)


def local_mean(values: Array) -> Array:
    """The mean of the rows from _PAST before each row to _FUTURE after it."""
    sums = np.cumsum(np.concatenate([np.zeros_like(values[:1]), values]), axis=0, dtype=np.float64)
    rows = np.arange(len(values))
    start, stop = np.maximum(rows - _PAST, 0), np.minimum(rows + _FUTURE + 1, len(values))
    return ((sums[stop] - sums[start]).T / (stop - start)).T.astype(np.float32)


@cache
def _weights() -> dict[str, Array]:
    with np.load(WEIGHTS) as stored:
        return {name: array.astype(np.float32) for name, array in stored.items()}
