import numpy as np
import pytest

from scripts.synchrony.export import BLOCKS, to_onnx
from talkspot.models import Network, lipsync
from talkspot.vision import lips


def test_an_exported_tower_matches_a_convolution_written_out():
    rng, members, weights = np.random.default_rng(0), 2, {}
    blocks = [f"blocks.{block}" for block in range(BLOCKS)]
    for name, shape in {"first": (3, 7, 5), **dict.fromkeys(blocks, (3, 5, 5)), "last": (1, 5, 4)}.items():
        weights[f"{name}.weight"] = rng.integers(-8, 9, (members, *shape)) / 16  # exact in half precision
        weights[f"{name}.bias"] = rng.integers(-8, 9, (members, 1, shape[-1])) / 16
    inputs = rng.normal(size=(9, 7))

    def layer(name, member, x):
        taps, out = weights[f"{name}.weight"][member], []
        for t in range(len(x)):
            near = [(t + i - len(taps) // 2, tap) for i, tap in enumerate(taps)]
            out.append(sum(x[s] @ tap for s, tap in near if 0 <= s < len(x)))
        return np.array(out) + weights[f"{name}.bias"][member]

    expected = []
    for member in range(members):
        hidden = layer("first", member, inputs).clip(0)
        for block in blocks:
            hidden = hidden + layer(block, member, hidden).clip(0)
        expected.append(layer("last", member, hidden))
    assert Network(to_onnx(weights))(inputs)[0] == pytest.approx(np.hstack(expected) / members**0.5, abs=1e-3)


@pytest.mark.parametrize("frames", [1, 9])
def test_the_shipped_towers_take_what_the_front_ends_give(frames):
    seen = lipsync.embed("lips", lipsync.lip_inputs(np.ones((frames, lips.DIMENSIONS))))
    heard = lipsync.embed("sound", lipsync.sound_inputs(np.ones((frames, 4, 40))))
    assert seen.shape == heard.shape == (frames, 48)
    assert sum(path.stat().st_size for path in lipsync.TOWERS.values()) < 1_000_000
