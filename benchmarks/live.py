"""Live runs: their errors against `analyze`, their delay on a stream paced in real time, and what the lag trades.

Name parts to run only those: accuracy, delay, lag.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np

import talkspot
from support import suite
from support.pacing import paced
from support.processes import TALKSPOT
from talkspot.clock import FRAME_RATE, frames_in
from talkspot.pipeline.live.analysis import LAG

FOUR_FACES = "spatial-scene2-1"
CURVE = ("plain-pair-1", "plain-noisy-1", "spatial-scene1-1", "spatial-scene2-1")
LAGS = (0.0, 0.24, LAG, 0.48, 1.0)
SETTLING = 5  # seconds


def errors(scene, speaking):
    """Wrong and true speaker-frames by the suite's own scorer, from (N, T) probabilities."""
    true = suite.truth(scene)[..., 6] > 0.5
    said = np.pad(speaking >= 0.5, [(0, 1), (0, true.shape[1])])[:, : true.shape[1]]
    return suite.score.diarization_errors(true, said)


@cache
def live_errors(scene, lag):
    """Of the rows as they were printed, and of the result, in which the merge lines have been applied."""
    with tempfile.TemporaryDirectory() as folder:
        rows = [line for line in talkspot.stream(suite.video(scene), folder, lag=lag) if "event" not in line]
        result = talkspot.load(folder)
    printed = np.zeros((max(int(row["person"][1:]) for row in rows), len(result.frames)))
    for row in rows:
        printed[int(row["person"][1:]) - 1, frames_in(row["time"])] = row["speaking"]
    return errors(scene, printed), errors(scene, result.speaking)


def rates(counts):
    """A table's cells from (scenes, columns, 2) wrong and true speaker-frames."""
    return " | ".join(f"{wrong / true:.1%}" for wrong, true in np.sum(counts, 0))


def accuracy():
    print("| family | DER of `analyze` | live, as printed | live, merges applied |\n|---|---|---|---|")
    for family in ("plain", "spatial"):
        counts = [
            (errors(scene, talkspot.analyze(suite.video(scene), threads=1).speaking), *live_errors(scene, LAG))
            for scene in suite.scenes(f"{family}-*")
        ]
        print(f"| {family} | {rates(counts)} |", flush=True)


def cpu_seconds(pid):
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def timing(lag):
    """Cells for the command as users run it: from a frame's being sent to its line's being read."""
    decided, events, cpu = {}, [], []
    with paced(suite.video(FOUR_FACES)) as stream:
        command = [*TALKSPOT, "live", stream.url, "--lag", str(lag)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as run:
            for text in run.stdout:
                now, line = time.monotonic(), json.loads(text)
                if "event" in line:
                    events.append(line["event"])
                    continue
                frame = frames_in(line["time"])
                if frame not in decided and frame % FRAME_RATE == 0 and line["time"] >= SETTLING:
                    cpu.append((now, cpu_seconds(run.pid)))
                decided[frame] = now
    # A frame that was never decided counts as late.
    delays = [decided.get(frames_in(shown), np.inf) - sent for shown, sent in stream.sent if shown >= SETTLING]
    median, high = np.quantile(delays, [0.5, 0.95], method="higher")
    wall, used = np.subtract(cpu[-1], cpu[0])
    shed = "yes" if {"shedding", "skipped"} & {*events} else "no"
    return f"{median:.2f} s | {high:.2f} s | {np.mean(np.less_equal(delays, 1)):.1%} | {used / wall:.2f} | {shed}"


def delay():
    print("| lag | median delay | 95th percentile | within 1 s | cores | shed work |\n|---|---|---|---|---|---|")
    for lag in sorted(LAGS, key=lambda lag: lag != LAG):
        print(f"| {lag:g} s | {timing(lag)} |", flush=True)


def lag():
    print("| lag | DER as printed | merges applied |\n|---|---|---|")
    for lag in LAGS:
        print(f"| {lag:g} s | {rates([live_errors(scene, lag) for scene in CURVE])} |", flush=True)


if __name__ == "__main__":
    for part in (accuracy, lag, delay):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
            print()
