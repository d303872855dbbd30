"""The throughput of `talkspot batch` on every core against one single-threaded worker. It needs a quiet machine."""

import tempfile
from pathlib import Path

from support.processes import TALKSPOT, measure
from support.suite import SUITE

VIDEOS = sorted([*SUITE.glob("plain-*/video.mp4"), *SUITE.glob("spatial-*/video.mp4")])


def timed(videos, root, *options):
    return measure([*TALKSPOT, "batch", *videos, "-o", root, *options])[:2]


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        timed(VIDEOS[-1:], folder / "warm")  # so that nothing is left to compile
        runs = {
            "one single-threaded worker": timed(VIDEOS, folder / "one", "--threads", "1"),
            "the default": timed(VIDEOS, folder / "all"),
            "a rerun, with nothing to do": timed(VIDEOS, folder / "all"),
        }
    print(f"| {len(VIDEOS)} videos | wall s | CPU s | throughput |\n|---|---|---|---|")
    for name, (cpu, wall) in runs.items():
        print(f"| {name} | {wall:.1f} | {cpu:.1f} | x{runs['one single-threaded worker'][1] / wall:.2f} |")


if __name__ == "__main__":
    main()
