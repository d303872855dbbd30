"""Words where people overlap: the mixture recognised as it is, against its separated voices.

    python -m benchmarks.overlap_words [MODEL]

The scenes are those of the suite that have each person's clean voice, and the reference is what the same model
recognises in that. Errors are counted by person, under the best pairing of names. Analyses are kept in out/overlap.
"""

import os
import sys
from pathlib import Path

import numpy as np
from faster_whisper import WhisperModel
from scipy.optimize import linear_sum_assignment

import talkspot
from benchmarks.transcribe import edits, timed, tokens
from support import suite
from talkspot.models.whisper import model_folder
from talkspot.pipeline.transcribe import recognised
from talkspot.progress import silent
from talkspot.transcript import attributed
from talkspot.transcript.recogniser import Recogniser

SCENES = sorted({path.parent for path in suite.SUITE.glob("*/voice-*.flac")})


def errors(true, result):
    said = attributed(result)
    found = [tokens(" ".join(u.text for u in said if u.speaker == name)) for name in {u.speaker for u in said}]
    table = np.array([[edits(a, b) for b in found + [[]] * len(true)] for a in true + [[]] * len(found)])
    return table[linear_sum_assignment(table)].sum()


def rows(model):
    whisper = WhisperModel(str(model_folder(model, None, silent)), "cpu", compute_type="int8", cpu_threads=1)
    recogniser = Recogniser(model, "en", None, 1, silent)
    for scene in SCENES:
        folder = Path("out/overlap", scene.name)
        result = talkspot.load(folder) if folder.exists() else talkspot.analyze(scene / "video.mp4", folder)
        runs = (whisper.transcribe(str(path), "en", vad_filter=True)[0] for path in sorted(scene.glob("voice-*")))
        true = [tokens("".join(segment.text for segment in segments)) for segments in runs]
        row = [scene.name, str(sum(map(len, true)))]
        for separated in (False, True):
            found, seconds = timed(recognised, result, recogniser, silent, separated)
            row += [str(errors(true, found)), f"{seconds / result.duration:.2f}"]
        yield row


if __name__ == "__main__":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # faster-whisper's own speech detector loads ONNX Runtime
    header = ["scene", "words", "errors, mixed", "CPU s per s", "errors, separated", "CPU s per s"]
    suite.print_table(header, rows(sys.argv[1] if sys.argv[1:] else "base"))
