from dataclasses import replace
from fractions import Fraction
from xml.etree import ElementTree

import numpy as np
import pytest

from support.builders import conversation, person, result
from support.filming import RATE, babble, film
from support.playback import events, read_timeline
from support.resaving import write_sound
from talkspot.errors import TalkspotError
from talkspot.export import export
from talkspot.media.probe import probe
from talkspot.result import Word

SUFFIXES = ("otio", "xml", "edl")
FORMATS = pytest.mark.parametrize("suffix", SUFFIXES)


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    return film(tmp_path_factory.mktemp("talk") / "talk.mov", babble(10))


def written(talk, path, **options):
    assert export(talk, path, **options) == []
    return read_timeline(path, talk.source.frame_rate or 25)


@FORMATS
def test_the_source_is_cut_at_its_turns_and_markers_carry_the_words(video, suffix):
    words = Word(0.5, 1, "Fish"), Word(1, 1.5, "& <chips>?"), Word(3.5, 4, "Très"), Word(4, 4.5, "bien.")
    talk = conversation(("Ann", "Zoë <b>", "P3"), source=probe(video), words=words)
    timeline = written(talk, video.with_name(f"show.{suffix}"))
    cuts = [("Ann", 0, 65), ("Zoë <b>", 65, 75), ("P3", 140, 60), ("Ann", 200, 50)]
    for track in timeline.tracks:
        assert events(track) == [(name, "talk.mov", start, length) for name, start, length in cuts]
    assert len(timeline.tracks) == 2
    markers = [marker for clip in timeline.video_tracks()[0].find_clips() for marker in clip.markers]
    expected = [("Ann: Fish & <chips>?", 10), ("Zoë <b>: Très bien.", 65), ("P3", 140), ("Ann", 200)]
    assert [(marker.name, marker.marked_range.start_time.value) for marker in markers] == expected


@FORMATS
def test_one_persons_turns_follow_each_other(video, suffix):
    timeline = written(conversation(source=probe(video)), video.with_name(f"one.{suffix}"), person="P1")
    assert events(timeline.video_tracks()[0]) == [("P1", "talk.mov", 8, 69), ("P1", "talk.mov", 198, 44)]
    assert timeline.duration().value == 113


def test_a_part_has_its_own_timeline_and_subtitles(video, tmp_path):
    talk = conversation(source=probe(video), words=(Word(0.5, 1, "Early."), Word(4, 5, "Later.")))
    timeline = written(talk, tmp_path / "part.otio", start=3.2, end=6)
    assert [(name, *frames) for name, _, *frames in events(timeline.tracks[0])] == [("P2", 80, 60), ("P3", 140, 10)]
    assert timeline.tracks[0][1].markers[0].marked_range == timeline.tracks[0][1].source_range
    export(talk, tmp_path / "part.srt", rendered=True, start=3.2, end=6)
    assert (tmp_path / "part.srt").read_text().split() == ["1", "00:00:00,800", "-->", "00:00:01,800", "P2:", "Later."]


@pytest.mark.parametrize(
    ("rate", "timecode", "first"),
    [
        (Fraction(24_000, 1001), "01:00:00:00", 86_400),
        (Fraction(25), "10:00:00:05", 900_005),
        (Fraction(30_000, 1001), "01:00:00;00", 107_892),
        (Fraction(30_000, 1001), "01:00:00:00", 108_000),
        (Fraction(60_000, 1001), "01:00:00;00", 215_784),
        (Fraction(60_000, 1001), None, 0),
    ],
)
def test_every_cut_of_an_hour_is_on_the_nearest_frame_from_the_sources_timecode(tmp_path, rate, timecode, first):
    source = replace(probe(film(tmp_path / "talk.mov", babble(0.5), fps=rate, timecode=timecode)), duration=3600)
    starts = np.arange(0, 90_000, 997)  # on the result's grid
    people = (person(f"P{n + 1}", [(t / 25, t / 25 + 9) for t in starts[n::2]], present=(0, 3600)) for n in (0, 1))
    talk, frames = result(*people, source=source), [round(Fraction(int(t), 25) * rate) for t in (*starts, 90_000)]
    for suffix in SUFFIXES:
        timeline = written(talk, path := tmp_path / f"show.{suffix}")
        for track in timeline.tracks:
            assert [event[2:] for event in events(track)] == list(
                zip(np.add(frames[:-1], first), np.diff(frames), strict=True)
            )
        assert timeline.duration().rate == pytest.approx(float(rate), abs=1e-9)
        if suffix != "otio":
            assert (timecode or "00:00:00:00") in path.read_text()
        if suffix != "edl":
            assert timeline.global_start_time.value == first
    assert ("NON-DROP" in path.read_text()) == (";" not in (timecode or ""))


def test_the_xml_has_the_picture_size_and_a_track_for_each_channel(tmp_path):
    source = probe(film(tmp_path / "my talk #1.mov", babble(10), tracks=(2, 1)), audio_track=0)
    assert [track.enabled for track in written(conversation(source=source), tmp_path / "a.otio").audio_tracks()] == [
        True,
        False,
    ]
    export(conversation(source=source), tmp_path / "cuts" / "show.xml")
    sequence = ElementTree.parse(tmp_path / "cuts" / "show.xml").find(".//sequence")
    for about in (sequence.find("media/video/format"), sequence.find(".//file/media/video")):
        assert [about.findtext(f"samplecharacteristics/{side}") for side in ("width", "height")] == ["160", "96"]
    tracks = sequence.findall("media/audio/track")
    found = [(track.findtext("clipitem/sourcetrack/trackindex"), track.findtext("enabled")) for track in tracks]
    assert found == [("1", "TRUE"), ("2", "TRUE"), ("3", "FALSE")]
    assert sequence.findtext(".//file/pathurl") == "../my%20talk%20%231.mov"
    assert len({item.get("id") for item in sequence.iter("clipitem")}) == 16


def test_the_xml_links_each_clip_with_its_sound(tmp_path):
    export(conversation(source=probe(film(tmp_path / "talk.mov", babble(10), tracks=(2,)))), tmp_path / "show.xml")
    media = ElementTree.parse(tmp_path / "show.xml").find(".//sequence/media")
    turns = list(zip(*(track.findall("clipitem") for track in media.iterfind("*/track")), strict=True))
    assert [len(items) for items in turns] == [3] * 4
    for items in turns:
        for links in (item.findall("link") for item in items):
            assert [link.findtext("linkclipref") for link in links] == [item.get("id") for item in items]
            places = ([part.text for part in link][1:] for link in links)
            assert tuple(media.find("{}/track[{}]/clipitem[{}]".format(*place)) for place in places) == items


@FORMATS
def test_microphones_in_files_of_their_own_are_laid_in_step(video, tmp_path, suffix):
    files = [write_sound(tmp_path / f"{name}.wav", babble(n)[None], RATE) for name, n in (("long", 12), ("short", 4))]
    timeline = written(conversation(source=probe(video, audio=files, audio_offset=-1)), tmp_path / f"show.{suffix}")
    long, short = map(events, timeline.audio_tracks())
    assert [event[1:] for event in long] == [("long.wav", *span) for span in ((25, 65), (90, 75), (165, 60), (225, 50))]
    assert [event[1:] for event in short] == [("short.wav", 25, 65), ("short.wav", 90, 10)]


@FORMATS
def test_a_recording_with_no_picture_gives_sound_only(tmp_path, suffix):
    talk = conversation(source=probe(write_sound(tmp_path / "talk.wav", babble(10)[None], RATE)))
    (track,) = written(talk, tmp_path / f"show.{suffix}").tracks
    assert track.kind == "Audio" and [name for name, *_ in events(track)] == ["P1", "P2", "P3", "P1"]
    with pytest.raises(TalkspotError, match=r"talk\.wav: has no picture"):
        export(talk, tmp_path / f"show.{suffix}", cameras={"P1": "ann.mp4"})


@FORMATS
def test_a_silent_part_is_one_clip_at_its_own_timecode(video, tmp_path, suffix):
    timeline = written(replace(result(source=probe(video)), frames=range(50, 100)), tmp_path / f"show.{suffix}")
    assert [(name, *frames) for name, _, *frames in events(timeline.video_tracks()[0])] == [("talk", 50, 50)]
    assert str(video) not in (tmp_path / f"show.{suffix}").read_text()


def test_other_formats_refuse_the_options_of_an_edit(tmp_path):
    with pytest.raises(TalkspotError, match="are for timelines"):
        export(conversation(), tmp_path / "turns.csv", person="P1")
