"""Recordings with no picture, beside senko on the CPU: DER on the meetings, and CPU time.

    python -m benchmarks.sound_only [PYTHON]

PYTHON is the interpreter of an environment that has senko, which brings torch; without it only talkspot is measured.
Each system is warmed up on one recording, and then timed on all of them on one thread.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import soundfile
from pyannote.core import Annotation, Segment, Timeline
from pyannote.database.util import load_rttm
from pyannote.metrics.diarization import DiarizationErrorRate

import talkspot
from support import suite
from talkspot.pipeline.threads import NO_POOLS

MEETINGS = sorted((suite.DATA / "meetings").glob("*.flac"))
COLLAR = 0.12  # seconds on each side of an edge, as in the suite
SENKO = """
import json, sys, time
import senko, torch

diarizer = senko.Diarizer(device="cpu")
torch.set_num_threads(1)
diarizer.diarize(sys.argv[1])
start = time.process_time()
found = [(diarizer.diarize(path) or {}).get("merged_segments", []) for path in sys.argv[1:]]
turns = [[(float(s["start"]), float(s["end"]), s["speaker"]) for s in segments] for segments in found]
print(json.dumps([turns, time.process_time() - start]))
"""


def by_talkspot(paths):
    talkspot.analyze(paths[0], threads=1)
    start = time.process_time()
    results = [talkspot.analyze(path, threads=1) for path in paths]
    return [[(t.start, t.end, t.person) for t in result.turns] for result in results], time.process_time() - start


def by_senko(paths, python):
    run = subprocess.run([python, "-c", SENKO, *paths], env=os.environ | NO_POOLS, stdout=subprocess.PIPE, check=True)
    return json.loads(run.stdout.splitlines()[-1])


def error_rate(found):
    metric = DiarizationErrorRate(collar=2 * COLLAR)
    for path, turns in zip(MEETINGS, found, strict=True):
        (truth,), guess = load_rttm(path.with_suffix(".rttm")).values(), Annotation()
        for track, (start, end, speaker) in enumerate(turns):
            guess[Segment(start, end), track] = speaker
        metric(truth, guess, uem=Timeline([Segment(0, soundfile.info(path).duration)]))
    return abs(metric)


def main(python=None):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"{path.stem}.wav") for path in MEETINGS]  # senko reads only 16-bit WAV
        for source, path in zip(MEETINGS, paths, strict=True):
            soundfile.write(path, *soundfile.read(source, dtype="int16"))
        duration = sum(soundfile.info(path).duration for path in paths)
        runs = {"talkspot": by_talkspot(paths)} | ({"senko": by_senko(paths, python)} if python else {})
    rows = ([name, f"{error_rate(found):.1%}", f"{seconds / duration:.4f}"] for name, (found, seconds) in runs.items())
    suite.print_table(["system", "DER", "CPU s per s"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
