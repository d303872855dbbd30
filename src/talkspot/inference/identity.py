"""People that last: which tracks show the same person, and which show no person at all."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import frames_in
from talkspot.inference.identity_views import View, log_ratios, most_varied, pooled, summarise
from talkspot.inference.liveness import Liveness
from talkspot.vision.sightings import Faces, Looks, Sightings

NOBODY = -1
MAX_REMEMBERED = 300  # faces; beyond that the longest unseen are forgotten, and return as new people
_MAX_VIEWS = 10  # of each
_TRACK_MEMORY = frames_in(10)  # longer than any gap in a track
_SURE = 1.3  # the log likelihood ratio above which two faces are joined on sight alone
_CANDIDATES = 12


@dataclass
class _Face:
    """One or more tracks taken to show the same face. It gets a number once it proves to be a person's."""

    views: dict[int, View] = field(default_factory=dict)  # by track
    apart: set[int] = field(default_factory=set)  # the faces it was seen with
    number: int = NOBODY
    last_frame: int = 0
    signs: Liveness = field(default_factory=Liveness)


@dataclass
class Gallery:
    """Everyone seen so far, numbered from 0. Give it the chunks of one recording in order."""

    trusting: bool = False  # every track is a person, as when the user gives the faces
    recognising: bool = True  # otherwise only their voices can join two tracks
    count: int = 0  # of the numbers given out
    _faces: dict[int, _Face] = field(default_factory=dict)
    _tracks: dict[int, tuple[int, int]] = field(default_factory=dict)  # the face and last frame of each recent track
    _next_key: int = 0

    def identify(self, sightings: Sightings) -> dict[int, int]:
        """The person that each track shows, or NOBODY for false detections, photographs and posters.

        A track that is NOBODY may become someone in a later chunk, once it has moved or been recognised.
        """
        faces, looks = sightings.faces, sightings.looks
        if not len(faces):
            return {}
        rows = _rows_by_track(faces.track)
        together = _seen_together(faces)
        for track in rows:
            if track not in self._tracks:
                self._start(track)
        for earlier, later in together:
            if self._key(earlier) == self._key(later):  # joined while one was hidden, and wrongly
                self._face(later).views.pop(later, None)
                self._start(later)
        for pair in together:
            for track, other in itertools.permutations(pair):
                self._face(track).apart.add(self._key(other))
        look_rows, in_company = _rows_by_track(looks.track), set(itertools.chain(*together))
        for track, own in rows.items():
            self._observe(track, faces[own], looks[look_rows.get(track, own[:0])], track in in_company)

        self._link([track for track in rows if self._face(track).number == NOBODY])
        for track in sorted(rows, key=lambda track: rows[track][0]):
            if (face := self._face(track)).number == NOBODY and (self.trusting or face.signs.of_a_person):
                face.number, self.count = self.count, self.count + 1
        people = {track: self._face(track).number for track in rows}
        self._forget(int(faces.frame[-1]))
        return people

    def likeness(self, numbers: Sequence[int] | None = None) -> Array:
        """(N, N) log likelihood ratios of two of these numbers, by default all, being one person.

        It is -inf for people seen together, on the diagonal, and for numbers that were merged away or forgotten.
        """
        place = {number: i for i, number in enumerate(range(self.count) if numbers is None else numbers)}
        likeness = np.full((len(place), len(place)), -np.inf)
        people = {key: face for key, face in self._faces.items() if face.number in place}
        views = [view for face in people.values() for view in face.views.values()]
        edges = np.cumsum([0, *(len(face.views) for face in people.values())])
        spans = dict(zip(people, itertools.starmap(slice, itertools.pairwise(edges)), strict=True))
        ratios = log_ratios(views, views)
        for (a, first), (b, second) in itertools.combinations(people.items(), 2):
            if b not in first.apart:
                i, j = place[first.number], place[second.number]
                likeness[i, j] = likeness[j, i] = pooled(ratios[spans[a], spans[b]])
        return likeness

    def merge(self, keep: int, drop: int) -> None:
        """From now on, call `drop` by the number `keep`. Their likeness must be finite."""
        keys = {face.number: key for key, face in self._faces.items()}
        if keep == drop or keys[drop] in self._faces[keys[keep]].apart:
            raise ValueError(f"people {keep} and {drop} cannot be merged: they were seen together")
        self._join(keys[keep], keys[drop])

    def _key(self, track: int) -> int:
        return self._tracks[track][0]

    def _face(self, track: int) -> _Face:
        return self._faces[self._key(track)]

    def _start(self, track: int) -> None:
        self._faces[self._next_key], self._tracks[track] = _Face(), (self._next_key, 0)
        self._next_key += 1

    def _observe(self, track: int, rows: Faces, looks: Looks, in_company: bool) -> None:
        face = self._face(track)
        self._tracks[track] = self._key(track), int(rows.frame[-1])
        face.last_frame = max(face.last_frame, int(rows.frame[-1]))
        face.signs += Liveness.of(rows, looks)
        if len(looks) and self.recognising:
            view = summarise(looks, rows.box[-1], in_company)
            face.views[track] = face.views[track].updated(view) if track in face.views else view

    def _link(self, tracks: list[int]) -> None:
        """Join the faces of these tracks to others, the likest pairs first. Two numbered people are never joined."""
        tracks = [track for track in tracks if track in self._face(track).views]
        if not tracks:
            return
        keys = [key for key, face in self._faces.items() for _ in face.views]
        views = [view for face in self._faces.values() for view in face.views.values()]
        ratios = log_ratios([self._face(track).views[track] for track in tracks], views)
        pairs = []
        for track, row in zip(tracks, ratios, strict=True):
            row[np.isin(keys, [self._key(track), *self._face(track).apart])] = -np.inf
            pairs += [(row[i], track, keys[i]) for i in np.argsort(-row)[:_CANDIDATES] if row[i] > _SURE]

        successor: dict[int, int] = {}
        for _, track, other in sorted(pairs, reverse=True):
            while other in successor:
                other = successor[other]
            keep, drop = sorted((self._key(track), other), key=lambda key: (self._faces[key].number == NOBODY, key))
            kept, dropped = self._faces[keep], self._faces[drop]
            if keep == drop or dropped.number != NOBODY or drop in kept.apart:
                continue
            if pooled(log_ratios(list(dropped.views.values()), list(kept.views.values()))) > _SURE:
                self._join(keep, drop)
                successor[drop] = keep

    def _join(self, keep: int, drop: int) -> None:
        kept, dropped = self._faces[keep], self._faces.pop(drop)
        kept.views = most_varied(kept.views | dropped.views, _MAX_VIEWS)
        kept.apart |= dropped.apart
        kept.last_frame = max(kept.last_frame, dropped.last_frame)
        kept.signs += dropped.signs
        for other in dropped.apart:
            self._faces[other].apart = self._faces[other].apart - {drop} | {keep}
        self._tracks |= {track: (keep, last) for track, (key, last) in self._tracks.items() if key == drop}

    def _forget(self, now: int) -> None:
        self._tracks = {track: known for track, known in self._tracks.items() if now - known[1] < _TRACK_MEMORY}
        current = {key for key, _ in self._tracks.values()}
        by_worth = sorted(self._faces.items(), key=lambda item: (item[1].number != NOBODY, item[1].last_frame))
        for key, face in by_worth[:-MAX_REMEMBERED]:
            if key not in current:
                del self._faces[key]
                for other in face.apart:
                    self._faces[other].apart.discard(key)


def _rows_by_track(tracks: Array) -> dict[int, Array]:
    order = np.argsort(tracks, kind="stable")
    names, starts = np.unique(tracks[order], return_index=True)
    return dict(zip(names.tolist(), np.split(order, starts)[1:], strict=True))


def _seen_together(faces: Faces) -> list[tuple[int, int]]:
    """The pairs of tracks that share a frame, the lower number first."""
    casts = {
        tuple(sorted(registry.tolist())) for registry in np.split(faces.track, np.flatnonzero(np.diff(faces.frame)) + 1)
    }
    return sorted({pair for registry in casts for pair in itertools.combinations(registry, 2)})
