"""Decisions that cannot wait for the end: the same inference, over two windows that slide.

A short window ends at the newest frame, and decides the frames that have had their lag. It is too short to learn from,
so every few seconds a long one is reviewed, and the short ones know what it taught. Each review clusters its tracks and
segments afresh, which keeps an early mistake from confirming itself. Only frames that leave the long window are
remembered for good.
"""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE
from talkspot.features.observations import Observations
from talkspot.features.synchrony import Lags
from talkspot.inference.chunk_result import ChunkResult
from talkspot.inference.infer import Fit, fit
from talkspot.inference.registry import SpeakerRegistry
from talkspot.inference.settings import Settings
from talkspot.inference.tuning import TUNING
from talkspot.localisation.rig import Rig
from talkspot.speaking import speaks


class FixedLag:
    """Windows are given with the number of their first frame."""

    def __init__(self, settings: Settings) -> None:
        self.registry = SpeakerRegistry.empty(settings)  # what has left the long window, and all the merges
        given = settings.sound_map.anchors() if settings.sound_map else None
        self.registry.rig = Rig.through(given, settings.fov) if given else Rig.usual(settings.fov)
        self._reviewed = self.registry.copy()  # and what the last review taught besides
        self._settings = replace(settings, whole=False)
        self._sound_map = settings.sound_map  # the one that suited the last review
        self._no_signatures = self._found_stranger = False
        # What the decisions within the long window gave to each key: the frames of each track, and of speech.
        self._shown = defaultdict[int, dict[int, range]](dict)
        self._spoke = defaultdict[int, set[int]](set)
        self._merge_votes = Counter[tuple[int, int]]()

    def decide(self, observations: Observations, first: int, due: slice) -> ChunkResult:
        """The result for a short window, of which the `due` frames are final."""
        settings = replace(
            self._settings,
            rig=self.registry.rig,
            off=self._settings.off | (frozenset({"signature"}) if self._no_signatures else frozenset()),
            sound_map=self._sound_map,
            may_calibrate=False,
            may_merge=False,
            against_new_voices=TUNING.live_caution,
            sweeps=TUNING.live_sweeps,
        )
        fitted = fit(observations, self._reviewed, settings)
        keys, faces = self._keys(fitted, first, self._reviewed), observations.sightings.faces
        for track in set(faces.track[(due.start <= faces.frame) & (faces.frame < due.stop)].tolist()):
            if track in fitted.assignment.tracks:
                shown = self._shown[keys[fitted.assignment.tracks[track]]]
                shown[track] = range(shown[track].start if track in shown else first + due.start, first + due.stop)
        for key, speaking in zip(keys, speaks(fitted.result.speaking[due]).T, strict=True):
            self._spoke[key].update((first + due.start + np.flatnonzero(speaking)).tolist())
        return fitted.keyed(keys)

    def review(self, observations: Observations, first: int, leaving: int, *, last: bool) -> ChunkResult:
        """Learn from a long window, whose first `leaving` frames will not be in the next."""
        registry, rig = self.registry, self.registry.rig
        if rig and not self._settings.sound_map:  # or a guess at which channel is the left one would confirm itself
            rig = rig.either_way()
        fitted, unused = fit(observations, registry, replace(self._settings, rig=rig)), registry.gallery.count
        keys = self._keys(fitted, first, registry)
        self._merge(fitted, keys, first, 1 if last else TUNING.live_merge_reviews)
        keys = [registry.resolve(key) for key in keys]

        fitted.teach(registry, keys, range(leaving), TUNING.live_voice_memory)
        if leaving and fitted.synchrony.lags:
            registry.lags = Lags(fitted.synchrony.lags.offset)
        if fitted.belief:
            registry.sound_map = self._sound_map = fitted.sound_map
            registry.rig = fitted.rig
        self._no_signatures = "signature" in fitted.assignment.unavailable

        # The last second has too little after it to be learned from.
        self._reviewed = reviewed = replace(registry.copy(), lags=fitted.synchrony.lags)
        fitted.teach(reviewed, keys, range(leaving, max(leaving, len(observations) - FRAME_RATE)))
        # An id cannot be taken back, so an unseen newcomer is passed on only if the review before found one too.
        strangers = [key for n, key in enumerate(keys) if key >= unused and n not in fitted.assignment.tracks.values()]
        for key in () if self._found_stranger else strangers:
            reviewed.voices.pop(key, None)
        self._found_stranger = bool(strangers)
        self._forget(first + leaving)
        return fitted.keyed(keys)

    def _keys(self, fitted: Fit, first: int, registry: SpeakerRegistry) -> list[int]:
        """Someone whom `registry` does not know is new to every window. They get the key that they were last given."""
        keys = {n: min(known) for n, known in enumerate(fitted.assignment.known) if known}
        claims = []
        for key in self._unknown_keys(registry):
            counts = self._counts(key, fitted, first)
            claims += [(-count, key, n) for n, count in enumerate(counts) if count > counts.sum() / 4]
        for _, key, n in sorted(claims):
            if n not in keys and key not in keys.values():
                keys[n] = key
        return [keys[n] if n in keys else self.registry.enrol([]) for n in range(len(fitted.assignment.known))]

    def _merge(self, fitted: Fit, keys: list[int], first: int, needed: int) -> None:
        """Merge the keys that `needed` reviews in a row have found to be one person's."""
        found = [(key, other) for key, known in zip(keys, fitted.assignment.known, strict=True) for other in known]
        for key in self._unknown_keys(self.registry).difference(keys):
            if 2 * (counts := self._counts(key, fitted, first)).max(initial=0) > counts.sum() > 0:
                found.append((keys[counts.argmax()], key))
        self._merge_votes = Counter({pair: self._merge_votes[pair] + 1 for pair in found if pair[0] != pair[1]})
        for (keep, drop), votes in self._merge_votes.items():
            if votes >= needed:
                self.registry.merge(keep, drop)
                self._shown[keep] |= self._shown.pop(drop, {})
                self._spoke[keep] |= self._spoke.pop(drop, set())

    def _unknown_keys(self, registry: SpeakerRegistry) -> set[int]:
        return (self._shown.keys() | self._spoke.keys()) - registry.keys() - self.registry.merged.keys()

    def _counts(self, key: int, fitted: Fit, first: int) -> Array:
        """(N,) how many of the frames that were given to a key are now each person's: of its face, else its speech."""
        tracks, shown = fitted.assignment.tracks, self._shown.get(key)
        counts = np.zeros(len(fitted.assignment.known))
        for track in (shown or {}).keys() & tracks.keys():
            counts[tracks[track]] += len(self._shown[key][track])
        if not shown:
            counts += fitted.result.speaking[[frame - first for frame in self._spoke[key] if frame >= first]].sum(0)
        return counts

    def _forget(self, before: int) -> None:
        for key in self._shown.keys() | self._spoke.keys():
            shown, spoke = self._shown.pop(key, {}), self._spoke.pop(key, set())
            if shown := {track: frames for track, frames in shown.items() if frames.stop > before}:
                self._shown[key] = shown
            if spoke := {frame for frame in spoke if frame >= before}:
                self._spoke[key] = spoke
