"""Time, memory and the number of people as a video grows: suite scenes looped, through the command line."""

import json
import tempfile
from pathlib import Path

from support import suite
from support.looping import looped
from support.processes import measure_analysis

CASES = [  # scene, minutes, people
    ("spatial-scene2-1", 6, 4),
    ("spatial-scene2-1", 60, 4),
    ("plain-cuts-1", 6, 3),
    ("misleading-voiceover-1", 6, 3),
]


def main():
    print("| scene | minutes | CPU s | wall s | peak MB | people found | true |\n|---|---|---|---|---|---|---|")
    costs = []
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        measure_analysis(suite.video(CASES[0][0]), folder / "out")  # so that nothing is left to compile
        for scene, minutes, true in CASES:
            video = looped(suite.video(scene), 60 * minutes, folder)
            cost = measure_analysis(video, folder / "out")
            people = len(json.loads((folder / "out/result.json").read_bytes())["people"])
            costs.append(cost)
            video.unlink()
            cells = " | ".join(f"{value:.0f}" for value in cost)
            print(f"| {scene} | {minutes} | {cells} | {people} | {true} |", flush=True)
    cpu, wall, memory = (long / short for short, long in zip(*costs[:2], strict=True))
    print(f"\nFrom 6 to 60 minutes: CPU time x{cpu:.1f}, wall time x{wall:.1f}, memory x{memory:.2f}")


if __name__ == "__main__":
    main()
