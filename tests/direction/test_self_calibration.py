import numpy as np
import pytest

from support.rigs import TURN, WIDTH, conversation, turn
from talkspot.audio.binaural import binaural
from talkspot.errors import Unavailable
from talkspot.localisation import self_calibrate

SEATS, ORDER = np.array([130, 300, 520]), [0, 1, 2, 1, 0, 2] * 2


def calibrate(pair, speaking, mouths):
    return self_calibrate(binaural(pair), speaking, mouths, WIDTH)


def share_on_target(sound_map, pair, seats=SEATS, order=ORDER):
    points = sound_map.locate(binaural(pair))
    misses = points.position[:, 0] - np.array(seats)[order][points.frame // TURN]
    return np.average(np.abs(misses) < 25, weights=points.weight)


@pytest.mark.parametrize(("rig", "measure"), [("spaced", "delay"), ("head", "delay"), ("coincident", "level")])
def test_each_kind_of_rig_calibrates_itself(rig, measure):
    pair, speaking, mouths = conversation(SEATS, ORDER, rig)
    sound_map = calibrate(pair, speaking, mouths)
    assert measure in sound_map.describe()
    assert sound_map.error < 5
    assert share_on_target(sound_map, pair) > 0.95
    points = sound_map.locate(binaural(pair))
    assert points.weight.mean() == pytest.approx(1, abs=0.1)
    assert (np.diff(points.frame) >= 0).all()


@pytest.mark.parametrize(
    ("mix", "note"), [([[0, 1], [1, 0]], "swapped"), ([[1, 0], [0, -1]], "inverted"), ([[0.2, 0], [0, 1]], "delay")]
)
def test_miswired_channels_give_the_same_places(mix, note):
    pair, speaking, mouths = conversation(SEATS, ORDER)
    sound_map = calibrate(mix @ pair, speaking, mouths)
    assert note in sound_map.describe()
    assert share_on_target(sound_map, mix @ pair) > 0.95


def test_an_unseen_speaker_does_not_stand_in_for_a_silent_face():
    with pytest.raises(Unavailable, match="two places"):
        calibrate(*conversation([220, 420, -200], [1, 1, 2] * 3, "spaced"))


@pytest.mark.parametrize("labels", ["even", "all to a mime", "a third wrong"])
def test_poor_labels_leave_the_left_channel_on_the_left(labels):
    seats, order = [200, 440], [0, 0, 1] * 4  # symmetric, so the mirror image fits the sound as well
    pair, speaking, mouths = conversation(seats, order)
    if labels == "a third wrong":
        speaking[:, : 4 * TURN] = 1 - speaking[:, : 4 * TURN]
    else:
        speaking[:] = [[0.5], [0.5]] if labels == "even" else [[0], [1]]
    assert share_on_target(calibrate(pair, speaking, mouths), pair, seats, order) > 0.95


def test_an_unseen_talker_lands_outside_the_picture_though_a_face_mimes_to_them():
    pair, speaking, mouths = conversation([200, 440, -300], ORDER)
    speaking[0] += speaking[2]
    points = calibrate(pair, speaking[:2], mouths[:2]).locate(binaural(pair))
    assert np.median(points.position[speaking[2, points.frame] > 0]) < 0


def test_two_talkers_at_once_both_get_points_and_silence_gets_none():
    sound_map, random = calibrate(*conversation(SEATS, ORDER)), np.random.default_rng(1)
    both = sum(turn(x, "head", random) for x in SEATS[[0, 2]])
    x = sound_map.locate(binaural(both)).position
    assert (np.abs(x - SEATS[[0, 2]]) < 25).mean(0).min() > 0.2
    assert sound_map.locate(binaural(1e-3 * random.standard_normal(both.shape))).position.shape == (0, 1)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda pair: pair[[0, 0]], "same sound"),
        (lambda pair: pair[[0, 0]] * [[1], [-0.3]], "same sound"),
        (lambda pair: pair * [[1], [0]], "one channel is silent"),
        (lambda pair: np.array([pair[0], np.roll(pair[0], 5)]), "no direction"),
        (lambda pair: pair[:, :20_000], "too few"),
        (lambda pair: 0 * pair, "too few"),
    ],
)
def test_it_says_why_there_is_no_map(change, reason):
    pair, speaking, mouths = conversation(SEATS, ORDER)
    with pytest.raises(Unavailable, match=reason):
        calibrate(change(pair), speaking, mouths)


def test_there_is_no_map_with_no_face_or_nobody():
    pair, speaking, mouths = conversation(SEATS, ORDER)
    with pytest.raises(Unavailable, match="too few"):
        calibrate(pair, speaking, np.nan * mouths)
    with pytest.raises(Unavailable, match="too few"):
        calibrate(pair, speaking[:0], mouths[:0])


def test_there_is_no_map_when_the_camera_cuts_and_the_microphones_stay():
    seats, order = [150, 490], [0, 1] * 6
    pair, speaking, mouths = conversation(seats, order, "one each")
    close = slice(6 * TURN, None)
    mouths[:, close] = np.where(speaking[:, close, None], [320, 180], np.nan)
    with pytest.raises(Unavailable, match="camera cuts"):
        calibrate(pair, speaking, mouths)


def test_a_map_is_rejected_for_a_recording_from_another_rig():
    pair, speaking, mouths = conversation(SEATS, ORDER)
    sound_map = calibrate(pair, speaking, mouths)
    sound_map.validate(binaural(pair), speaking, mouths)
    with pytest.raises(Unavailable, match="another rig"):
        sound_map.validate(binaural(pair), speaking, mouths + 85)
    with pytest.raises(Unavailable, match="same sound"):
        sound_map.validate(binaural(pair[[0, 0]]), speaking, mouths)
