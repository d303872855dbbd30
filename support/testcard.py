"""A tiny video whose every picture and sample says where and when it is."""

from fractions import Fraction

import av
import numpy as np

from support.resaving import RATE, add_sound, encode_sound
from talkspot.clock import SAMPLE_RATE
from talkspot.media.picture import Picture, Window

WIDTH, HEIGHT, FPS, SECONDS = 160, 96, 25, 2.4
SKIN, SKY, LEAF, WALL = (120, 150, 200), (190, 140, 100), (80, 140, 100), (110, 110, 110)  # BGR
PATCHES = {(40, 40): SKIN, (120, 40): SKY, (40, 80): LEAF, (120, 80): WALL}  # by centre
BITS = 10
WHOLE = Window(WIDTH / 2, HEIGHT / 2, WIDTH, HEIGHT)


def card(index):
    """Four colours, under a row of squares that spell the frame's number in binary."""
    image = np.empty((HEIGHT, WIDTH, 3), np.uint8)
    for (x, y), colour in PATCHES.items():
        image[y - 24 : y + 24, x - 40 : x + 40] = colour
    image[:16] = np.repeat(30 + 190 * (index >> np.arange(BITS) & 1), 16)[:, None]
    return image


def number_on(image):
    """The number of a card, from its (HEIGHT, WIDTH) grey image."""
    return int((image[8, 8::16] > 125) @ 2 ** np.arange(BITS))


def chirps(times):
    """(2, n) a rising tone on the left and a falling one on the right, so that any shift shows."""
    return 0.3 * np.sin(2 * np.pi * np.array([300 * times + 150 * times**2, 2600 * times - 130 * times**2]))


def write_card(path, seconds=SECONDS):
    sound = chirps(np.arange(round(seconds * RATE)) / RATE)
    with av.open(str(path), "w") as container:
        video = container.add_stream(
            "libx264", FPS, {"qp": "0", "preset": "ultrafast"}, width=WIDTH, height=HEIGHT, pix_fmt="yuv420p"
        )
        container.mux(list(encode_sound(add_sound(container, sound, codec="pcm_f32le"), sound)))
        for index in range(round(seconds * FPS)):
            frame = av.VideoFrame.from_ndarray(card(index), "bgr24")
            frame.pts, frame.time_base = index, Fraction(1, FPS)
            container.mux(video.encode(frame))
        container.mux(video.encode(None))
    return path


class Reading:
    """Everything that a stream of Pictures and Samples held. It checks that times rise and the sound has no seam."""

    def __init__(self, items, window=None, first_sample=0):
        self.times, self.numbers, blocks = [], [], []
        for item in items:
            if isinstance(item, Picture):
                assert not self.times or item.time > self.times[-1]
                self.times.append(item.time)
                self.numbers.append(number_on(item.gray(window or WHOLE, (WIDTH, HEIGHT))))
                self.last = item
            else:
                assert (item.start, item.data.dtype) == (first_sample, np.float32)
                first_sample = item.stop
                blocks.append(item.data)
        self.sound = np.hstack(blocks) if blocks else np.zeros((0, 0))

    def sound_error(self, start, stop, delay=0.0, mix=((1, 0), (0, 1))):
        """The sound's distance from the card's between two times, as a share of the card's level."""
        samples = np.arange(round(start * SAMPLE_RATE), round(stop * SAMPLE_RATE))
        expected = np.array(mix) @ chirps(samples / SAMPLE_RATE - delay)
        return np.linalg.norm(self.sound[:, samples] - expected) / np.linalg.norm(expected)
