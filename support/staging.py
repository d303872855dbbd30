"""Scenes for the eye, staged from the demo clip's three drawn people."""

import itertools
from functools import cache

import av
import cv2
import numpy as np

from talkspot import demo
from talkspot.media.geometry import Geometry
from talkspot.media.picture import Picture
from talkspot.models import Networks
from talkspot.vision.eye import Eye

WIDTH, HEIGHT = 640, 360
TALKS_FROM = [13, 123, 224]  # a frame from which each person talks for 40 frames or more
_CLIP_FRAMES = 280
_FACES = np.array([[137, 156], [323, 150], [504, 160]])  # their centres, at this size
networks = cache(Networks)


@cache
def clip():
    """The demo's pictures at half size."""
    with av.open(str(demo.VIDEO)) as container:
        frames = itertools.islice(container.decode(video=0), _CLIP_FRAMES)
        return [cv2.resize(frame.to_ndarray(format="bgr24"), (WIDTH, HEIGHT)) for frame in frames]


@cache
def truth():
    """(frames, 3, 7) box, mouth and speaking of each person in `clip`."""
    table = np.loadtxt(demo.TRUTH_CSV, delimiter=",", skiprows=1, usecols=range(2, 9)).reshape(-1, 3, 7)
    return table[:_CLIP_FRAMES] * [0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 1]


def talking(person, frame):
    """A picture of the clip in which this person talks."""
    return clip()[TALKS_FROM[person] + abs((frame + 40) % 80 - 40)]


def room(width=WIDTH, height=HEIGHT):
    blotches = np.random.default_rng(0).integers(90, 200, (9, 16, 3), np.uint8)
    return cv2.resize(blotches, (width, height), interpolation=cv2.INTER_CUBIC)


def put(image, person, frame, x, y, scale=1.0):
    """Paste a talking head and chest, with the face centred on (x, y)."""
    left, top = _FACES[person] - 70
    bust = talking(person, frame)[top - 10 : top + 200, left : left + 140]
    bust = cv2.resize(bust, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    place = np.array([[1, 0, round(x - 70 * scale)], [0, 1, round(y - 80 * scale)]], float)
    return cv2.warpAffine(bust, place, image.shape[1::-1], image, cv2.INTER_NEAREST, cv2.BORDER_TRANSPARENT)


def close_up(person, frame):
    return cv2.getRectSubPix(talking(person, frame), (256, 144), _FACES[person] + [0.0, 12.0]).repeat(2, 0).repeat(2, 1)


def filmed(image, x=0.0, y=0.0, turn=0.0, zoom=1.0):
    """The picture through a camera that has moved."""
    height, width, _ = image.shape
    camera = cv2.getRotationMatrix2D((width / 2, height / 2), turn, zoom)
    camera[:, 2] += x, y
    return cv2.warpAffine(image, camera, (width, height), borderMode=cv2.BORDER_REPLICATE)


def picture(image, time):
    height, width, _ = image.shape
    frame = av.VideoFrame.from_ndarray(cv2.cvtColor(image, cv2.COLOR_BGR2YUV_I420), "yuv420p")
    return Picture(frame, time, Geometry(width, height))


def watch(images, times=None, eye=None):
    """Everything that an eye sees in these pictures, by default 25 a second."""
    eye = eye or Eye(networks())
    for image, time in zip(images, (k / 25 for k in itertools.count()) if times is None else times, strict=False):
        eye.see(picture(image, time))
    eye.finish()
    return eye.take(eye.settled)


def spans(faces):
    """The first and last frame of each track, in order."""
    return sorted(tuple(faces.frame[faces.track == track][[0, -1]].tolist()) for track in np.unique(faces.track))
