"""Tables 1 and 2 of Gebru et al. (2014), redone; and their figure, which it writes to docs/images/windows.png.

The temporal model and the default window method are `talkspot.analyze` itself. The other methods share the mouths
and the sound points of a run without the binaural cue. The suite's own scorer measures them all.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import talkspot
from support import height_scene, suite
from support.suite import score
from talkspot.audio.binaural import binaural
from talkspot.clock import frames_in
from talkspot.localisation import self_calibrate, windows
from talkspot.localisation.calibration_file import load_calibration
from talkspot.localisation.windows import WindowSettings, localise
from talkspot.media.decode import sound
from talkspot.stats import mixture

FIGURE = Path("docs/images/windows.png")


def audio_only(points, mouths, width, settings):
    """A plain mixture of the sound points. Each cluster with 30 % of them is a speaker."""
    speaking, placed = np.zeros((3, mouths.shape[1])), np.zeros((3, *mouths.shape[1:]))
    draws = np.random.default_rng(0).random((2, 3))
    for window in windows.windows(points, mouths, width, settings):
        ones = np.ones(len(window.sounds))
        sounds = mixture.WeightedPoints(window.sounds, ones, None)
        shares, means, _ = mixture.sweep(sounds, ones, settings.reach**2, draws, settings.em).mixture
        speaking[: len(shares), window.frames] = (shares / (shares + 0.3))[:, None]
        placed[: len(shares), window.frames, : sounds.d] = width * means[:, None]
    return speaking, placed


def nearest_face(points, mouths, width, settings):
    """The default rule for speakers, applied to each face's mean mouth in place of a cluster."""
    speaking = np.zeros(mouths.shape[:2])
    for window in windows.windows(points, mouths, width, settings):
        people = np.unique(window.owner)
        places = np.array([window.lips[window.owner == person].mean(0) for person in people])
        speaking[people, window.frames] = windows.belief(window, places, people >= 0, settings)[:, None]
    return speaking, mouths


def table(speaking, mouths, frames):
    """(N, frames, 7) as the scorer holds it."""
    rows = np.full((len(speaking), frames, len(score.COLUMNS)), np.nan)
    rows[:, : speaking.shape[1], score.MOUTH] = mouths[:, :frames]
    rows[:, : speaking.shape[1], score.SPEAKING] = speaking[:, :frames]
    return rows


def errors(video, truth, seconds, calibration=None):
    """For each method, the pixels from each true speaker in each window to its guess: infinite for a miss."""
    blind = talkspot.analyze(video, without="binaural")
    width, seen = blind.source.width, np.where(np.isnan(blind.boxes[..., :2]), np.nan, blind.mouths)
    features = binaural(np.hstack([block.data for block in sound(blind.source)]))
    sound_map = load_calibration(calibration) if calibration else self_calibrate(features, blind.speaking, seen, width)
    points = sound_map.locate(features)
    ours, printed = WindowSettings(seconds), WindowSettings.paper(seconds)

    def analysed(**options):
        result = talkspot.analyze(video, calibration=calibration, **options)
        return result.speaking, result.mouths

    guesses = {
        "audio only": audio_only(points, seen, width, ours),
        "plain GMM": localise(points, seen, width, replace(printed, weighted=False)),
        "WD-GMM as printed": localise(points, seen, width, printed),
        "WD-GMM, our defaults": analysed(method="windows", window=seconds),
        "nearest face, no EM": nearest_face(points, seen, width, ours),
        "temporal model": analysed(),
    }
    score.WINDOW = frames_in(seconds)
    truths = dict.fromkeys(guesses, truth)
    if points.position.shape[1] == 1:  # sound alone gives no y, so it is judged on x
        truths["audio only"] = truth * [column != "mouth_y" for column in score.COLUMNS]
    return {
        name: np.array(score.localisation_errors(truths[name], table(*guess, truth.shape[1])))
        for name, guess in guesses.items()
    }


def suite_scene(kind, seconds):
    takes = [errors(suite.video(scene), suite.truth(scene), seconds) for scene in suite.scenes(f"spatial-{kind}-*")]
    return {name: np.concatenate([take[name] for take in takes]) for name in takes[0]}


def own_scene():
    with tempfile.TemporaryDirectory() as folder:
        video, calibration, mouths, speaking = height_scene.write(Path(folder))
        return errors(video, table(speaking, mouths, speaking.shape[1]), 0.4, calibration)


def show(title, scenes, cell):
    print(f"\n| {title} | {' | '.join(scenes)} |\n|---|{'---|' * len(scenes)}")
    for name in next(iter(scenes.values())):
        print(f"| {name} | {' | '.join(cell(scene[name]) for scene in scenes.values())} |")


def draw(scenes):
    figure, panels = plt.subplots(1, len(scenes), figsize=(11, 3.8), sharey=True, layout="constrained")
    radii = np.geomspace(1, 200, 200)
    for panel, (title, scene) in zip(panels, scenes.items(), strict=True):
        for (name, found), style in zip(scene.items(), [":", "-.", "--", "-", (0, (2, 2)), "-"], strict=True):
            panel.plot(radii, (found <= radii[:, None]).mean(1), linestyle=style, label=name)
        panel.set(title=title, xlabel="radius, pixels", xscale="log", ylim=(0, 1.02))
        panel.set_xticks([1, 4, 10, 40, 80, 200], [1, 4, 10, 40, 80, 200])
        panel.grid(alpha=0.3)
    panels[0].set_ylabel("share of speakers placed within it")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=6, frameon=False)
    figure.savefig(FIGURE, dpi=100)


def main():
    scenes = {
        "scene1, 0.8 s": suite_scene("scene1", 0.8),
        "scene2, 0.4 s": suite_scene("scene2", 0.4),
        "KU100, 0.4 s": own_scene(),
    }

    def error(found):
        placed = found[np.isfinite(found)]
        return f"{placed.mean():.1f} / {np.median(placed):.1f} ({len(found) - len(placed)})"

    show("Table 1: mean / median error in pixels (windows with no speaker)", scenes, error)
    show(
        "Table 2: found within 40 / 80 pixels",
        scenes,
        lambda found: f"{(found <= 40).mean():.2f} / {(found <= 80).mean():.2f} of {len(found)}",
    )
    draw(scenes)


if __name__ == "__main__":
    main()
