"""A long result of four people: saving and loading four hours, and using the report of two in Chromium."""

import tempfile
import time
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np

from support.browsing import chromium
from support.builders import person, result
from support.processes import cpu_seconds
from talkspot import save
from talkspot.result import load

CUES = ("speech", "lips", "synchrony", "voice", "direction")

# Milliseconds for each of 100 calls, with the layout and the canvas's drawing that they cause.
TIMED_KEY = """async (key) => {
  const times = [];
  for (let i = 0; i < 100; i++) {
    const start = performance.now();
    document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
    document.body.offsetHeight;
    if (key === "t") document.querySelector("canvas").getContext("2d").getImageData(0, 0, 1, 1);
    times.push(performance.now() - start);
    await new Promise(requestAnimationFrame);
  }
  return times;
}"""


def long_result(hours):
    """Turns of about three seconds, restless boxes and noisy cues, which compress worse than real ones."""
    random = np.random.default_rng(0)
    frames = hours * 3600 * 25
    speaker = np.repeat(random.integers(0, 4, frames), random.integers(10, 140, frames))[:frames]
    people = []
    for n in range(4):
        still = person(f"P{n + 1}", present=(0, frames / 25), box=(40 + 150 * n, 80, 120 + 150 * n, 180))
        log_odds = np.where(speaker == n, 1, -1) * random.uniform(1, 12, frames)
        people.append(
            replace(
                still,
                box=still.box + random.normal(0, 1, (frames, 4)),
                speaking=1 / (1 + np.exp(-log_odds)),
                moving=random.random(frames),
                evidence={cue: random.normal(log_odds / 10) for cue in CUES},
            )
        )
    return result(*people)


def storage(folder):
    talk = long_result(4)
    saving, loading = cpu_seconds(save, talk, folder), cpu_seconds(load, folder)
    tracemalloc.start()
    load(folder)
    rows = sum(someone.speaking.size for someone in talk.people)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    size = (folder / "frames.csv").stat().st_size
    print(f"| 4 h: frames.csv | {rows:,} rows, {size / 1e6:.0f} MB |")
    print(f"| 4 h: save, load | {saving:.1f}, {loading:.1f} CPU s |")
    print(f"| 4 h: peak memory of load / size of frames.csv | {peak / size:.2f} |")


def report(folder):
    save(talk := long_result(2), folder)
    print(f"| 2 h: report.html | {len(talk.turns):,} turns, {(folder / 'report.html').stat().st_size / 1e6:.1f} MB |")
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1360, "height": 900})
        start = time.perf_counter()
        page.goto((folder / "report.html").as_uri())
        page.wait_for_selector("#verdict:not(:empty)")
        print(f"| 2 h: opening it | {time.perf_counter() - start:.1f} s |")
        for what, key in (("showing the next frame", "."), ("repainting the whole timeline", "t")):
            print(f"| 2 h: {what}, median | {np.median(page.evaluate(TIMED_KEY, key)):.1f} ms |")


if __name__ == "__main__":
    print("| four people, five cues | |\n|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        storage(Path(scratch) / "four")
        report(Path(scratch) / "two")
