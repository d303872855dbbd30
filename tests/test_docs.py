"""Every example in the README and the manual runs, page by page, in a folder that holds the files they name."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import talkspot
from support.resaving import RATE, Source, painter, write
from talkspot import demo
from talkspot.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# These need a device, a server, another program or an installation. Other tests stand in for them.
ELSEWHERE = re.compile(r"^(dask|ffmpeg|git|cd|pip|pipx|make|python) |rtsp://|live camera|--scheduler|--models|_MODELS=")


@pytest.fixture(scope="module")
def files(tmp_path_factory, demo_result):
    folder = tmp_path_factory.mktemp("examples")
    talk = write(Source(demo.VIDEO, 11), folder / "talk.mp4", size=(640, 360))
    (folder / "lectures").mkdir()
    for name in ("interview.mp4", "interview.mov", "meeting.mp4", "lectures/first.mp4"):
        shutil.copy(talk, folder / name)
    talkspot.save(demo_result, folder / "demo.talkspot")
    talkspot.analyze(talk, folder / "talk.talkspot")
    (folder / "talk.rttm").write_text(demo.TRUTH_RTTM.read_text().replace(" demo ", " talk "))
    (folder / "talk.srt").write_text("1\n00:00:01,000 --> 00:00:02,500\nGood morning.\n")
    rows = (f"talk,{frame / 25},0.14,0.19,0.30,0.53,NOT_SPEAKING,talk:1\n" for frame in range(50))
    (folder / "tracks.csv").write_text("".join(rows))
    return folder


def film_a_walk(folder):
    """The demo's people slide to and fro, and each voice comes from wherever its mouth is."""
    source, truth = Source(demo.VIDEO), np.loadtxt(demo.TRUTH_CSV, delimiter=",", skiprows=1, usecols=(0, 6, 8))
    time, mouth, speaking = truth.reshape(-1, 3, 3).transpose(2, 0, 1)
    shifts = np.rint(150 * np.sin(time[:, 0])).astype(int)
    x = mouth[np.arange(len(mouth)), speaking.argmax(1)] + shifts
    clock = np.arange(source.sound.shape[1]) / RATE
    lead = 4e-4 * np.interp(clock, time[:, 0], x / 640 - 1)
    sound = np.stack([source.sound[0], np.interp(clock + lead, clock, source.sound[0])])
    steps = iter(shifts)
    slide = painter(lambda picture: np.roll(picture, next(steps), axis=1))
    shutil.copy(write(source, folder / "walk.mp4", sound=sound, paint=slide), folder / "tour.mp4")
    (folder / "places.csv").write_text(
        "time,x,y\n" + "".join(f"{t},{u},360\n" for t, u in zip(time[:, 0], x, strict=True))
    )


def blocks(page):
    return re.findall(r"^```(sh|python)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_run(page, files, tmp_path, monkeypatch):
    shutil.copytree(files, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    if "walk.mp4" in page.read_text():
        film_a_walk(tmp_path)
    names = {"__name__": "example"}
    for language, code in blocks(page):
        if "import sounddevice" in code:  # tests/direction/test_bearing.py runs it, with stand-ins for the devices
            continue
        if language == "python":
            exec(compile(code, page.name, "exec"), names)
            continue
        for line in (line for line in code.splitlines() if not ELSEWHERE.search(line)):
            program, *arguments = shlex.split(line.partition(" > ")[0], comments=True)
            arguments += ["--model", "tiny"] * ("--transcribe" in arguments)
            run = CliRunner().invoke(app, arguments, catch_exceptions=False)
            assert (program, run.exit_code) == ("talkspot", 0), f"{line}\n{run.output}"


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"(?s)```.*?```", "", page.read_text())
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        linked = page.parent / target if target else page
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\((docs/[\w/-]+\.md)", PAGES[0].read_text()))
    assert listed == {page.relative_to(ROOT).as_posix() for page in PAGES[1:]}
