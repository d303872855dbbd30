"""Of a file's sound tracks, the microphones are read side by side, and the rest are left out."""

import numpy as np
import pytest
import soundfile
from av.stream import Disposition
from typer.testing import CliRunner

import talkspot
from support.resaving import Source, write_tracks
from support.rooms import RATE, heard, voice
from talkspot import demo
from talkspot.cli import app
from talkspot.media.decode import sound
from talkspot.media.live.reader import open_live
from talkspot.media.probe import probe

SECONDS = 16
FIRST, SECOND = [(0, 3), (8, 11.5)], [(3.3, 8.2), (12, 16)]
ANN, BO = voice(FIRST, SECONDS, pitch=210), voice(SECOND, SECONDS, pitch=120)
MIX = ANN + BO
DUB = voice(FIRST, SECONDS, pitch=170) + voice(SECOND, SECONDS, pitch=95)
NARRATOR = voice([(0, SECONDS)], SECONDS, pitch=150)
HISS = 1e-4 * np.random.default_rng(0).normal(size=len(MIX))
LAPELS = [ANN + 0.2 * heard(BO, 1, 1)[0] + HISS, 0.4 * (BO + 0.2 * heard(ANN, 2, 1)[0]) + HISS[::-1]]
PAIR = list(heard(ANN, 1) + heard(BO, 2))


def chosen(recording):
    """The tracks that are used, and those in doubt."""
    return list(recording.joined_tracks or [recording.audio_track]), list(recording.doubtful_tracks)


CASES = {
    "in turns": ([ANN, BO], [0, 1], []),
    "a call, with one side quiet and in stereo": ([ANN + HISS, np.array([BO, BO]) / 20], [0, 1], []),
    "cross-talk": (LAPELS, [0, 1], []),
    "a close pair": (PAIR, [0, 1], []),
    "the mix first": ([MIX, ANN, BO], [1, 2], []),
    "the mix last": ([*LAPELS, sum(LAPELS)], [0, 1], []),
    "the mix and one of its parts": ([MIX, BO], [0], []),
    "a late, quiet copy": ([MIX, np.roll(MIX, 300) / 4], [0], []),
    "a copy in mono": ([np.array(PAIR), sum(PAIR) / 2], [0], []),
    "unused inputs": ([ANN, 0 * ANN, BO, HISS], [0, 2], []),
    "a silent default": ([HISS, MIX], [1], []),
    "all silent": ([HISS, 0 * HISS], [0], []),
    "a dub": ([MIX, DUB], [0], [1]),
    "microphones and a dub": ([*LAPELS, DUB], [0, 1], [2]),
    "a commentary": ([MIX, NARRATOR + MIX / 5], [0], [1]),
    "a voice added in the pauses": ([ANN, MIX], [0], [1]),
    "a commentary on steady noise": ([500 * HISS, NARRATOR], [0], [1]),
}


@pytest.mark.parametrize("name", CASES)
def test_the_content_decides(short_card, tmp_path, name):
    sounds, used, doubtful = CASES[name]
    recording = probe(write_tracks(short_card, tmp_path / "a.mp4", sounds, RATE))
    assert chosen(recording) == (used, doubtful)
    assert recording.channels == sum(len(np.atleast_2d(sounds[track])) for track in used)


@pytest.mark.parametrize(
    ("sounds", "tags", "doubtful"),
    [
        ([MIX, DUB], {"language": "spa"}, []),
        ([MIX, NARRATOR], {"title": "Director's commentary"}, []),
        ([ANN, BO], {"disposition": Disposition.visual_impaired}, []),
        ([ANN, BO], {"language": "spa"}, [1]),  # the tag and the content disagree
    ],
)
def test_tags_settle_what_a_track_is(short_card, tmp_path, sounds, tags, doubtful):
    assert chosen(probe(write_tracks(short_card, tmp_path / "a.mkv", sounds, RATE, "flac", **tags))) == ([0], doubtful)


def test_joined_tracks_are_read_side_by_side_unless_one_is_chosen(short_card, tmp_path):
    path = write_tracks(short_card, tmp_path / "a.mov", [ANN, np.array([BO, -BO]), DUB], RATE, "pcm_f32le")
    for options, expected in ({}, [ANN, BO, -BO]), ({"audio_track": 0}, [ANN]), ({"audio_track": 2}, [DUB]):
        recording = probe(path, **options)
        part = np.hstack([block.data for block in sound(recording, start=2, end=5, warn=pytest.fail)])
        assert np.allclose(part, np.array(expected)[:, 2 * RATE : 5 * RATE], atol=1e-6)
        assert bool(recording.warnings) == (not options)
    warnings = []
    with open_live(path, warn=warnings.append) as live:
        assert live.recording.joined_tracks == (0, 1)
    assert warnings == probe(path).warnings


@pytest.mark.parametrize(("name", "codec"), [("a.mov", "pcm_s16le"), ("a.mkv", "flac"), ("a.ts", "mp2")])
def test_someone_who_speaks_once_in_a_long_file_is_found(short_card, tmp_path, name, codec):
    """The one turn lies between two excerpts."""
    host, guest = np.tile(MIX, 20), np.zeros(20 * len(MIX))
    turn = slice(round(164.2 * RATE), round(166.7 * RATE))
    host[turn], guest[turn] = 0, NARRATOR[: turn.stop - turn.start]
    assert chosen(probe(write_tracks(short_card, tmp_path / name, [host, guest], RATE, codec))) == ([0, 1], [])


def test_every_command_hears_all_the_microphones(tmp_path):
    """The demo's first two turns, on a track each, and a third track that is the sound played backwards."""
    source = Source(demo.VIDEO, 6)
    mono = source.sound_at(RATE).mean(0)
    turns = [line.split() for line in demo.TRUTH_RTTM.read_text().splitlines()]
    first = np.arange(len(mono)) < RATE * float(turns[1][3])
    video = write_tracks(source, tmp_path / "a.mp4", [mono * first, mono * ~first, mono[::-1]], RATE)
    folder = tmp_path / "a.talkspot"
    for command in (
        ["analyze", video, "-o", folder],
        ["separate", folder],
        ["render", folder, "-o", tmp_path / "b.mp4"],
        ["live", video, "-o", tmp_path / "live"],
    ):
        assert CliRunner().invoke(app, list(map(str, command)), catch_exceptions=False).exit_code == 0
    for result in talkspot.load(folder), talkspot.load(tmp_path / "live"):
        assert result.source.joined_tracks == (0, 1)
        assert len({turn.person for turn in result.turns}) == 2
        [warning] = result.warnings
        assert warning.startswith("a.mp4: sound track 2 was left out")
    voices = [soundfile.read(path)[0] for path in sorted(folder.glob("voices/*.wav"))]
    assert [voice.var(0).argmax() for voice in voices] == [0, 1]
    rendered = np.hstack([block.data for block in sound(probe(tmp_path / "b.mp4"))])[0, : len(mono)]
    assert np.corrcoef(rendered, mono[: len(rendered)])[0, 1] > 0.95
