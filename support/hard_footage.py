"""The footage that trips other tools. Each scene takes three actors or more, and a length in seconds."""

import cv2
import numpy as np

from support.acting import FPS, RATE, TILE, Place, Take

SCENES = {}


def scene(function):
    SCENES[function.__name__] = function
    return function


def close_up(actor):
    return [Place(actor, 0.5, height=1.43)]  # the tile fills the picture


@scene
def plain(actors, seconds):
    return Take(actors[:3], seconds).converse([0, 1, 2, 1, 0, 2])


@scene
def dim_reverse_shots(actors, seconds):
    """Never seen together, in a quarter of the light, with grain and little colour. Each cut comes 0.3 s late."""
    take = Take(actors[:2], seconds).converse([0, 1])
    grain = np.random.default_rng(0).normal(0, 1.5, (take.height + 50, take.width, 1)).astype(np.float32)
    tint = (0.25 * (0.3 * np.eye(3) + 0.7 / 3) * [[1.1], [1], [0.9]]).astype(np.float32)
    take.camera = lambda frame: close_up(take.speaker(frame - 8))
    take.grade = lambda image, t: cv2.convertScaleAbs(cv2.transform(image, tint) + grain[7 * t % 50 :][: take.height])
    return take


@scene
def short_shots(actors, seconds):
    """A cut every 0.6 s: everyone, the speaker, a listener, the speaker."""
    take = plain(actors, seconds)

    def camera(frame):
        shot = frame // 15
        return close_up((take.speaker(15 * shot) + (shot % 4 == 2)) % 3) if shot % 4 else take.seats

    take.camera = camera
    return take


@scene
def mouthing_face(actors, seconds):
    """The one in the middle talks throughout with the sound muted, for the first 2 s into silence."""
    return Take(actors[:3], seconds).converse([0, 2], start=2 * FPS).converse([1], start=0, muted=True)


@scene
def music(actors, seconds):
    """Plucked chords and a drum, 6 dB under the speech, and alone for the first 2 s."""
    take = Take(actors[:3], seconds).converse([0, 1, 2], start=2 * FPS)
    random, time = np.random.default_rng(0), np.arange(RATE // 2) / RATE
    beats = []
    for root in random.choice([0, 5, 7, 9], 2 * seconds):
        pitches = 131 * 2 ** ((root + np.array([0, 4, 7, 12 + random.choice([0, 4, 7])])) / 12)
        chord = sum(np.sin(2 * np.pi * k * pitch * time) / k for pitch in pitches for k in range(1, 9))
        beats.append(chord * np.exp(-3 * time) + 2 * random.normal(size=len(time)) * np.exp(-40 * time))
    take.music = 0.02 * np.hstack(beats) / np.std(beats)
    return take


@scene
def late_entry(actors, seconds):
    """The third walks in before the middle."""
    take = Take(actors[:3], seconds)
    enters = take.frames * 2 // 5
    take.converse([0, 1], stop=enters).converse([2, 0, 1], start=max(take.silence_from, enters + FPS))
    take.camera = lambda t: [*take.seats[:2], take.moved(0.4 * np.clip((enters - t) / FPS + 1, 0, 1))[2]]
    return take


@scene
def similar_voices(actors, seconds):
    return Take([actors[0], actors[0].double()], seconds).converse([0, 1])


@scene
def panning_camera(actors, seconds):
    """To and fro every 6 s, so far that the outer two leave the picture in turn."""
    take = plain(actors, seconds)
    shifts = 0.3 * np.sin(2 * np.pi * np.arange(take.frames) / (6 * FPS))
    take.camera = lambda frame: take.moved(shifts[frame])
    take.backdrop = lambda frame: np.roll(take.wall(), round(shifts[frame] * take.width), 1)
    return take


@scene
def crowd(actors, seconds):
    """Thirty faces, of which three speak."""
    pool = [*actors, *(actor.double() for actor in actors)]
    take = Take([pool[n % len(pool)] for n in range(30)], seconds, width=1280).converse([0, 1, 2])
    take.seats = [Place(n, (11 * n % 30 % 6 + 0.5) / 6, (11 * n % 30 // 6 + 0.5) / 5, 0.2) for n in range(30)]
    return take


@scene
def three_at_once(actors, seconds):
    """Each speaks alone, and then all together."""
    take = Take(actors[:3], seconds)
    start = 10
    while start < take.frames:
        for actor in range(3):
            start = take.say(actor, start) + 3
        start = max(take.say(actor, start + 4 * actor) for actor in range(3)) + 3
    return take


@scene
def photo(actors, seconds):
    """Between the two who talk."""
    take = Take(actors[:3], seconds).converse([0, 2])
    take.tiles[1], take.people = take.tiles[1][:1] * take.frames, 2
    return take


@scene
def voice_with_no_face(actors, seconds):
    take = plain(actors, seconds)
    take.seats = [Place(0, 0.3), Place(1, 0.7), Place(2, 1.6)]
    return take


@scene
def head_turns_away(actors, seconds):
    """The first actor shows the back of their head for the middle third, and speaks meanwhile."""
    take = Take(actors[:2], seconds).converse([0, 1])
    box, third = actors[0].box, take.frames // 3
    angles = np.interp(np.arange(take.frames), [third, third + 12, 2 * third, 2 * third + 12], [0, 2.4, 2.4, 0])
    take.tiles[0] = [
        turned(tile, box, angle) if angle else tile for tile, angle in zip(take.tiles[0], angles, strict=True)
    ]
    return take


def turned(tile, box, angle):
    """The head as a ball with the face on its front and hair on its back, turned about the neck."""
    centre, radius = (box[:2] + box[2:]) / 2, 0.58 * (box[2:] - box[:2])
    y, x = np.mgrid[: TILE[1], : TILE[0]].astype(np.float32)
    half = radius[0] * np.sqrt((1 - ((y - centre[1]) / radius[1]) ** 2).clip(1e-6))
    head, longitude = np.abs(x - centre[0]) < half, np.arcsin(((x - centre[0]) / half).clip(-1, 1)) - angle
    shown = np.where(head, centre[0] + half * np.sin(longitude), x).astype(np.float32)
    image = cv2.remap(tile, shown, y, cv2.INTER_LINEAR)
    hair = head & (longitude < -1.3)
    image[hair] = np.outer(1 + 0.25 * np.sin(40 * longitude[hair] + y[hair] / 9), (30, 40, 60))
    return image
