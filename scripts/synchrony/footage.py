"""GRID's talking faces, filmed again and again as if by other cameras, and measured as the product measures lips."""

from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np

from talkspot.arrays import Array
from talkspot.audio.spectra import downmix
from talkspot.audio.speech import detect_speech
from talkspot.clock import FRAME_RATE, SAMPLES_PER_FRAME
from talkspot.media.decode import pictures, sound
from talkspot.media.probe import probe
from talkspot.models import Networks
from talkspot.vision import boxes, detector, lips, mesh
from talkspot.vision.tracking.template import TemplateTracker

_CROP = 2 * lips.PATCH_PIXELS  # room to shift and stretch the patch
_MARGIN = 4  # frames kept on each side of a sentence


@dataclass(frozen=True)
class Sentence:
    talker: str
    mouths: Array  # (T, _CROP, _CROP) grey and upright, held still by the upper face
    samples: Array  # (T · SAMPLES_PER_FRAME,)


def whole_frames(samples: Array) -> Array:
    """(C, n) to (T · SAMPLES_PER_FRAME,) at the standard level."""
    mono = downmix(samples)
    return mono[: len(mono) // SAMPLES_PER_FRAME * SAMPLES_PER_FRAME]


def read_sentence(path: Path, networks: Networks) -> Sentence:
    mono = whole_frames(np.concatenate([block.data for block in sound(probe(path))], axis=1))
    spoken = np.flatnonzero(detect_speech(mono, networks).count[:, 0] < 0.5)
    frames = list(pictures(probe(path)))[: len(mono) // SAMPLES_PER_FRAME]
    start, stop = max(spoken[0] - _MARGIN, 0), min(spoken[-1] + _MARGIN, len(frames))
    face = detector.scan(networks, frames[start])[0]
    fitted = mesh.fit(networks, frames[start], face.box, face.pose[2]) or face
    head, mouths = TemplateTracker(frames[start], face.box, fitted.mouth, fitted.pose[2]), []
    for picture in frames[start:stop]:
        if mouths:
            head.follow(picture, facing=True)
        window = boxes.square(head.mouth, 2 * lips.PATCH_SIDE * boxes.extent(head.box), np.radians(head.roll))
        mouths.append(picture.gray(window, (_CROP, _CROP)))
    return Sentence(path.parent.name, np.array(mouths), mono[start * SAMPLES_PER_FRAME : stop * SAMPLES_PER_FRAME])


def film(mouths: Array, rng: np.random.Generator) -> Array:
    """(T, lips.DIMENSIONS) the changes of the lips at another pose, shape, light, size and compression."""
    view = _random_view(rng)
    shake = rng.normal(0, 0.15 * rng.random() ** 2, (len(mouths), 2)).astype(np.float32)
    patches = np.array(
        [
            cv2.remap(mouth, view + shift, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
            for mouth, shift in zip(mouths, shake, strict=True)
        ]
    )
    patches = _recorded(_relit(patches, rng), rng)
    return np.array([lips.change(patches[max(t - 1, 0)], patch) for t, patch in enumerate(patches)], np.float32)


def _random_view(rng: np.random.Generator) -> Array:
    """(pixels, pixels, 2) the place in the crop that each pixel of the patch shows."""
    y, x = np.mgrid[: lips.PATCH_PIXELS, : lips.PATCH_PIXELS] / (lips.PATCH_PIXELS - 1) * 2 - 1
    x, y = x + rng.normal(0, 0.08), y + rng.normal(0, 0.09)
    yaw, smile, tilt = rng.normal(0, 0.4), rng.normal(0.03, 0.12), rng.normal(0, 0.1)
    x, y = x / np.cos(np.clip(yaw, -1, 1)) + 0.35 * yaw * x**2, y + smile * x**2 + tilt * x
    view = np.stack([x - tilt * y, y], axis=-1) * np.exp(rng.normal(0, 0.1) + rng.normal(0, 0.1, 2))
    view += _blotches(rng, 5, 2) * 0.05
    return (view * lips.PATCH_PIXELS / 2 + (_CROP - 1) / 2).astype(np.float32)


def _relit(patches: Array, rng: np.random.Generator) -> Array:
    light = np.exp(0.2 * rng.random() * (_blotches(rng, 2) + _blotches(rng, 6)) + rng.normal(-0.15, 0.3))
    tones = np.sort(np.linspace(0, 1, 9) ** np.exp(rng.normal(0, 0.3)) + rng.normal(0, 0.03, 9))
    return np.interp(np.arange(256), np.linspace(0, 255, 9), 255 * tones)[patches] * light


def _blotches(rng: np.random.Generator, across: int, channels: int = 1) -> Array:
    """A smooth random field over the patch."""
    coarse = rng.normal(size=(across, across, channels))
    return cv2.resize(coarse, (lips.PATCH_PIXELS,) * 2, interpolation=cv2.INTER_CUBIC)


def _recorded(patches: Array, rng: np.random.Generator) -> Array:
    """Through a noisy sensor and H.264, for a face from 30 pixels wide up."""
    side = int(rng.choice([24, 32, 40, 48, 64, 64]))
    encoder, decoder = av.CodecContext.create("libx264", "w"), av.CodecContext.create("h264", "r")
    encoder.width = encoder.height = side
    encoder.pix_fmt, encoder.framerate, encoder.thread_count = "gray", FRAME_RATE, 1
    encoder.options = {"qp": str(rng.integers(16, 33)), "preset": "veryfast"}
    packets = []
    for patch, grain in zip(patches, rng.normal(0, 3 * rng.random(), (len(patches), side, side)), strict=True):
        small = cv2.resize(patch, (side, side), interpolation=cv2.INTER_AREA) + grain
        packets += encoder.encode(av.VideoFrame.from_ndarray(small.clip(0, 255).astype(np.uint8), "gray"))
    frames = [frame for packet in [*packets, *encoder.encode(None), None] for frame in decoder.decode(packet)]
    lumas = [np.frombuffer(frame.planes[0], np.uint8).reshape(side, -1)[:, :side] for frame in frames]
    return np.array([cv2.resize(luma, (lips.PATCH_PIXELS,) * 2) for luma in lumas])
