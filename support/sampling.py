"""Observations drawn from the temporal model itself, with the states that made them."""

from dataclasses import dataclass, replace
from types import SimpleNamespace

import numpy as np

from talkspot.arrays import runs
from talkspot.audio.binaural import Binaural
from talkspot.audio.points import SoundPoints
from talkspot.audio.segments import Segments
from talkspot.audio.signature import BANDS, ITEMS, Signatures
from talkspot.clock import SAMPLES_PER_FRAME
from talkspot.features.observations import Observations
from talkspot.features.synchrony import Synchrony
from talkspot.inference.cues.cue import Scene
from talkspot.inference.face_table import FaceTable
from talkspot.inference.model import TemporalModel
from talkspot.inference.statistics import PriorStatistics
from talkspot.vision.sightings import Faces, Looks, Motion, Sightings

SPEECH = (0.008, 0.03)  # the chances of switching on and off
DIFFUSION = (0.2, 12.0)
FACE_ERROR, SOUND_ERROR = 1.5, 20.0
LIP_MEANS = (-2.9, -0.8)


@dataclass
class Draw:
    speaking: np.ndarray  # (T, N)
    visible: np.ndarray
    moving: np.ndarray
    position: np.ndarray  # (T, N, 2)
    observations: Observations
    screen: FaceTable
    synchrony: Synchrony
    sound_map: object

    def model(self, start):
        """A model that sets out from P(speaking) = `start`, and the scene for its cues."""
        model = TemporalModel(self.screen, start)
        memory = PriorStatistics([{}] * start.shape[1])
        owners = self.observations.segments.sum(start) + 1e-3
        owners /= owners.sum(1, keepdims=True)
        parts = self.observations, self.screen, self.synchrony, memory, model.belief
        return model, Scene(*parts, owners=owners, sound_map=self.sound_map)


def draw(frames=1000, people=3, seed=0, speech=SPEECH, mimes=(), unseen=()):
    random = np.random.default_rng(seed)
    speaking = _chains(random, frames, people, *speech)
    speaking &= speaking.cumsum(1) <= 3
    visible, moving = _chains(random, frames, people, 0.03, 0.002), _chains(random, frames, people, 0.005, 0.04)
    visible[:, list(unseen)] = False
    steps = random.normal(size=(frames, people, 2)) * np.sqrt(np.take(DIFFUSION, moving))[..., None]
    position = np.c_[np.linspace(60, 580, people), np.full(people, 180)] + steps.cumsum(0) - steps

    frame, person = np.nonzero(visible & (random.random(visible.shape) < 0.97))
    mouth = position[frame, person] + random.normal(0, FACE_ERROR, (len(frame), 2))
    busy = speaking[frame, person] | np.isin(person, mimes)
    faces = Faces(
        frame=frame,
        track=person,
        box=np.tile(mouth, 2) + np.array([-300, -400, 300, 200]),  # so large that nobody counts as walking about
        mouth=mouth,
        score=np.ones(len(frame)),
        pose=np.zeros((len(frame), 3)),
        lip_motion=(np.exp(np.take(LIP_MEANS, busy) + random.normal(0, 0.3, len(frame))) - 0.03).clip(0),
        lips=np.zeros((len(frame), 0)),
        lip_quality=np.ones(len(frame)),
    )
    row = np.full((frames, people), -1)
    row[frame, person] = np.arange(len(frame))
    in_step = np.where(speaking[frame, person], 0.08, -0.08) + random.normal(0, 0.4, len(frame))
    sounds = _points(random, speaking, position[..., :1], SOUND_ERROR)
    points = SoundPoints(*sounds, np.ones(len(sounds[0])))

    scores = 3 * np.eye(3)[speaking.sum(1).clip(max=2)] + random.normal(size=(frames, 3))
    count = np.exp(scores) / np.exp(scores).sum(1, keepdims=True)
    timbres = random.normal(0, 0.3, (people, 40))
    observations = Observations(
        size=(640, 360),
        sightings=Sightings(
            faces, Looks(*np.zeros((6, 0), int)), Motion(*_points(random, moving, position, 25)), np.zeros(0, int), {}
        ),
        samples=np.float32(np.random.default_rng(seed).normal(size=(2, frames * SAMPLES_PER_FRAME))),
        mels=np.exp(timbres[_someone(random, speaking, 4)] + random.normal(size=(frames, 4, 40))),
        count=count,
        segments=_segments(random, speaking),
        signatures=_signatures(random, speaking),
        binaural=Binaural(*np.zeros((3, 1, 0))),
    )
    sound_map = SimpleNamespace(locate=lambda _: points, point_error=40.0, describe=lambda: "drawn")
    screen = FaceTable(faces, row, np.zeros(0, int), np.array([640, 360]))
    return Draw(
        speaking,
        visible,
        moving,
        position,
        observations,
        screen,
        Synchrony(in_step, np.zeros(frames, int), (0.0, 0.0)),
        sound_map,
    )


def in_mono(drawn):
    return replace(drawn, observations=replace(drawn.observations, signatures=None, binaural=None))


def _chains(random, frames, people, rise, fall):
    on = np.empty((frames, people), bool)
    on[0] = random.random(people) < rise / (rise + fall)
    for t in range(1, frames):
        on[t] = random.random(people) < np.where(on[t - 1], 1 - fall, rise)
    return on


def _points(random, active, position, error):
    counts = random.poisson(random.gamma(np.where(active, 3, 0.05)))
    frame, person = (index.ravel().repeat(counts.ravel()) for index in np.indices(active.shape))
    weight = random.gamma(2, 0.5, (len(frame), 1))
    return frame, position[frame, person] + random.normal(0, error, (len(frame), position.shape[2])) / np.sqrt(weight)


def _someone(random, speaking, items):
    """(T, items) one of those who speak; anyone in a silence."""
    return (random.random((len(speaking), items, speaking.shape[1])) + speaking[:, None]).argmax(2)


def _segments(random, speaking):
    alone = speaking & (speaking.sum(1, keepdims=True) == 1)
    turns = [(a, b, n) for n, column in enumerate(alone.T) for a, b in runs(column)]
    parts = np.array(sorted((t, min(t + 40, b), n) for a, b, n in turns for t in range(a, b - 5, 40)))
    noise = random.normal(size=(len(parts), 256)) * np.sqrt(0.2 * 40 / (parts[:, 1] - parts[:, 0]))[:, None]
    own = random.normal(size=(speaking.shape[1], 256)) * np.sqrt(0.22)
    voices = 0.7 * random.normal(size=256) + own[parts[:, 2]] + noise
    return Segments(parts[:, :2], voices / np.linalg.norm(voices, axis=1, keepdims=True), np.zeros((len(parts),) * 2))


def _signatures(random, speaking):
    band = random.integers(BANDS, size=(len(speaking), ITEMS))
    delay = np.linspace(-0.1, 0.1, speaking.shape[1])[_someone(random, speaking, ITEMS)]
    z = np.stack([np.ones(band.shape), np.exp(1j * delay * band)], 2) + random.normal(0, 0.3, (*band.shape, 2, 2)) @ [
        1,
        1j,
    ]
    z *= speaking.any(1)[:, None, None] / np.linalg.norm(z, axis=2, keepdims=True)
    return Signatures(band, z.astype(np.complex64))
