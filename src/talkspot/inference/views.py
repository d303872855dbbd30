"""How a person looked along one track, and how likely two such views are to be of one person: (2.19) and (2.20)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from talkspot.arrays import Array
from talkspot.inference.tuning import TUNING
from talkspot.vision.lips import CELLS
from talkspot.vision.sightings import Faces, Looks

_LIP_LAGS = range(-4, 5)  # frames by which one picture of a face may trail another


@dataclass(frozen=True)
class View:
    appearance: Array  # (parts, bins) square roots of the mean histograms; zeros for a part that is mostly out of view
    geometry: Array  # (D_G,) NaN where there was no mesh
    chroma: float
    looks: int

    @classmethod
    def of(cls, looks: Looks) -> "View":
        histograms = looks.appearance.mean(0)
        in_view = histograms.sum(1, keepdims=True)
        appearance = np.sqrt(histograms / in_view.clip(0.1)) * (in_view > 0.25)
        meshed = looks.geometry[np.isfinite(looks.geometry[:, 0])]
        geometry = np.median(meshed, axis=0) if len(meshed) else looks.geometry[0]
        return cls(appearance.astype(np.float16), geometry, float(looks.chroma.mean()), len(looks))


def log_ratios(views: Sequence[View], others: Sequence[View]) -> Array:
    """(V, W) ln p(both | one person) − ln p(both | two).

    The logit of each distance is taken as normal under either hypothesis, with one variance, so the ratio is
    linear in it. Skins differ less in chroma than lamps do, and under another lamp colours say less either way.
    """
    if not views or not others:
        return np.zeros((len(views), len(others)))
    (a, shape_a, chroma_a, looks_a), (b, shape_b, chroma_b, looks_b) = (_columns(side) for side in (views, others))
    distance = 1 - a @ b.transpose(0, 2, 1)  # (parts, V, W)
    colourful = np.minimum(np.maximum.outer(chroma_a, chroma_b) / TUNING.full_chroma, 1)
    even = TUNING.even_distance + TUNING.brief_view * np.add.outer(1 / looks_a, 1 / looks_b)  # few looks are noisy
    even *= TUNING.grey_distance + (1 - TUNING.grey_distance) * colourful
    in_view = a.sum(2)[:, :, None] * b.sum(2)[:, None] > 0
    colours = TUNING.part_weight * np.sum((logit(even) - logit(distance.clip(0.003, 0.97))) * in_view, axis=0)
    apart = np.linalg.norm(shape_a[:, None] - shape_b, axis=2)
    shapes = TUNING.geometry_weight * np.nan_to_num(np.log(TUNING.even_geometry / (apart + 1e-6)).clip(-1, 1))
    same_light = 1 / (1 + np.square(np.subtract.outer(chroma_a, chroma_b) / TUNING.other_light))
    return same_light * (colours + shapes).clip(-TUNING.max_likeness, TUNING.max_likeness)


def _columns(views: Sequence[View]) -> tuple[Array, ...]:
    appearance = np.stack([view.appearance for view in views], axis=1, dtype=np.float32)
    return appearance, *(np.array([getattr(view, name) for view in views]) for name in ("geometry", "chroma", "looks"))


def most_varied(views: dict[int, View], count: int) -> dict[int, View]:
    """At most `count` of the views: of the most similar two, the briefer goes, so that every camera's view stays."""
    if len(views) <= count:
        return views
    tracks, ratios = list(views), log_ratios([*views.values()], [*views.values()])
    np.fill_diagonal(ratios, -np.inf)
    kept = dict(views)
    while len(kept) > count:
        briefer = min(divmod(int(ratios.argmax()), len(tracks)), key=lambda i: views[tracks[i]].looks)
        ratios[briefer] = ratios[:, briefer] = -np.inf
        del kept[tracks[briefer]]
    return kept


def shown_twice(faces: Faces, rows: Array, others: Array, likeness: float) -> bool:
    """Whether two tracks that are seen together are pictures of one face, as on a monitor or in a call's thumbnail."""
    even, weight = TUNING.same_lips
    needed = even + max(TUNING.same_picture - likeness, 0) / weight  # the less alike they look, the more the lips must
    return needed < 1 and _lip_correlation(faces[rows], faces[others]) > needed


def _lip_correlation(first: Faces, second: Faces) -> float:
    """At the best lag. It is 0 where it could be chance."""
    lips, others, best = _mirror_free(first.lips), _mirror_free(second.lips), 0.0
    for lag in _LIP_LAGS:
        _, i, j = np.intersect1d(first.frame, second.frame + lag, assume_unique=True, return_indices=True)
        a, b = lips[i], others[j]
        correlation = float(np.vdot(a, b) / (np.linalg.norm(a) * np.linalg.norm(b) + 1e-6))
        if correlation * np.sqrt(len(i)) > TUNING.chance_lips:
            best = max(best, correlation)
    return best


def _mirror_free(lips: Array) -> Array:
    """The part of the lips' change that a mirror leaves as it is, with large movements compressed."""
    maps = lips.reshape(len(lips), lips.shape[1] // CELLS**2, CELLS, CELLS)[:, 1:]
    return np.arcsinh(1.5 * (maps + maps[..., ::-1]))
