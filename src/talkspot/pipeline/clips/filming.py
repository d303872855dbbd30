"""Cutting face clips out of one pass over a recording."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE
from talkspot.media.damage import Warn
from talkspot.media.decode import sound
from talkspot.media.encode import displayed, encoding, output_rate, planes_of
from talkspot.media.reading import PictureCursor, SoundCursor, showing
from talkspot.media.recording import Recording
from talkspot.models import Networks
from talkspot.pipeline.clips.solos import Solo
from talkspot.pipeline.clips.tuning import TUNING
from talkspot.render.camera import steady
from talkspot.render.drawing import cut_out
from talkspot.vision import boxes, mesh


def film(
    source: Recording, clips: Sequence[tuple[Solo, Path]], networks: Networks, threads: int, warn: Warn
) -> Iterator[list[float] | None]:
    """Write each clip, given in order of time, and then yield its median yaw, pitch and roll, if they could be told."""
    first, last, rate = clips[0][0], clips[-1][0], output_rate(source)
    start, end = first.frames.start / FRAME_RATE, last.frames.stop / FRAME_RATE
    before = max(0, start - 1 / source.frame_rate)
    pictures = PictureCursor(showing(source, before, end, threads, warn), source.frame_rate)
    blocks = sound(source, rate=rate, start=max(0, start + first.offset), end=end + last.offset, exact=False, warn=warn)
    sounds, size = SoundCursor(blocks, source.channels), (TUNING.pixels, TUNING.pixels)
    for solo, path in clips:
        shown, faces, poses = (pictures.at(frame / FRAME_RATE) for frame in solo.frames), solo.boxes, []
        crops, sample = _crops(faces, source), round((solo.frames.start / FRAME_RATE + solo.offset) * rate)
        with encoding(path, replace(source, frame_rate=FRAME_RATE), size, opening := next(shown), 1) as encoder:
            for index, picture in enumerate(chain([opening], shown)):
                image = encoder.new_frame()
                cut_out(displayed(picture), crops[index], planes_of(image), (0, 0, *size))
                encoder.add_picture(image, index / FRAME_RATE)
                encoder.add_sound(sounds.take(sample, sample := sample + rate // FRAME_RATE))
                if index % TUNING.pose_step == 0 and (fitted := mesh.fit(networks, picture, faces[index], 0.0)):
                    poses.append(fitted.pose)
        yield np.median(poses, axis=0).round(1).tolist() if poses else None


def _crops(faces: Array, source: Recording) -> Array:
    """(T, 4) squares of one size about the (T, 4) face."""
    picture, extents = np.array([source.width, source.height], float), (faces[:, 2:] - faces[:, :2]).max(1)
    side = max(min(TUNING.side * np.median(extents), picture.min()), 1.1 * np.quantile(extents, 0.98), 2)
    # The crop holds a larger box than the face, so that the face stays near its middle.
    held = boxes.grown(faces, 1.15).clip(0, np.tile(picture, 2))
    return steady(held[:, :2], held[:, 2:], boxes.centre(faces) - side / 2, np.array([side, side]), picture)
