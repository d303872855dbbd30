"""Scenes with known truth, put together from clips of one person each."""

from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle

import av
import cv2
import numpy as np

from support.resaving import write
from support.staging import networks, picture, room
from talkspot import demo
from talkspot.evaluate import evaluate
from talkspot.media.decode import sound
from talkspot.media.probe import probe
from talkspot.vision import detector

RATE, FPS, HOP = 16_000, 25, 640
TILE = np.array([360, 288])


@dataclass(frozen=True)
class Line:
    pictures: list  # of TILE's size
    sound: np.ndarray  # HOP samples a picture

    @property
    def spoken(self):
        """From the first to the last frame within 26 dB of the loudest, above the rumble of breath.

        It is widened by the median amount by which GRID's own word times are wider.
        """
        power = (np.abs(np.fft.rfft(self.sound.reshape(-1, HOP) * np.hanning(HOP))[:, 12:]) ** 2).sum(1)
        loud = np.flatnonzero(power > power.max() / 10**2.6)
        return range(max(loud[0] - 1, 0), min(loud[-1] + 3, len(power)))


@dataclass(frozen=True)
class Actor:
    lines: list
    listening: list  # pictures, which are played to and fro

    @property
    def box(self):
        return face_in(self.listening[0])

    def double(self):
        """Someone else with nearly this voice: mirrored, recoloured, 4 % higher, and with the lines in reverse."""

        def other(pictures):
            return [cv2.multiply(image[:, ::-1], (0.75, 0.95, 1.1, 0)) for image in pictures]

        def higher(line):
            frames = np.arange(int(len(line.pictures) / 1.04)) * 1.04
            times = np.arange(len(frames) * HOP) * 1.04
            faster = np.interp(times, np.arange(len(line.sound)), line.sound)
            return Line(other(line.pictures[round(frame)] for frame in frames), faster)

        return Actor([higher(line) for line in self.lines[::-1]], other(self.listening))


def face_in(image):
    return detector.scan(networks(), picture(image, 0))[0].box


def read_clip(path):
    """Its pictures, one at a time, and its first channel."""
    heard = np.hstack([block.data[0] for block in sound(probe(path))])

    def pictures():
        with av.open(str(path)) as container:
            yield from (frame.to_ndarray(format="bgr24") for frame in container.decode(video=0))

    return pictures(), heard


@cache
def drawn_actors():
    """The demo's three people, with the turns in which each speaks alone."""
    pictures, heard = read_clip(demo.VIDEO)
    tiles = [[image[170:458, x - 180 : x + 180].copy() for x in (275, 640, 1005)] for image in pictures]
    turns = [[(8, 80), (270, 322)], [(81, 171), (347, 396)], [(173, 268), (398, 464)]]
    listening = [slice(90, 260), slice(180, 310), slice(0, 165)]
    return [
        Actor(
            [Line([tile[n] for tile in tiles[start:stop]], heard[start * HOP : stop * HOP]) for start, stop in spans],
            [tile[n] for tile in tiles[listening[n]]],
        )
        for n, spans in enumerate(turns)
    ]


@dataclass(frozen=True)
class Place:
    """Where the middle of an actor's tile is shown, and how tall it is, as shares of the picture."""

    actor: int
    x: float
    y: float = 0.5
    height: float = 0.46


class Take:
    """Actors speak, and then `camera(frame)` gives their places and `grade(image, frame)` the last touch."""

    fps = FPS

    def __init__(self, actors, seconds, width=640):
        self.actors, self.frames = actors, seconds * FPS
        self.width, self.height = width, width * 9 // 16
        self.tiles = [  # an actor who plays several parts gets another tempo in each, or they would be one person
            [
                actor.listening[to_and_fro(round(t * (1 + n // 3 / 7)) + 7 * n, len(actor.listening) - 1)]
                for t in range(self.frames)
            ]
            for n, actor in enumerate(actors)
        ]
        self.voices, self.music = np.zeros((len(actors), self.frames * HOP)), np.zeros(self.frames * HOP)
        self.speaking = np.zeros((len(actors), self.frames), bool)
        self.seats = [Place(n, (n + 0.5) / len(actors)) for n in range(len(actors))]
        self.camera, self.grade = lambda _: self.seats, lambda image, _: image
        self.wall = cache(lambda: room(self.width, self.height))
        self.backdrop = lambda _: self.wall()
        self.people = len(actors)
        self._lines = [cycle(actor.lines) for actor in actors]

    def say(self, actor, start, muted=False):
        """Their next line, if there is time for it. Returns the frame at which it ends."""
        line = next(self._lines[actor])
        spoken = line.spoken
        shown = range(max(spoken.start - 4, 0), min(spoken.stop + 4, len(line.pictures)))
        if (stop := start + len(shown)) <= self.frames:
            self.tiles[actor][start:stop] = line.pictures[shown.start : shown.stop]
            if not muted:
                voice = line.sound[shown.start * HOP : shown.stop * HOP]
                self.voices[actor, start * HOP : stop * HOP] = 0.04 * voice / voice.std()
                self.speaking[actor, start + spoken.start - shown.start :][: len(spoken)] = True
        return stop

    def converse(self, order, start=10, stop=None, muted=False):
        for actor in cycle(order):
            if start >= (stop or self.frames):
                break
            start = self.say(actor, start, muted) + 3
        return self

    @property
    def silence_from(self):
        return np.flatnonzero(self.speaking.any(0))[-1] + 8

    def speaker(self, frame):
        """Whoever spoke last, or else speaks first."""
        heard = np.flatnonzero(self.speaking.any(0))
        return self.speaking[:, heard[max(heard.searchsorted(frame, "right") - 1, 0)]].argmax()

    def times(self, _=None):
        return [frame / FPS for frame in range(self.frames)]

    def frames_at(self, _):
        for frame in range(self.frames):
            image = self.backdrop(frame).copy()
            for place in self.camera(frame):
                scale, corner = self._placed(place)
                tile = cv2.resize(self.tiles[place.actor][frame], None, None, scale, scale, cv2.INTER_AREA)
                x, y = corner.round().astype(int)
                target = image[max(y, 0) : max(y + len(tile), 0), max(x, 0) : max(x + tile.shape[1], 0)]
                target[:] = tile[max(-y, 0) :, max(-x, 0) :][: len(target), : target.shape[1]]
            yield av.VideoFrame.from_ndarray(self.grade(image, frame), "bgr24")

    def save(self, path, heard=None):
        """By default with mono sound."""
        heard = self.voices.sum(0, keepdims=True) + self.music if heard is None else heard
        hiss = np.random.default_rng(0).normal(0, 3e-4, heard.shape)
        return write(self, path, sound=heard + hiss, rate=RATE)

    def score(self, result, folder):
        """Average precision over every face that is wholly in the picture, and DER with the suite's collar."""
        size, boxes, rows = np.tile([self.width, self.height], 2), [actor.box for actor in self.actors], []
        for frame in range(self.frames):
            for place in self.camera(frame):
                scale, corner = self._placed(place)
                box = (scale * boxes[place.actor] + np.tile(corner, 2)) / size
                label = "SPEAKING_AUDIBLE" if self.speaking[place.actor, frame] else "NOT_SPEAKING"
                if box.min() >= 0 and box.max() <= 1:
                    rows.append(f"take,{frame / FPS},{','.join(map(str, box))},{label},face{place.actor}\n")
        (folder / "truth.csv").write_text("".join(rows))
        edges = np.argwhere(np.diff(self.speaking, prepend=False, append=False)).reshape(-1, 4)
        (folder / "truth.rttm").write_text(
            "".join(f"SPEAKER take 1 {a / FPS} {(b - a) / FPS} <NA> <NA> {n} <NA> <NA>\n" for n, a, _, b in edges)
        )
        precision = evaluate(result, folder / "truth.csv", video_id="take").average_precision
        return precision, evaluate(result, folder / "truth.rttm", collar=0.12, video_id="take").der

    def _placed(self, place):
        scale = place.height * self.height / TILE[1]
        return scale, np.array([place.x * self.width, place.y * self.height]) - scale * TILE / 2

    def moved(self, by):
        return [replace(seat, x=seat.x + by) for seat in self.seats]


def to_and_fro(step, last):
    return abs((step + last) % (2 * last) - last)
