"""Cameras on a test card: each numbers its pictures by the scene's time, and has its own microphone."""

from fractions import Fraction

import av
import numpy as np
from scipy.signal import lfilter

from support.resaving import add_sound, encode_sound
from support.testcard import HEIGHT, WIDTH, card

RATE = 16_000


def babble(seconds, seed=0):
    """(n,) tones that change pitch and level at about the pace of syllables."""
    random, count = np.random.default_rng(seed), round(seconds * 8) + 1
    pitch, level = random.uniform(200, 1500, (2, count)), random.uniform(0, 0.5, (2, count)) ** 2
    lengths = random.integers(RATE // 8, RATE // 4, count)
    pitch, level = (values.repeat(lengths, axis=1)[:, : round(seconds * RATE)] for values in (pitch, level))
    return (level * np.sin(2 * np.pi * np.cumsum(pitch * [[1], [2]], axis=1) / RATE)).sum(0)


def overheard(sound, seed=0):
    """Duller, quieter, with an echo and with noise."""
    dull = lfilter([0.2], [1, -0.5], sound + 0.5 * np.roll(sound, RATE // 20))
    return dull + np.random.default_rng(seed).normal(0, 0.1 * dull.std(), len(dull))


def film(path, sound, start=0, end=None, *, fps=25, colour=None, timecode=None, tracks=(1,), count=False):
    """The scene between two times, whose whole sound is `sound`. `tracks` are the channels of each sound track.

    With `count`, the pictures are numbered one by one.
    """
    fps, end = Fraction(fps), end or len(sound) / RATE
    with av.open(str(path), "w") as container:
        options = {"qp": "0", "preset": "ultrafast"}
        video = container.add_stream("libx264", fps, options, width=WIDTH, height=HEIGHT, pix_fmt="yuv420p")
        video.metadata.update({"timecode": timecode} if timecode else {})
        heard = [np.tile(sound[round(start * RATE) : round(end * RATE)], (channels, 1)) for channels in tracks]
        streams = [add_sound(container, samples, RATE, "pcm_s16le") for samples in heard]
        for stream, samples in zip(streams, heard, strict=True):
            container.mux(list(encode_sound(stream, samples)))
        for index in range(round((end - start) * fps)):
            image = card(index if count else round((start + index / fps) * 25) % 1024)
            if colour:
                image[16:] = colour
            frame = av.VideoFrame.from_ndarray(image, "bgr24")
            frame.pts, frame.time_base = index, 1 / fps
            container.mux(video.encode(frame))
        container.mux(video.encode(None))
    return path
