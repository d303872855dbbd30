"""Bearings of seen and unseen speakers, offline and live, and how long the calls of a LiveFeed take.

Name parts to run only those: in_suite, composed, blocking.
"""

import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from scipy.signal import fftconvolve

import talkspot
from benchmarks.own_scenes import talker
from support import suite
from support.acting import RATE
from support.off_screen import in_free_air, stage
from talkspot.arrays import runs
from talkspot.clock import SAMPLE_RATE, frames_in
from talkspot.lens import bearing_of
from talkspot.media.decode import decode
from talkspot.media.picture import Picture
from talkspot.media.probe import probe

HEADER = [
    *("scene", "unseen at", "median bearing", "placed", "seen, median error", "95th percentile"),
    *("live: median bearing", "on the right side", "first turn on a face"),
]
# The microphones, the field of view, everyone's bearing with the unseen talker's last, and the order of their turns.
SCENES = {
    "head, room A": ("room_a", 90, (-20, 25, 55), "010212021"),
    "head, room A, far round": ("room_a", 90, (-25, 15, -80), "120102102"),
    "head, room C, narrow lens": ("room_c", 60, (-15, 15, 70), "021012102"),
    "head, room C, joins late": ("room_c", 60, (-15, 15, -45), "010101212"),
    "head, room A, one face": ("room_a", 90, (20, -60), "010101010"),
    "head, room A, speaks first": ("room_a", 90, (-20, 20, 75), "201201202"),
    "14 cm apart": ("spaced", 75, (-20, 20, 60), "102012012"),
    "14 cm apart, near the edge": ("spaced", 75, (-15, 20, -50), "012102120"),
    "coincident": ("coincident", 90, (-25, 20, 65), "010121202"),
}


@cache
def actors():
    return [talker(suite.DATA / "grid" / name, 6) for name in ("s33", "s30", "s1")]


def heard(voice, bearing, rig):
    """(2, n) through the Surrey head in one of its rooms, or a simulated pair with a diffuse echo 10 dB down."""
    if rig.startswith("room"):
        response = soundfile.read(suite.DATA / "rooms" / rig / f"az{bearing:+04}.wav")[0].T
        response = response[:, max(np.abs(response).max(0).argmax() - 16, 0) :] / np.linalg.norm(response) * 2**0.5
        return fftconvolve(voice[None], response, axes=1)[:, : len(voice)]
    times = np.arange(round(0.4 * RATE)) / RATE
    tail = np.random.default_rng(bearing + 90).normal(size=(2, len(times))) * 10 ** (-3 * times / 0.4) * (times > 0.005)
    echo = fftconvolve(voice[None], tail / np.linalg.norm(tail, axis=1, keepdims=True), axes=1)[:, : len(voice)]
    return in_free_air(voice, bearing, rig) + 10 ** (-10 / 20) * echo


def compose(name, path):
    """The video; who speaks (N, T); and the true bearings (N, T) of those who are seen, by their seats."""
    rig, fov, bearings, order = SCENES[name]
    take = stage(actors()[-len(bearings) :], bearings, map(int, order), 24, fov)
    take.save(path, sum(heard(voice, bearing, rig) for voice, bearing in zip(take.voices, bearings, strict=True)))
    return path, take.speaking, np.repeat(bearings[:-1], take.frames).reshape(-1, take.frames)


def live_arrays(video, fov, frames):
    """Speaking, seen, bearing and whether there is a row, each (N, T), as they were printed."""
    rows = [line for line in talkspot.stream(video, fov=fov) if "event" not in line and line["time"] < frames / 25]
    table = np.zeros((4, max(int(row["person"][1:]) for row in rows), frames))
    for row in rows:
        bearing = np.nan if row["bearing"] is None else row["bearing"]
        at = int(row["person"][1:]) - 1, frames_in(row["time"])
        table[:, *at] = row["speaking"] >= 0.5, row["x1"] is not None, bearing, True
    return table[0] > 0, table[1] > 0, table[2], table[3] > 0


def measure(name, video, fov, speaking, seen_bearings, unseen_at):
    """`speaking` (N, T) has the unseen talker last. An empty bearing counts as one on the wrong side."""
    frames, unseen_speaks = speaking.shape[1], speaking[-1]
    result = talkspot.analyze(video, fov=fov, threads=1)
    said, seen, bearing = (
        a[:, :frames] for a in (result.speaking >= 0.5, ~np.isnan(result.boxes[..., 0]), result.bearing)
    )
    chosen = result.speaking[:, :frames].argmax(0), np.arange(frames)  # whom a robot would turn to
    told = np.where(said[chosen], bearing[chosen], np.nan)
    placed = unseen_speaks & ~seen[chosen] & np.isfinite(told)
    errors = np.abs(told - seen_bearings)[speaking[:-1] & np.isfinite(told) & (speaking.sum(0) == 1)]

    said, seen, bearing, has_row = live_arrays(video, fov, frames)
    theirs = ~seen.any(1) & (2 * (said & unseen_speaks).sum(1) > said.sum(1))  # every id that they were given
    rows = bearing[theirs][has_row[theirs]] if theirs.any() else np.array([np.nan])
    first_turn = slice(*runs(unseen_speaks)[0])
    return [
        *(name, f"{unseen_at}°", f"{np.median(told[placed]):.0f}°", f"{placed.sum() / unseen_speaks.sum():.0%}"),
        *(f"{np.median(errors):.1f}°", f"{np.quantile(errors, 0.95):.1f}°"),
        *(f"{np.nanmedian(rows):.0f}°", f"{np.mean(rows * unseen_at > 0):.0%}"),
        f"{(said & seen)[:, first_turn].any(0).mean():.0%}",
    ]


def in_suite():
    def row(scene):
        truth = suite.truth(scene)
        seen_bearings = bearing_of(truth[:-1, :, 4] / 1280, 90)
        return measure(scene, suite.video(scene), 90, truth[..., 6] > 0.5, seen_bearings, -65)

    suite.print_table(HEADER, map(row, suite.scenes("spatial-unseen-*")))


def composed():
    def row(name):
        _, fov, bearings, _ = SCENES[name]
        with tempfile.TemporaryDirectory() as folder:
            video, speaking, seen_bearings = compose(name, Path(folder) / "take.mp4")
            return measure(name, video, fov, speaking, seen_bearings, bearings[-1])

    suite.print_table(HEADER, map(row, SCENES))


def blocking():
    """A 720p scene is given at the speed at which it plays, with its sound as (samples, channels)."""
    recording, calls, delays, events = probe(suite.video("spatial-unseen-1")), {"picture": [], "samples": []}, [], []
    with talkspot.LiveFeed(recording.width, recording.height, SAMPLE_RATE, 2, fov=90, turns=True) as feed:
        start = time.monotonic()
        for item in decode(recording):
            if isinstance(item, Picture):
                call, data, stamp, due = feed.picture, item.frame.to_ndarray(format="bgr24"), item.time, item.time
            else:
                call, data, stamp, due = feed.samples, item.data.T, item.start / SAMPLE_RATE, item.stop / SAMPLE_RATE
            time.sleep(max(0, start + due - time.monotonic()))
            before = time.monotonic()
            lines = call(data, stamp)
            calls[call.__name__].append((now := time.monotonic()) - before)
            delays += [now - start - line["time"] for line in lines if "event" not in line]
            events += [line["event"] for line in lines if "event" in line]
    suite.print_table(
        ["call", "times", "median", "99th percentile", "longest"],
        (
            [name, str(len(took)), *(f"{1000 * seconds:.1f} ms" for seconds in np.quantile(took, [0.5, 0.99, 1]))]
            for name, took in calls.items()
        ),
    )
    print(f"\nA row came {np.median(delays):.2f} s after its frame at the median. Work shed: {'shedding' in events}.")


if __name__ == "__main__":
    for part in (in_suite, composed, blocking):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
            print()
