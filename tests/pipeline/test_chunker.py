"""Where a recording is cut, with an eye that sees a set number of faces."""

from dataclasses import fields
from itertools import pairwise

import numpy as np
import pytest

from talkspot.clock import SAMPLE_RATE, SAMPLES_PER_FRAME
from talkspot.features.chunker import Chunker
from talkspot.features.extractor import FeatureExtractor
from talkspot.features.tuning import TUNING
from talkspot.media.samples import Samples
from talkspot.vision.sightings import Faces, Looks, Motion, Sightings


class Crowd:
    def __init__(self, faces, settled):
        self.faces, self.settled, self.taken = faces, settled, 0

    def finish(self):
        pass

    def take(self, until):
        frame, track = np.divmod(np.arange(self.taken * self.faces, until * self.faces), self.faces or 1)
        self.taken, none = until, np.zeros(0, int)
        faces = Faces(frame, *[track] * (len(fields(Faces)) - 1))
        return Sightings(faces, Looks(*[none] * len(fields(Looks))), Motion(none, none), none, {})


def cut(seconds, faces, settled=10**9):
    """The parts, each with the seconds that had been read when it came. A sample's value is its frame."""
    extractor = FeatureExtractor(Crowd(faces, settled), 1, 0)
    starts = range(0, seconds * SAMPLE_RATE, SAMPLE_RATE)
    sound = (Samples(at, np.float32(np.arange(at, at + SAMPLE_RATE)[None] // SAMPLES_PER_FRAME)) for at in starts)
    return [(part, extractor.heard / SAMPLE_RATE) for part in Chunker(extractor).cut(sound)]


@pytest.mark.parametrize(
    ("seconds", "faces", "lengths"),
    [(1, 4, [1]), (119, 4, [119]), (120, 4, [90, 30]), (250, 0, [90, 90, 70]), (100, 64, [39, 39, 22])],
)
def test_the_parts_keep_each_frame_once_and_are_shorter_in_a_crowd(seconds, faces, lengths):
    parts = [part for part, _ in cut(seconds, faces)]
    kept = [part.chunk.frames[part.kept] for part in parts]
    assert [len(frames) / 25 for frames in kept] == lengths
    assert [frame for frames in kept for frame in frames] == list(range(seconds * 25))
    assert [part.last for part in parts] == [False] * (len(parts) - 1) + [True]
    for chunk in (part.chunk for part in parts):
        assert chunk.samples[0, ::SAMPLES_PER_FRAME].tolist() == list(chunk.frames)
        assert len(chunk.sightings.faces) == faces * len(chunk.frames)
    for before, after in pairwise(parts):
        assert before.chunk.frames.stop - after.chunk.frames.start == 2 * TUNING.step


def test_sound_does_not_heap_up_while_the_first_picture_is_awaited():
    assert [read for _, read in cut(400, 0, settled=0)][:3] == [190, 280, 370]
