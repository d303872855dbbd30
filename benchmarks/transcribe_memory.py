"""The peak memory of `talkspot transcribe` with the model tiny, on ever longer recordings of dialogue.

python -m benchmarks.transcribe_memory [MINUTES...]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import soundfile
from faster_whisper import decode_audio

import talkspot
from benchmarks.transcribe import CLIPS
from support import suite
from support.processes import TALKSPOT, measure


def row(minutes, dialogue, folder):
    path = folder / f"{minutes:g}.wav"
    soundfile.write(path, np.resize(dialogue, round(minutes * 60 * 16_000)), 16_000)
    talkspot.analyze(path, result := path.with_suffix(".talkspot"), threads=1)
    seconds, _, peak = measure([*TALKSPOT, "transcribe", result, "--model", "tiny", "--threads", "1"])
    return [f"{minutes:g}", str(len(talkspot.load(result).words)), f"{seconds / minutes / 60:.3f}", f"{peak:.0f}"]


if __name__ == "__main__":
    sound = np.concatenate([decode_audio(str(clip / "video.mp4")) for clip in CLIPS])
    with tempfile.TemporaryDirectory() as scratch:
        rows = (row(float(minutes), sound, Path(scratch)) for minutes in sys.argv[1:] or (5, 60))
        suite.print_table(["minutes", "words", "CPU s per s", "peak MB"], rows)
