"""What each cue adds on the suite: left out of the whole, and added to the count and the lips alone."""

import tempfile
from pathlib import Path

from talkspot.pipeline.assembly import Assembly

from support import suite
from talkspot import save
from talkspot.features.extractor import FeatureExtractor
from talkspot.inference.infer import infer
from talkspot.inference.registry import SpeakerRegistry
from talkspot.inference.settings import CUES, OFF_BY_DEFAULT, Settings
from talkspot.media.decode import decode
from talkspot.media.probe import probe
from talkspot.models import Networks
from talkspot.pipeline.threads import single_threaded_libraries
from talkspot.result import Result
from talkspot.vision.eye import Eye

BARE = frozenset(CUES) - {"faces", "appearance", "count", "lips"}
TRIALS = {
    "default": OFF_BY_DEFAULT,
    **{f"without {cue}": OFF_BY_DEFAULT | {cue} for cue in CUES if cue not in {"faces", *OFF_BY_DEFAULT}},
    "without signature and binaural": OFF_BY_DEFAULT | {"signature", "binaural"},
    **{f"also {cue}": OFF_BY_DEFAULT - {cue} for cue in OFF_BY_DEFAULT},
    "count and lips alone": BARE,
    **{f"count, lips and {cue}": BARE - {cue} for cue in ("synchrony", "voice", "mfcc", "signature", "binaural")},
}
SWAPPED = "default, channels swapped"


def watch(recording, networks):
    """The whole scene as one chunk, so that it is decoded once for all the trials."""
    extractor = FeatureExtractor(Eye(networks), recording.channels, 0)
    for item in decode(recording):
        extractor.feed(item)
    extractor.finish()
    return extractor.take(extractor.ready)


def write_trial(recording, observations, off, folder):
    settings = Settings(off)
    registry, assembly = SpeakerRegistry.empty(settings), Assembly()
    assembly.add(infer(observations, registry, settings), 0, observations.sightings.cuts)
    folder.mkdir(parents=True)
    save(Result(recording, range(len(observations)), assembly.people(registry)), folder)


def cell(figures):
    return f"{figures['agree']:.3f}" if "agree" in figures else f"{figures['ap']:.3f} / {figures['der']:.1%}"


def main(results):
    networks = Networks()
    for scene in suite.scenes():
        recording = probe(suite.video(scene))
        chunk = watch(recording, networks)
        observations = chunk.observe(recording, networks, (0, 1))
        for trial, off in TRIALS.items():
            write_trial(recording, observations, off, results / trial / scene)
        chunk.samples[:] = chunk.samples[::-1].copy()
        write_trial(recording, chunk.observe(recording, networks, (0, 1)), OFF_BY_DEFAULT, results / SWAPPED / scene)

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
