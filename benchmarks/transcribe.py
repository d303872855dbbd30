"""Words on the wild clips, beside plain faster-whisper with the same model: errors, names and CPU time.

    python -m benchmarks.transcribe [MODEL...]

Both run on one thread in 8 bits, with word times and the language detected. talkspot loads the model for each clip, and
plain faster-whisper once. That runs with its default of five beams, and greedily.
Analyses are kept in out/wild; delete it for new ones.
"""

import re
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
from faster_whisper import WhisperModel, decode_audio

import talkspot
from support import suite
from talkspot.models.whisper import model_folder
from talkspot.pipeline.threads import single_threaded_libraries
from talkspot.progress import silent
from talkspot.transcript import attributed

CLIPS = sorted(path.parent for path in (suite.BENCH / "wild").glob("*/lines.txt"))
RESULTS = Path("out/wild")
NEAR = 0.2  # seconds; a labelled word is missing if no recognised word comes this near to its middle


def tokens(text):
    return re.findall(r"[a-z0-9']+", text.lower().replace("’", "'"))


def edits(true, found):
    row = list(range(len(found) + 1))
    for i, word in enumerate(true, 1):
        above, row = row, [i]
        for j, other in enumerate(found, 1):
            row.append(min(above[j] + 1, row[j - 1] + 1, above[j - 1] + (word != other)))
    return row[-1]


def error_rate(texts):
    lines = [tokens(re.sub(r"(?m)^\w+:", "", (clip / "lines.txt").read_text("utf-8"))) for clip in CLIPS]
    return sum(edits(true, tokens(text)) for true, text in zip(lines, texts, strict=True)) / sum(map(len, lines))


def misplaced(results):
    """The shares of the labelled words that are missing, and that are under the wrong name or none."""
    missing = wrong = total = 0
    for clip, result in zip(CLIPS, results, strict=True):
        names = [person.name for person in result.people]
        said = [(w, names.index(u.speaker) if u.speaker else -1) for u in attributed(result) for w in u.words]
        labelled, pairs = [row for row in suite.score_wild.rows(clip / "words.csv") if row["person"]], []
        for row in labelled:
            middle = (float(row["start"]) + float(row["end"])) / 2
            distance, who = min(((max(w.start - middle, middle - w.end), who) for w, who in said), default=(np.inf, -1))
            pairs += [(row["person"], who)] * (distance <= NEAR)
        total, missing = total + len(labelled), missing + len(labelled) - len(pairs)
        wrong += len(pairs) - suite.score_wild.matched(pairs)
    return missing / total, wrong / total


def analysed(clip):
    folder = RESULTS / clip.name
    return talkspot.load(folder) if folder.exists() else talkspot.analyze(clip / "video.mp4", folder)


def mostly_silence(path):
    """Three clips, each followed by twice its length of faint noise."""
    noise, sounds = np.random.default_rng(0), [decode_audio(str(clip / "video.mp4")) for clip in CLIPS[:3]]
    parts = [part for sound in sounds for part in (sound, noise.normal(0, 3e-4, 2 * len(sound)))]
    soundfile.write(path, np.concatenate(parts), 16_000)
    return talkspot.analyze(path)


def ours(model, results):
    return [talkspot.transcribe(result, model=model, threads=1) for result in results]


def plain(model, results, beams):
    whisper = WhisperModel(str(model_folder(model, None, silent)), "cpu", compute_type="int8", cpu_threads=1)
    runs = (whisper.transcribe(str(r.source.path), beam_size=beams, word_timestamps=True)[0] for r in results)
    return ["".join(segment.text for segment in segments) for segments in runs]


def timed(work, *arguments):
    start = time.process_time()
    with single_threaded_libraries():
        return work(*arguments), time.process_time() - start


def rows(model, clips, sparse):
    def cost(seconds, results):
        return f"{seconds / sum(result.duration for result in results):.3f}"

    model_folder(model, None, silent)
    (results, seconds), (_, on_sparse) = timed(ours, model, clips), timed(ours, model, sparse)
    rate = error_rate([talkspot.result.joined(result.words) for result in results])
    shares = (f"{share:.1%}" for share in misplaced(results))
    yield [model, "talkspot", f"{rate:.1%}", cost(seconds, clips), cost(on_sparse, sparse), *shares]
    for name, beams in (("plain, greedy", 1), ("plain", 5)):
        texts, seconds = timed(plain, model, clips, beams)
        on_silence = cost(timed(plain, model, sparse, 1)[1], sparse) if beams == 1 else ""  # beams only take longer
        yield [model, name, f"{error_rate(texts):.1%}", cost(seconds, clips), on_silence, "", ""]


def main(models):
    clips = [analysed(clip) for clip in CLIPS]
    header = ["model", "system", "WER", "CPU s per s", "the same, two thirds silence", "missing", "wrong name"]
    with tempfile.TemporaryDirectory() as folder:
        sparse = [mostly_silence(Path(folder, "sparse.wav"))]
        suite.print_table(header, (row for model in models for row in rows(model, clips, sparse)))


if __name__ == "__main__":
    main(sys.argv[1:] or ["base", "small"])
