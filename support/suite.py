"""The accuracy suite: its scenes, its own scorer, and tables of its figures."""

import sys
from itertools import chain
from pathlib import Path

BENCH = Path(__file__).resolve().parents[2] / "shared" / "bench"
SUITE = BENCH / "suite"
FAMILIES = ("plain", "misleading", "spatial", "studio", "real")
sys.path.insert(0, str(BENCH))
import score  # noqa: E402


def scenes(pattern="*"):
    return sorted(path.name for path in SUITE.glob(pattern))


def video(scene):
    return next((SUITE / scene).glob("video.*"))


def figures(results, names):
    """Pooled over some scenes of one family, whose result folders are in `results`."""
    truths = [score.read(SUITE / name / "truth.csv") for name in names]
    found = [
        score.read(results / name / "frames.csv", truth.shape[1]) for name, truth in zip(names, truths, strict=True)
    ]
    return score.figures(list(zip(names, truths, found, strict=True)))


def print_table(header, rows):
    for row in chain([header, ["---"] * len(header)], rows):
        print("|", " | ".join(row), "|", flush=True)
