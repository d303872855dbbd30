"""The CPU time of one call to each pretrained network, on one thread."""

import time
import timeit
from functools import partial

import numpy as np

from talkspot.models import Networks

CALLS = {
    "mesh": ("one face", [(1, 3, 192, 192)]),
    "faces": ("a 640x384 picture", [(1, 3, 384, 640)]),
    "speech": ("10 s of sound", [(1, 1, 160_000)]),
    "activity": ("10 s of sound", [(313, 576), (1, 1, 128), (1, 1, 128)]),
    "voice": ("16 windows of 1.6 s", [(16, 160, 40)]),
}

if __name__ == "__main__":
    networks, rng, seconds = Networks(), np.random.default_rng(0), {}
    print("| network | input | CPU ms | against the mesh |\n|---|---|---|---|")
    for name, (description, shapes) in CALLS.items():
        call = partial(networks[name], *(rng.random(shape, np.float32) for shape in shapes))
        seconds[name] = np.median(timeit.repeat(call, timer=time.process_time, repeat=7, number=5)) / 5
        print(f"| {name} | {description} | {1000 * seconds[name]:.1f} | {seconds[name] / seconds['mesh']:.1f} |")
