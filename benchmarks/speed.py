"""What an analysis costs, in floors: the CPU time to decode the same file to bgr24 on one thread, in the same run."""

import os
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import talkspot
from support import suite
from support.looping import looped
from support.processes import TALKSPOT, cpu_seconds, measure, measure_analysis, plain_decode
from support.resaving import Source, painter, write
from talkspot.media.probe import probe

FOUR_FACES = suite.video("spatial-scene2-1")


def inputs(folder):
    """By name, each with whether it is short enough to time through Python as well."""
    yield "spatial-scene2-1 (720p, 4 faces, stereo, 42 s)", FOUR_FACES, True
    yield "the same, 10 minutes", looped(FOUR_FACES, 600, folder), False
    yield "the same, 5 s", looped(FOUR_FACES, 5, folder), True
    yield "real-panel (720p, 4 faces, mono), 10 minutes", looped(suite.video("real-panel"), 600, folder), False
    yield "real-stage (360p, 2 faces), 30 minutes", looped(suite.video("real-stage"), 1800, folder), False
    yield "real-drama (1080p, 1 face, 5 s)", suite.video("real-drama"), True
    panel = Source(suite.video("plain-panel-2"), 20)
    for name, size, fps in [("360p", (640, 360), 25), ("1080p at 60 fps", (1920, 1080), 60), ("4K", (3840, 2160), 25)]:
        yield f"plain-panel-2 in {name}, 20 s", write(panel, folder / f"{name}.mp4", size=size, fps=fps), True
    thrice = painter(lambda picture: np.vstack([picture[240:480]] * 3))
    yield "its middle strip three times (12 faces), 20 s", write(panel, folder / "twelve.mp4", paint=thrice), True


def analyses(folder):
    talkspot.analyze(FOUR_FACES)  # so that nothing is left to fetch, compile or import
    for name, video, short in inputs(folder):
        cpu, wall, megabytes = measure_analysis(video, folder / "out")
        floor = min(cpu_seconds(plain_decode, video) for _ in range(1 + 2 * short))
        python = f"{cpu_seconds(talkspot.analyze, video) / floor:.1f}" if short else ""
        in_floors = f"{floor:.2f}", f"{cpu / floor:.1f}", f"{wall / floor:.1f}"
        yield [name, *in_floors, f"{probe(video).duration / wall:.0f}", f"{megabytes:.0f}", python]


def dialogue():
    videos = [clip / "video.mp4" for clip in suite.clips()]
    floor, started = sum(cpu_seconds(plain_decode, video) for video in videos), time.perf_counter()
    cpu = sum(cpu_seconds(talkspot.analyze, video) for video in videos)
    pace = sum(probe(video).duration for video in videos) / (wall := time.perf_counter() - started)
    return [
        "all real dialogue, Python",
        f"{floor:.2f}",
        "",
        f"{wall / floor:.1f}",
        f"{pace:.0f}",
        "",
        f"{cpu / floor:.1f}",
    ]


def commands(folder):
    result = folder / "result"
    measure_analysis(FOUR_FACES, result)
    for name, command in {
        "`import talkspot`": (sys.executable, "-c", "import talkspot"),
        "`talkspot --help`": (*TALKSPOT, "--help"),
        "`rename`": (*TALKSPOT, "rename", result, "P1=Ada"),
        "`export --to eaf`": (*TALKSPOT, "export", result, "--to", "eaf", "-o", folder / "turns.eaf"),
        "`evaluate`": (*TALKSPOT, "evaluate", result, "--truth", FOUR_FACES.with_name("truth.rttm")),
        "`separate`": (*TALKSPOT, "separate", result),
        "`render`": (*TALKSPOT, "render", result, "-o", folder / "marked.mp4"),
        "`render --vertical`": (*TALKSPOT, "render", result, "--vertical", "-o", folder / "vertical.mp4"),
        "`export` a timeline": (*TALKSPOT, "export", result, "-o", folder / "turns.otio"),
        "`clips`, with nothing left to make": (*TALKSPOT, "clips", result, "-o", folder / "clips"),
        "`correct --from`": (*TALKSPOT, "correct", result, "--from", folder / "turns.eaf"),
        "`stats`": (*TALKSPOT, "stats", result, "-o", folder / "people.csv"),
        "`demo`": (*TALKSPOT, "demo", "-o", folder / "demo"),
    }.items():
        yield [name, f"{min(measure(command)[1] for _ in range(3)):.2f}"]
    cold = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels"), "TALKSPOT_MODELS": str(folder / "networks")}
    first = measure((*TALKSPOT, "demo", "-o", folder / "demo"), cold)[1]
    yield ["the first `demo` ever: download from a nearby mirror, conversion and compiling", f"{first:.0f}"]


def main(folder):
    header = ["input", "one floor, s", "command: CPU", "wall", "times real time", "peak MB", "warm Python call: CPU"]
    suite.print_table(header, [*analyses(folder), dialogue()])
    print()
    suite.print_table(["command", "wall seconds"], commands(folder))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
