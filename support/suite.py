"""The accuracy suite and its data, which lie beside the repository: its scenes, its scorers, and tables of figures.

Its scorers are attributes of this module, each loaded on first use, so that importing it needs no suite.
"""

import os
import sys
from importlib.util import module_from_spec, spec_from_file_location
from itertools import chain
from pathlib import Path
from unittest.mock import patch

import numpy as np

SHARED = Path(__file__).resolve().parents[2] / "shared"
BENCH, DATA = SHARED / "bench", SHARED / "data"
SUITE, WILD = BENCH / "suite", BENCH / "wild"
FAMILIES = ("plain", "misleading", "spatial", "studio", "real")
SCORERS = ("score", "score_voices", "score_wild", "troubles")


def __getattr__(name):
    if name not in SCORERS:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return _scorer(name)


def _scorer(name):
    if name != "score":
        _scorer("score")  # the others import it by name, and find it in sys.modules
    if name not in sys.modules:
        spec = spec_from_file_location(name, BENCH / f"{name}.py")
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
        sys.modules[name] = module
    return sys.modules[name]


def scenes(pattern="*"):
    return sorted(path.name for path in SUITE.glob(pattern))


def video(scene):
    return next((SUITE / scene).glob("video.*"))


def truth(scene):
    """(people, frames, 7) box, mouth and speaking, as the scorer holds them."""
    return _scorer("score").read(SUITE / scene / "truth.csv")


def figures(results, names):
    """Pooled over some scenes of one family, whose result folders are in `results`."""
    score, truths = _scorer("score"), {name: truth(name) for name in names}
    return score.figures(
        [(name, true, score.read(results / name / "frames.csv", true.shape[1])) for name, true in truths.items()]
    )


def clips():
    """The folders of real footage."""
    return sorted(path.parent for path in WILD.glob("*/faces.csv"))


def meeting(sound, frames):
    """(people, frames) who speaks, by the RTTM file beside a sound file."""
    speaking = {}
    for _, _, _, start, length, _, _, name, *_ in map(str.split, sound.with_suffix(".rttm").read_text().splitlines()):
        turn = slice(round(25 * float(start)), round(25 * (float(start) + float(length))))
        speaking.setdefault(name, np.zeros(frames, bool))[turn] = True
    return np.array(list(speaking.values()))


def attempt_troubles(names, folder, takes=2):
    """Whether each take of these troubles comes out right. The scorer runs the `talkspot` that is on the path."""
    troubles, path = _scorer("troubles"), os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with patch.dict(os.environ, PATH=path):
        return troubles.attempts(SUITE, folder, {name: troubles.RECIPES[name] for name in names}, (1, 2)[:takes])


def print_table(header, rows):
    for row in chain([header, ["---"] * len(header)], rows):
        print("|", " | ".join(row), "|", flush=True)
