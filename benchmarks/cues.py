"""What each cue adds on the suite: left out of the whole, and added to the count and the lips alone."""

import tempfile
from pathlib import Path

from support import suite
from support.trials import whole_chunk, write_trial
from talkspot.inference.cues.catalogue import CUE_NAMES
from talkspot.inference.settings import OFF_BY_DEFAULT, Settings
from talkspot.media.probe import probe
from talkspot.models import Networks
from talkspot.pipeline.threads import single_threaded_libraries

BARE = frozenset(CUE_NAMES) - {"faces", "appearance", "count", "lips"}
TRIALS = {
    "default": OFF_BY_DEFAULT,
    **{f"without {cue}": OFF_BY_DEFAULT | {cue} for cue in CUE_NAMES if cue not in {"faces", *OFF_BY_DEFAULT}},
    "without signature and binaural": OFF_BY_DEFAULT | {"signature", "binaural"},
    **{f"also {cue}": OFF_BY_DEFAULT - {cue} for cue in OFF_BY_DEFAULT},
    "count and lips alone": BARE,
    **{f"count, lips and {cue}": BARE - {cue} for cue in ("synchrony", "voice", "mfcc", "signature", "binaural")},
}
SWAPPED = "default, channels swapped"


def cell(figures):
    return f"{figures['agree']:.3f}" if "agree" in figures else f"{figures['ap']:.3f} / {figures['der']:.1%}"


def main(results):
    networks = Networks()
    for scene in suite.scenes():
        recording = probe(suite.video(scene))
        chunk = whole_chunk(recording, networks)
        observations = chunk.observe(recording, networks, (0, 1))
        for trial, off in TRIALS.items():
            write_trial(recording, observations, Settings(off), results / trial / scene)
        chunk.samples[:] = chunk.samples[::-1].copy()
        write_trial(recording, chunk.observe(recording, networks, (0, 1)), Settings(), results / SWAPPED / scene)

    rows = [
        [trial, *(cell(suite.figures(results / trial, suite.scenes(f"{family}-*"))) for family in suite.FAMILIES)]
        for trial in [*TRIALS, SWAPPED]
    ]
    suite.print_table(["cues (ap / DER; for real, agree)", *suite.FAMILIES], rows)
    change = max(
        abs(suite.figures(results / "default", [scene])["ap"] - suite.figures(results / SWAPPED, [scene])["ap"])
        for scene in suite.scenes("spatial-*")
    )
    print(f"\nSwapping the channels changes the ap of a spatial scene by at most {change:.3f}.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, single_threaded_libraries():
        main(Path(scratch))
