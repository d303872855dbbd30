"""Who is who by sight: the faces met so far, and how a chunk's tracks compare with them and with each other."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from talkspot.arrays import Array
from talkspot.inference.clustering import branches, cluster
from talkspot.inference.liveness import Liveness
from talkspot.inference.score import NEVER, Items
from talkspot.inference.tuning import TUNING
from talkspot.inference.views import View, log_ratios, most_varied, shown_twice
from talkspot.vision.sightings import Sightings

NOBODY = -1
_MAX_VIEWS = 6  # of each person
_MAX_TRACKS = 500  # whose owners are kept, in case they go on
_SAME_TRACK = 30.0  # nats that a track stays with its person
_SAME_LIPS = 8.0  # and that two pictures of one mouth are one person


@dataclass(frozen=True)
class Face:
    views: Mapping[int, View] = field(default_factory=dict)  # by track
    apart: frozenset[int] = frozenset()  # the people who were seen with this one


@dataclass(frozen=True)
class Sight:
    """What sight says about P people from earlier and then K tracks, all of which show people."""

    known: list[int]
    tracks: list[int]
    has_face: Array  # (P + K,)
    likeness: Array  # (P + K, P + K) log ratios from appearance
    links: Array  # (P + K, P + K) and from being seen together, or from being the same track
    labels: Array  # (P + K,) the grouping by sight alone


@dataclass
class Gallery:
    """Everyone seen so far, numbered from 0. Give it the chunks of one recording in order.

    Args:
        trusting: Every track is a person, as when the user gives the faces.
        recognising: Appearance is used. Otherwise only their voices can join two tracks.
        capacity: How many faces are kept. Those unseen for longest are forgotten, and return as new people.
    """

    trusting: bool = False
    recognising: bool = True
    capacity: int = 300
    count: int = 0  # of the numbers given out
    faces: dict[int, Face] = field(default_factory=dict)  # the latest seen last
    tracks: dict[int, tuple[int, Liveness]] = field(default_factory=dict)  # each recent track's person

    def identify(self, sightings: Sightings) -> dict[int, int]:
        """The person that each track shows by sight alone, or −1 for false detections, photographs and posters.

        A track that is −1 may become someone in a later chunk, once it has moved or been recognised.
        """
        sight = self.compare(sightings, may_merge=False)
        known, labels = np.split(sight.labels, [len(sight.known)])
        numbers = dict(zip(known.tolist(), sight.known, strict=True))
        numbers |= {label: self.new_number() for label in dict.fromkeys(labels.tolist()) if label not in numbers}
        people = {track: numbers[label] for track, label in zip(sight.tracks, labels.tolist(), strict=True)}
        self.remember(sightings, people)
        return {track: people.get(track, NOBODY) for track in np.unique(sightings.faces.track).tolist()}

    def compare(self, sightings: Sightings, recalled: Sequence[int] = (), *, may_merge: bool = True) -> Sight:
        """Compare the tracks with each other, with the faces most like them and with the `recalled` people."""
        faces = sightings.faces
        rows, views = faces.rows_by_track(), self._views(sightings)
        tracks = sorted(rows, key=lambda track: rows[track][0])
        owners = [self.tracks[track][0] if track in self.tracks else NOBODY for track in tracks]
        own = [[views[track]] if track in views else [] for track in tracks]
        gallery = list(self.faces)
        nearest = np.argsort(-self._likeness(own, [self._known_views(number) for number in gallery]), axis=1)[:, :2]
        known = sorted({*recalled, *owners, *(gallery[n] for n in nearest.ravel())} - {NOBODY})

        everyone = [self._known_views(number) for number in known] + own
        likeness, links, first = self._likeness(everyone, everyone), np.zeros((len(everyone),) * 2), len(known)
        for (a, one), (b, other) in combinations(enumerate(known), 2):
            apart = not may_merge or (one in self.faces and other in self.faces[one].apart)
            links[a, b] = NEVER if apart else TUNING.known_merge
        for k, owner in enumerate(owners, first):
            if owner != NOBODY:
                links[known.index(owner), k] = _SAME_TRACK
        for one, other in _seen_together(sightings):
            a, b = first + tracks.index(one), first + tracks.index(other)
            twice = not self.trusting and shown_twice(faces, rows[one], rows[other], likeness[a, b])
            links[a, b] = _SAME_LIPS if twice else NEVER
        links += links.T

        is_known = np.arange(len(everyone)) < first
        has_face = np.array([number in self.faces for number in known] + [True] * len(tracks), bool)
        items = Items.of_faces(is_known, has_face, np.where(np.outer(has_face, has_face), links, NEVER), likeness)
        np.fill_diagonal(items.pairs, 0)
        labels = cluster(items, [np.arange(len(everyone))], branches(likeness + links))

        kept = np.isin(labels, [*labels[:first], *self._living(sightings, tracks, labels[first:])])
        tracks, both = [track for track, alive in zip(tracks, kept[first:], strict=True) if alive], np.ix_(kept, kept)
        return Sight(known, tracks, has_face[kept], likeness[both], links[both], labels[kept])

    def new_number(self) -> int:
        self.count += 1
        return self.count - 1

    def remember(self, sightings: Sightings, people: Mapping[int, int]) -> None:
        """Add these sightings. `people` gives the number of each track that shows a person."""
        views = self._views(sightings)
        for track, signs in self._liveness(sightings).items():
            self.tracks.pop(track, None)
            self.tracks[track] = (number := people.get(track, NOBODY)), signs
            if number != NOBODY:
                face = self.faces.pop(number, Face())
                better = track in views and (track not in face.views or views[track].looks >= face.views[track].looks)
                self.faces[number] = replace(face, views={**face.views, track: views[track]}) if better else face
        for pair in _seen_together(sightings):
            if len(both := {people[track] for track in pair if track in people}) == 2:
                for number in both:
                    self.faces[number] = replace(self.faces[number], apart=self.faces[number].apart | both - {number})
        for number in self.faces.keys() & people.values():
            face = self.faces[number]
            self.faces[number] = Face(most_varied(dict(face.views), _MAX_VIEWS), face.apart.intersection(self.faces))
        self.faces = dict(list(self.faces.items())[-self.capacity :])
        self.tracks = dict(list(self.tracks.items())[-_MAX_TRACKS:])

    def merge(self, keep: int, drop: int) -> None:
        """From now on, call `drop` by the number `keep`."""
        if dropped := self.faces.pop(drop, None):
            kept = self.faces.pop(keep, Face())
            self.faces[keep] = Face(
                most_varied({**kept.views, **dropped.views}, _MAX_VIEWS), kept.apart | dropped.apart
            )
            for other in dropped.apart.intersection(self.faces):
                self.faces[other] = replace(self.faces[other], apart=self.faces[other].apart - {drop} | {keep})
        self.tracks |= {track: (keep, signs) for track, (number, signs) in self.tracks.items() if number == drop}

    def _living(self, sightings: Sightings, tracks: list[int], labels: Array) -> list[int]:
        """The labels whose tracks, taken together, show a person."""
        faces, liveness = sightings.faces, self._liveness(sightings)
        signs, showing = dict.fromkeys(labels.tolist(), Liveness()), set(faces.track[faces.frame == faces.frame[-1:]])
        for track, label in zip(tracks, labels.tolist(), strict=True):
            signs[label] += liveness[track]
        going_on = {label for track, label in zip(tracks, labels.tolist(), strict=True) if track in showing}
        return [label for label, sums in signs.items() if self.trusting or sums.of_a_person(label not in going_on)]

    def _known_views(self, number: int) -> list[View]:
        return list(self.faces.get(number, Face()).views.values())

    def _views(self, sightings: Sightings) -> dict[int, View]:
        looks = sightings.looks
        return {track: View.of(looks[looks.track == track]) for track in np.unique(looks.track).tolist()}

    def _liveness(self, sightings: Sightings) -> dict[int, Liveness]:
        """Of each track, with what earlier chunks showed of it."""
        faces, looks = sightings.faces, sightings.looks
        return {
            track: Liveness.of(faces, rows, looks.deformation[looks.track == track])
            + (self.tracks[track][1] if track in self.tracks else Liveness())
            for track, rows in faces.rows_by_track().items()
        }

    def _likeness(self, these: list[list[View]], those: list[list[View]]) -> Array:
        """Log ratios between sets of views, any pair of which may be the one to match."""
        if not self.recognising:
            return np.full((len(these), len(those)), TUNING.unrecognised)
        ratios = log_ratios(*([view for views in side for view in views] for side in (these, those)))
        left, right = (np.repeat(np.eye(len(side)), [len(views) for views in side], axis=1) for side in (these, those))
        pairs, temper = np.outer(left.sum(1), right.sum(1)), TUNING.linkage_temper
        pooled = left @ np.exp(temper * ratios) @ right.T / pairs.clip(1)
        return np.log(pooled, out=np.zeros_like(pooled), where=pairs > 0) / temper


def _seen_together(sightings: Sightings) -> list[tuple[int, int]]:
    """The pairs of tracks that share a frame."""
    tracks, column = np.unique(sightings.faces.track, return_inverse=True)
    shown = np.zeros((sightings.faces.frame.max(initial=0) + 1 - sightings.faces.frame[:1].sum(), len(tracks)), "f")
    shown[sightings.faces.frame - sightings.faces.frame[:1], column] = 1
    return [(one, other) for one, other in tracks[np.argwhere(np.triu(shown.T @ shown, 1))].tolist()]
