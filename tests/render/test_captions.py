import numpy as np
import pytest

from support.builders import person, result
from support.playback import watch
from support.resaving import Source, painter, write
from support.testcard import write_card
from talkspot.media.probe import probe
from talkspot.render import lettering, render
from talkspot.result import Word

SKY_BLUE, ORANGE, GREY = (233, 180, 86), (0, 159, 230), 120  # BGR of the first two people, and the background
HIGH, LOW = (200, 20, 280, 110), (200, 150, 280, 240)


@pytest.fixture(scope="module")
def grey(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grey")
    source, plain = Source(write_card(folder / "card.mov")), np.full((270, 480, 3), GREY, np.uint8)
    return probe(write(source, folder / "grey.mp4", fps=10, size=(480, 270), paint=painter(lambda _: plain)))


def captioned(grey, path, text, box=HIGH, **options):
    """The words come every 0.4 s, and from 1.2 s on they are the second person's."""
    words = tuple(Word(0.4 * n, 0.4 * n + 0.3, word, first=n == 3) for n, word in enumerate(text.split()))
    people = person("P1", [(0, 1.2)], present=(0, 2.4), box=box), person("P2", [(1.2, 2.4)], present=(0, 2.4), box=None)
    render(result(*people, source=grey, words=words), path, captions=True, marks=False, **options)
    return watch(path)


def columns(image, colour):
    return np.flatnonzero((np.abs(image.astype(int) - colour).max(-1) < 30).any(0))


def drawn_rows(image):
    return np.flatnonzero((np.abs(image.astype(int) - GREY) > 40).any((1, 2)))


def test_the_current_word_is_marked_in_its_speakers_colour(grey, tmp_path):
    frames = captioned(grey, tmp_path / "out.mp4", "Good morning everyone. Hello")
    first, second, third = (columns(frames[time], SKY_BLUE) for time in (0.1, 0.5, 0.9))
    assert first.mean() + 30 < second.mean() < third.mean() - 30
    assert len(columns(frames[1.3], ORANGE)) > 20 and not len(columns(frames[1.3], SKY_BLUE))
    assert not len(drawn_rows(frames[2.3]))


@pytest.mark.parametrize("box", [HIGH, LOW])
def test_captions_keep_clear_of_the_face_and_the_bottom_fifth(grey, tmp_path, box):
    rows = drawn_rows(captioned(grey, tmp_path / "out.mp4", "Extraordinarily " * 3, box, end=0.4)[0.1])
    assert rows.max() < 0.8 * 270 and (rows.max() < box[1] or rows.min() > box[3])


def test_a_caption_moves_at_a_cut_to_keep_clear_of_the_face(grey, tmp_path):
    before, after = (120, 20, 360, 130), (120, 100, 360, 240)
    people = person("P1", [(0, 0.8)], present=(0, 0.8), box=before), person("P2", present=(0.8, 1.6), box=after)
    talk = result(*people, source=grey, words=(Word(0, 1.6, "Extraordinarily"),), cuts=(20,))
    render(talk, tmp_path / "out.mp4", captions=True, marks=False)
    frames = watch(tmp_path / "out.mp4")
    assert drawn_rows(frames[0.3]).min() > before[3] and drawn_rows(frames[1.3]).max() < after[1]


def test_a_part_and_a_persons_turns_have_their_own_words(grey, tmp_path):
    for options in ({"start": 1.2}, {"person": "P2"}):
        frames = captioned(grey, tmp_path / "out.mp4", "Good morning everyone. Hello", **options)
        assert len(columns(list(frames.values())[2], ORANGE)) > 20
        assert not any(len(columns(image, SKY_BLUE)) for image in frames.values())


@pytest.mark.skipif(not lettering.font_for("שלום"), reason="needs a font with Hebrew")
def test_a_right_to_left_line_starts_on_the_right(grey, tmp_path):
    frames = captioned(grey, tmp_path / "out.mp4", "שלום לכולם", end=0.8, warn=lambda _: None)
    assert columns(frames[0.1], SKY_BLUE).mean() > 240 > columns(frames[0.5], SKY_BLUE).mean()


def test_a_letter_that_no_font_has_gets_a_warning(grey, tmp_path, monkeypatch):
    monkeypatch.setattr(lettering, "_FONT_FOLDERS", ())
    with pytest.warns(UserWarning, match="no installed font has 好"):
        captioned(grey, tmp_path / "out.mp4", "Good: 好", end=0.6)
