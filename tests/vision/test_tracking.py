import cv2
import numpy as np
import pytest

from support.staging import put, room, spans, watch
from talkspot.vision import boxes


@pytest.mark.parametrize("front", [2, 1], ids=["unalike", "twins"])
def test_people_who_cross_do_not_swap(front):
    faces = watch(put(put(room(), 1, k, 120 + 6 * k, 150), front, k, 520 - 6 * k, 155) for k in range(66)).faces
    for track in set(faces.track):
        own = faces[faces.track == track]
        x = boxes.centre(own.box)[:, 0]
        assert min(abs(x - (120 + 6 * own.frame)).max(), abs(x - (520 - 6 * own.frame)).max()) < 35
    count = np.bincount(faces.frame)
    assert (count[:20] == 2).all() and (count[31:36] == 1).all() and (count[50:] == 2).all()


def test_a_hidden_face_has_no_rows_and_then_the_same_track():
    def scene(k):
        image = put(room(), 0, k, 300, 150, scale=0.5)
        top = 105 + 20 * max(abs(k - 27) - 7, 0)  # a board rises in front of it, and sinks
        return cv2.rectangle(image, (260, top), (340, 360), (90, 120, 90), -1)

    faces = watch(map(scene, range(50))).faces
    assert spans(faces) == [(0, 49)]
    assert not set(faces.frame) & set(range(20, 35))
    assert len(faces) >= 28


def test_a_head_whose_face_no_longer_shows_keeps_its_track_and_a_mouth():
    def scene(k):
        image = put(room(), 0, k, 300 + k, 150)
        hair = cv2.ellipse(image.copy(), (300 + k, 146), (52, 58), 0, 0, 360, (40, 68, 135), -1)
        edge = 248 + k + 8 * max(k - 20, 0)  # hair sweeps across the face, as when a head turns away
        return np.hstack([hair[:, :edge], image[:, edge:]])

    faces = watch(map(scene, range(60))).faces
    assert spans(faces) == [(0, 59)]
    assert faces.lip_quality[:20].min() > 0.9
    assert not faces.lip_quality[40:].any()
    assert faces.mouth[-1] - faces.mouth[0] == pytest.approx([59, 0], abs=20)


def test_a_face_that_enters_late_is_found_within_half_a_second_and_ends_when_it_leaves():
    path = np.r_[[-100] * 20, np.arange(-100, 100, 10), np.arange(100, -120, -10)]
    ((first, last),) = spans(watch(put(room(), 2, k, x, 150) for k, x in enumerate(path)).faces)
    whole, any_part = np.flatnonzero(path > 37), np.flatnonzero(path > -37)
    assert any_part[0] <= first <= whole[0] + 12
    assert whole[-1] <= last <= any_part[-1] + 1


def test_another_face_in_one_pane_of_a_split_screen_starts_another_track():
    sightings = watch(put(put(room(), 0, k, 150, 150), 1 if k < 15 else 2, k, 450, 150) for k in range(30))
    assert spans(sightings.faces) == [(0, 14), (0, 29), (15, 29)]
    assert not len(sightings.cuts)
