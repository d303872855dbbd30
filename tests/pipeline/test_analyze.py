"""The main job, through the two interfaces that users call."""

import csv
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from typer.main import get_command

import talkspot
from support.resaving import Source, painter, write
from talkspot import demo
from talkspot.cli import app
from talkspot.evaluate import evaluate
from talkspot.pipeline.keywords import AnalyzeOptions
from talkspot.pipeline.options import Options
from talkspot.result import CueUse

FILES = {"result.json", "frames.csv", "speakers.rttm", "report.html"}
TRUTH = np.loadtxt(demo.TRUTH_CSV, delimiter=",", skiprows=1, usecols=range(2, 9)).reshape(-1, 3, 7).transpose(1, 0, 2)


def command(*arguments, cwd=None, before=""):
    program = f"{before}\nfrom talkspot.cli import main\nmain()"
    return subprocess.run(
        [sys.executable, "-c", program, *map(str, arguments)], cwd=cwd, capture_output=True, text=True
    )


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def opening():
    """The first two turns."""
    return Source(demo.VIDEO, seconds=8)


@pytest.fixture(scope="module")
def glimpse():
    return Source(demo.VIDEO, seconds=3)


def small(source, path, **settings):
    return write(source, path, size=(640, 360), **settings)


def test_the_demo_finds_who_speaks_where_and_when(demo_result):
    assert [person.id for person in demo_result.people] == ["P1", "P2", "P3"]
    assert evaluate(demo_result, demo.TRUTH_RTTM, collar=0.25).der < 0.05
    assert len(demo_result.turns) == len(demo.TRUTH_RTTM.read_text().splitlines())  # pauses of 0.4 s end a turn
    truth, said = TRUTH[:, : len(demo_result.times)], demo_result.speaking >= 0.5
    assert np.mean(said == truth[..., 6]) > 0.96
    assert np.mean(said.sum(0)[truth[..., 6].sum(0) == 2] == 2) > 0.8
    assert np.median(np.linalg.norm(demo_result.mouths - truth[..., 4:6], axis=2)) < 4
    assert np.median(np.abs(demo_result.boxes - truth[..., :4])) < 10
    assert demo_result.visible.mean() > 0.99
    assert abs(demo_result.sound_offset) < 0.08
    assert [cue for cue, use in demo_result.cues.items() if not use.used] == ["spectrogram"]


def test_the_demo_writes_the_folder_and_says_which_file_to_open(demo_folder):
    assert set(contents(demo_folder)) >= FILES
    printed = (demo_folder.parent / "printed.txt").read_text()
    assert all(word in printed for word in ["P1", "P2", "P3", "talk", "demo.talkspot/report.html"])
    assert "\x1b" not in printed  # no progress bar where there is no terminal
    with (demo_folder / "frames.csv").open(newline="") as file:
        header, *rows = csv.reader(file)
    assert ",".join(header).startswith("time,person,x1,y1,x2,y2,mouth_x,mouth_y,speaking,visible,moving")
    np.testing.assert_allclose(np.diff([float(row[0]) for row in rows if row[1] == "P2"]), 0.04)
    assert json.loads((demo_folder / "result.json").read_text())["turns"]


def test_python_gives_the_same_files_as_the_command_on_any_number_of_threads(demo_folder, demo_result, tmp_path):
    again = demo_folder.with_name("again.talkspot")
    result = talkspot.analyze(demo.VIDEO, again, threads=1)
    assert result.turns == demo_result.turns
    for name in ("frames.csv", "speakers.rttm", "result.json"):
        assert (again / name).read_bytes() == (demo_folder / name).read_bytes()


def test_a_warm_run_opens_no_connection_and_loads_no_downloader(glimpse, demo_folder, tmp_path):
    guard = """
import atexit, sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        raise SystemExit(f"tried {event}")
sys.addaudithook(refuse)
atexit.register(lambda: print("loaded:", [name for name in ("huggingface_hub", "onnx", "pip") if name in sys.modules]))
"""
    run = command("analyze", small(glimpse, tmp_path / "my talk.mp4"), cwd=tmp_path, before=guard)
    assert run.returncode == 0, run.stderr
    assert "loaded: []" in run.stdout
    assert set(contents(tmp_path / "my talk.talkspot")) >= FILES


def test_moving_lips_over_silence_are_people_without_turns(glimpse, tmp_path):
    result = talkspot.analyze(small(glimpse, tmp_path / "mute.mp4", sound=0 * glimpse.sound), tmp_path / "out")
    assert (len(result.people), result.turns) == (3, [])
    assert len(talkspot.load(tmp_path / "out").people) == 3


def test_voices_without_faces_are_people_without_boxes(tmp_path):
    video = write(Source(demo.VIDEO), tmp_path / "dark.mp4", size=(64, 36), paint=painter(np.zeros_like), fps=5)
    result = talkspot.analyze(video, tmp_path / "out")
    assert len(result.people) == 3
    assert np.isnan(result.boxes).all()
    left, middle, right = np.nanmedian(result.mouths[..., 0], axis=1)  # by the two channels
    assert left < 16 < middle < 48 < right
    assert evaluate(result, demo.TRUTH_RTTM, collar=0.25, video_id="demo").der < 0.12
    assert not result.cues["lips"].used
    assert len(talkspot.analyze(video, people=2).people) == 2


def test_a_number_of_people_that_the_picture_belies_is_said_so():
    result = talkspot.analyze(demo.VIDEO, end=5, people=2)
    assert len(result.people) == 3
    assert result.warnings == ("demo.mp4: 2 people were expected, but picture and sound hold 3",)


def test_nothing_seen_or_heard_is_a_valid_result(glimpse, tmp_path):
    video = small(glimpse, tmp_path / "blank.mp4", sound=0 * glimpse.sound, paint=painter(np.zeros_like))
    run = command("analyze", video, "-o", tmp_path / "out")
    assert (run.returncode, run.stderr) == (0, "")
    assert "Nobody is seen or heard" in run.stdout
    assert talkspot.load(tmp_path / "out").people == ()


def test_one_channel_copied_to_both_gives_the_mono_result(opening, tmp_path):
    mono, copied = (
        talkspot.analyze(
            small(opening, tmp_path / f"{len(rows)}.mov", sound=opening.sound[rows], sound_codec="pcm_s16le")
        )
        for rows in ([0], [0, 0])
    )
    assert len(mono.turns) >= 2
    np.testing.assert_allclose(copied.speaking, mono.speaking, atol=1e-3)
    assert "same sound" in copied.cues["binaural"].note
    assert "same sound" in copied.cues["signature"].note


def test_a_calibration_is_used_unless_the_sound_belies_it(opening, tmp_path):
    rig = Path(__file__).parents[1] / "direction" / "format-1.npz"
    used = talkspot.analyze(demo.VIDEO, calibration=rig, end=8).cues["binaural"]
    assert used.used
    assert used.note.startswith("calibrated in x")
    copied = small(opening, tmp_path / "copied.mp4", sound=opening.sound[[0, 0]])
    assert talkspot.analyze(copied, calibration=rig).cues["binaural"] == CueUse(
        False, "the two channels hold the same sound"
    )


def test_a_cue_can_be_left_out(opening, tmp_path):
    run = command("analyze", demo.VIDEO, "--end", 8, "--without", "voice", "--without", "lips", "-o", tmp_path)
    assert run.returncode == 0, run.stderr
    result = talkspot.load(tmp_path)
    assert (result.cues["voice"].note, result.cues["lips"].used) == ("turned off", False)
    assert {"count", "synchrony"} <= set(result.people[0].evidence)
    assert not {"voice", "lips"} & set(result.people[0].evidence)


def test_the_window_method_writes_the_same_folder(tmp_path):
    result = talkspot.analyze(demo.VIDEO, tmp_path, method="windows")
    assert set(contents(tmp_path)) >= FILES
    assert evaluate(result, demo.TRUTH_CSV).within40 > 0.85


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"without": "smell"}, "no cue is called 'smell'"),
        ({"without": "faces"}, "cannot be left out"),
        ({"method": "magic"}, "no method is called"),
        ({"people": 0}, "from 1 to 300"),
        ({"channels": (0, 2)}, "not two of its 2"),
        ({"start": 60}, "ends at 19"),
    ],
)
def test_options_that_cannot_work_are_refused(options, cause):
    with pytest.raises(talkspot.TalkspotError, match=cause):
        talkspot.analyze(demo.VIDEO, **options)


def test_bad_input_gets_one_line_and_leaves_an_earlier_result_whole(demo_result, glimpse, tmp_path):
    talkspot.save(demo_result, tmp_path / "out")
    before = contents(tmp_path / "out")
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "notes.mp4").write_text("not a video\n" * 100)
    small(glimpse, tmp_path / "mute.mp4", sound=np.zeros((0, 0)))
    causes = {
        "gone.mp4": "no such",
        "empty.mp4": "empty",
        "notes.mp4": "not",
        "mute.mp4": "no sound",
    }
    for name, cause in causes.items():
        run = command("analyze", name, "-o", "out", cwd=tmp_path)
        [line] = run.stderr.splitlines()
        assert run.returncode == 1
        assert cause in line.lower().partition(name)[2], line
    assert contents(tmp_path / "out") == before


def test_an_output_that_is_not_ours_is_refused_and_kept(tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    for output, cause in [(tmp_path, "not a talkspot result"), (tmp_path / "thesis.txt" / "out", "cannot be written")]:
        run = command("analyze", demo.VIDEO, "-o", output)
        [line] = run.stderr.splitlines()
        assert run.returncode == 1
        assert f"{output}: " in line
        assert cause in line
    assert contents(tmp_path) == {"thesis.txt": b"years of work"}


def test_a_failed_download_gets_one_line(tmp_path):
    no_index = "import os; os.environ.update(PIP_NO_INDEX='1', PIP_FIND_LINKS='', HF_HUB_OFFLINE='1')"
    run = command("demo", "--models", tmp_path / "models", cwd=tmp_path, before=no_index)
    [line] = run.stderr.splitlines()
    assert run.returncode == 1
    assert "download" in line
    assert not (tmp_path / "demo.talkspot").exists()


def test_help_and_import_load_no_heavy_library():
    report = "import atexit, sys; atexit.register(lambda: print({'numpy', 'av', 'cv2', 'numba'} & set(sys.modules)))"
    run = command("--help", before=report)
    assert "analyze" in run.stdout
    assert run.stdout.endswith("set()\n")
    assert command("--version").stdout == f"talkspot {talkspot.__version__}\n"


def test_the_typed_keywords_the_defaults_and_the_command_list_the_same_options():
    flags = {option.name for option in get_command(app).commands["analyze"].params} - {"video", "output", "force"}
    assert flags == set(AnalyzeOptions.__annotations__) == set(vars(Options()))
