import numpy as np
import pytest

from talkspot.audio.points import SoundPoints
from talkspot.errors import TalkspotError
from talkspot.localisation.windows import WindowSettings, localise

SEATS = np.array([[100.0, 200], [330, 150], [540, 220]])
FRAMES = 25  # two windows and a half


def scene(sources, seats=SEATS, d=2, rate=3):
    """Points about each source in every frame, a tenth of them outliers; and faces that never move."""
    random = np.random.default_rng(0)
    position = np.tile(np.reshape(sources, (-1, 2)), (rate * FRAMES, 1)).astype(float)
    position += 12 * random.standard_normal(position.shape)
    position[::10] = random.uniform(0, 640, position[::10].shape)
    frame = np.arange(FRAMES).repeat(rate * len(sources))
    return SoundPoints(frame, position[:, :d], np.ones(len(frame))), seats[:, None].repeat(FRAMES, 1)


@pytest.mark.parametrize("d", [1, 2])
@pytest.mark.parametrize("speakers", [[], [1], [0, 2]])
def test_speakers_are_told_from_silent_faces_and_placed_at_their_lips(speakers, d):
    points, mouths = scene(SEATS[speakers], d=d)
    speaking, placed = localise(points, mouths, 640, WindowSettings())
    assert ((speaking >= 0.5) == np.isin(range(3), speakers)[:, None]).all()
    assert np.abs(placed - mouths).max() < 5


def test_sound_far_from_every_face_makes_nobody_speak():
    assert localise(*scene([[-200, 200]]), 640, WindowSettings())[0].max() < 0.2


def test_of_two_faces_in_one_cluster_only_one_speaks():
    speaking, _ = localise(*scene([[300, 200]], np.array([[300.0, 200], [304, 200]])), 640, WindowSettings())
    assert (speaking >= 0.5).tolist() == [[True] * FRAMES, [False] * FRAMES]


def test_an_unseen_face_is_silent_and_has_no_mouth():
    points, mouths = scene(SEATS[[1]])
    mouths[1, 10:20] = np.nan
    speaking, placed = localise(points, mouths, 640, WindowSettings())
    assert (speaking[1] >= 0.5).tolist() == [True] * 10 + [False] * 10 + [True] * 5
    assert np.isnan(placed[1, 10:20]).all()


def test_the_size_of_the_picture_does_not_matter():
    points, mouths = scene(SEATS[[0, 2]])
    large = SoundPoints(points.frame, 4 * points.position, points.weight)
    expected = localise(points, mouths, 640, WindowSettings())[0]
    assert localise(large, 4 * mouths, 2560, WindowSettings())[0] == pytest.approx(expected)


def test_the_printed_rule_finds_one_speaker_but_asks_too_much_of_two():
    one = localise(*scene(SEATS[[2]], rate=4), 640, WindowSettings.paper())[0]
    assert (one[:, 0] >= 0.5).tolist() == [False, False, True]
    two = scene(SEATS[[0, 2]], rate=1)
    assert (localise(*two, 640, WindowSettings.paper())[0][[0, 2]] >= 0.5).mean() < 0.5
    assert localise(*two, 640, WindowSettings())[0][[0, 2]].min() >= 0.5


@pytest.mark.parametrize("seconds", [0, -1, 60, float("nan")])
def test_a_senseless_window_is_refused(seconds):
    with pytest.raises(TalkspotError, match="window must last"):
        WindowSettings(seconds)
