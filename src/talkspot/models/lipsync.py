"""The synchrony network: one tower reads lips, one hears sound, and their outputs agree if the two belong together.

Each tower is a stack of convolutions over time, in several members that were trained side by side.
scripts/synchrony/train.py writes the two ONNX files, which ship with the package.
"""

from functools import cache
from pathlib import Path

import numpy as np

from talkspot.arrays import Array
from talkspot.models.networks import Network

TOWERS = {name: Path(__file__).with_name(f"lipsync-{name}.onnx") for name in ("lips", "sound")}
_LIP_MAPS = 5  # of the mouth, from vision/lips.py; the second is the downward movement
_PAST, _FUTURE = 24, 4  # frames


def embed(tower: str, inputs: Array) -> Array:
    """(T, inputs) to (T, E), by the tower "lips" or "sound"."""
    return _tower(tower)(inputs)[0]


def lip_inputs(changes: Array) -> Array:
    """(T, D_L) changes of one face's lips in consecutive frames, at the same level for small and large movers."""
    maps = changes.reshape(len(changes), _LIP_MAPS, -1)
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
def _tower(name: str) -> Network:
    return Network(TOWERS[name].read_bytes())
