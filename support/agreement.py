"""Whether a scene that was saved in another form gives the same people, turns and places as the clean file."""

from dataclasses import dataclass
from functools import cache

import numpy as np

import talkspot
from support.forms import FORMS
from talkspot.evaluate import evaluate
from talkspot.formats.rttm import read_rttm

COLLAR = 0.12


@dataclass(frozen=True)
class Answer:
    """A result, in the pixels and the time of the scene's source."""

    result: talkspot.Result
    der: float
    pairing: dict
    places: np.ndarray  # (N, T, 6) box and mouth


class Scene:
    def __init__(self, source, truth, folders):
        video_id = truth.read_text().split()[1]
        self.source, self.turns, self.folders = source, read_rttm(truth, source.path, video_id), folders
        self.reference = cache(lambda name: self.answer(FORMS[name](source, folders.mktemp(name))))

    def answer(self, saved):
        result = talkspot.analyze(saved.path, threads=1, **saved.options)
        truth = saved.path.with_name("truth.rttm")
        truth.write_text(
            "".join(
                f"SPEAKER scene 1 {start} {end - start} <NA> <NA> {name} <NA> <NA>\n"
                for name, turns in self.turns.items()
                for start, end in (turns + saved.delay).clip(0)
            )
        )
        score = evaluate(result, truth, collar=COLLAR, video_id="scene")
        frames = np.arange(25, self.source.seconds * 25 - 2, dtype=int) + round(saved.delay * 25)
        places = np.concatenate([result.boxes, result.mouths], 2)[:, frames]
        return Answer(result, score.der, score.pairing, (places - np.tile(saved.shift, 3)) / saved.scale)

    def differences(self, saved):
        """In words; none if all is as it should be."""
        form, clean = self.answer(saved), self.reference(saved.like)
        found = list(form.result.warnings)
        if len(form.places) != len(clean.places):
            return [*found, f"{len(form.places)} people, not {len(clean.places)}"]
        if form.pairing != clean.pairing:
            found.append(f"the voices are {form.pairing}, not {clean.pairing}")
        if abs(form.der - clean.der) > 0.03:
            found.append(f"DER is {form.der:.1%}, not {clean.der:.1%}")
        if (shots := len(form.result.shots)) != len(clean.result.shots):
            found.append(f"{shots} shots, not {len(clean.result.shots)}")
        seen = ~np.isnan(clean.places[..., 0])
        heights = clean.places[..., 3] - clean.places[..., 1]
        near = (np.abs(form.places - clean.places).max(2) < 0.15 * heights)[seen].mean()
        if near < 0.95:
            found.append(f"only {near:.0%} of the boxes and mouths are in the same place")
        return found
