"""Decisions that cannot wait for the end: the same inference, over two windows that slide.

A short window ends at the newest frame, and decides the frames that have had their lag. It is too short to learn from,
so every few seconds a long one is reviewed, and the short ones know what it taught. Each review starts afresh, which
keeps an early mistake from confirming itself. Only frames that leave the long window are remembered for good.
"""

from dataclasses import dataclass, field, replace

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import frames_in
from talkspot.features.observations import Observations
from talkspot.inference.chunk_result import ChunkResult
from talkspot.inference.infer import Fit, fit
from talkspot.inference.registry import SpeakerRegistry
from talkspot.inference.settings import Settings
from talkspot.inference.statistics import Statistics, combined

# Half a segment often sounds like nobody known, and an id cannot be taken back. So a short window holds these
# nats against a new voice, and is told of one that a review finds only if the review before found one too.
CAUTION = 6.0
LEFT_IS_LEFT = 6.0  # nats, until the sound has been mapped to the picture
SHORT_SWEEPS = 2
UNRIPE = frames_in(1)  # a review's last frames have too little after them to be learned from
VOICE_MEMORY = frames_in(60)  # of a person's own speech, over which what is remembered of them fades
OFFSET_MEMORY = frames_in(120)


class _LiveCast(SpeakerRegistry):
    """Voices come and go between windows, so those who were never seen count only once they are remembered."""

    def __len__(self) -> int:
        return self.gallery.count - sum(key >= 0 for key in self.merged) + sum(key < 0 for key in self.knowledge)


class _Draft(_LiveCast):
    """The registry of a short window, which sees too little to join two people for good."""

    def likeness(self, keys: list[int]) -> Array:
        return np.full((len(keys), len(keys)), -np.inf)


@dataclass
class FixedLag:
    """Windows are given with the number of their first frame, and with keys in place of their tracks."""

    settings: Settings
    registry: SpeakerRegistry = field(init=False)  # what has left the long window
    _recent: dict[int, Statistics] = field(default_factory=dict)  # what the last review taught besides
    _recent_offset: Array | None = None
    _lags: dict[int, Array] = field(default_factory=dict)
    _no_signatures: str = ""
    _found_stranger: bool = False
    _spoke: dict[int, set[int]] = field(default_factory=dict)  # the recent frames given to each unseen person

    def __post_init__(self) -> None:
        self._sound_map = self.settings.sound_map  # the one that suited the last review
        self.registry = _LiveCast.empty(self.settings)

    def decide(self, observations: Observations, first: int, due: slice) -> ChunkResult:
        """The decision on a short window, of which the `due` frames are final."""
        registry, settings = self.registry, self._settings(CAUTION)
        draft = _Draft(
            registry.gallery, dict(registry.knowledge), registry.merged, registry.last_unseen, self._recent_offset
        )
        for key, knowledge in self._recent.items():
            draft.add(registry.resolve(key), knowledge)
        off = settings.off if self._sound_map else settings.off | {"binaural"}  # or it would calibrate on this little
        settings = replace(settings, off=off, sound_map=self._sound_map, sweeps=SHORT_SWEEPS)
        if self._no_signatures:
            observations = replace(observations, signatures=self._no_signatures)

        decision = fit(observations, draft, settings, last=False, lags=self._lags).decision
        decision = self._recognised(decision, first, strangers_below=registry.last_unseen)
        registry.last_unseen = draft.last_unseen
        for key, speaking in zip(decision.keys, decision.speaking[due].T, strict=True):
            if key < 0 and len(frames := np.flatnonzero(speaking >= 0.5)):
                self._spoke.setdefault(key, set()).update((first + due.start + frames).tolist())
        return decision

    def review(self, observations: Observations, first: int, leaving: int) -> ChunkResult:
        """Learn from a long window, whose first `leaving` frames will not be in the next."""
        registry, known = self.registry, self.registry.last_unseen
        fitted = fit(observations, registry, self._settings(caution=0), last=False)
        decision = self._recognised(fitted.decision, first, strangers_below=known)
        for key in self._spoke.keys() - decision.keys - registry.knowledge.keys() - registry.merged.keys():
            shares = self._shares(key, decision, first)
            if shares.max(initial=0) > 0.5:  # that voice was someone else's all along
                registry.merge(key, registry.resolve(decision.keys[shares.argmax()]))
        decision = replace(decision, keys=[registry.resolve(key) for key in decision.keys])

        frames = np.arange(len(observations))
        self._remember(fitted, decision, frames < leaving)
        ripe = (leaving <= frames) & (frames < len(frames) - UNRIPE)
        statistics = zip(decision.keys, fitted.statistics(ripe), strict=True)
        self._recent = {key: lesson for key, lesson in statistics if key >= known or self._found_stranger}
        self._found_stranger = any(key < known for key in decision.keys)
        self._lags = fitted.synchrony.lag_evidence
        self._no_signatures = fitted.signatures if isinstance(fitted.signatures, str) else ""
        if fitted.sound_map is not None:
            self._sound_map = None if isinstance(fitted.sound_map, str) else fitted.sound_map
        spoke, self._spoke = self._spoke, {}
        for key, given in spoke.items():
            if registry.resolve(key) < 0 and (staying := {frame for frame in given if frame >= first + leaving}):
                self._spoke.setdefault(registry.resolve(key), set()).update(staying)
        return decision

    def interrupt(self) -> None:
        """Frames were skipped, so nothing before them will be reviewed again."""
        for key, knowledge in self._recent.items():
            self.registry.add(self.registry.resolve(key), knowledge)
        self._recent, self._spoke = {}, {}

    def _settings(self, caution: float) -> Settings:
        settings = self.settings
        unmapped = not self._sound_map and "binaural" not in settings.off
        return replace(settings, against_new_voices=caution, left_is_left=LEFT_IS_LEFT * unmapped)

    def _remember(self, fitted: Fit, decision: ChunkResult, frames: Array) -> None:
        registry = self.registry
        spoken = (decision.speaking[frames] >= 0.5).sum(0)
        for key, lesson, count in zip(decision.keys, fitted.statistics(frames), spoken, strict=True):
            if count:
                kept = np.exp(-count / VOICE_MEMORY)
                registry.add(
                    key, combined({name: kept * sums for name, sums in registry.knowledge.pop(key, {}).items()}, lesson)
                )
        earlier = 0 if registry.offset_evidence is None else registry.offset_evidence
        evidence = fitted.synchrony.offset_evidence
        self._recent_offset = earlier + evidence
        registry.offset_evidence = np.exp(-frames.sum() / OFFSET_MEMORY) * earlier + frames.mean() * evidence

    def _recognised(self, decision: ChunkResult, first: int, strangers_below: int) -> ChunkResult:
        """A voice that is not remembered yet is new to every window. It gets the key to which its frames were given."""
        keys = list(decision.keys)
        for key in sorted(
            self._spoke.keys() - keys - self.registry.merged.keys(), key=lambda key: -len(self._spoke[key])
        ):
            shares = self._shares(key, decision, first)
            if shares.max(initial=0) > 0.25 and keys[shares.argmax()] < strangers_below:
                keys[shares.argmax()] = key
        return replace(decision, keys=keys)

    def _shares(self, key: int, decision: ChunkResult, first: int) -> Array:
        """(N,) how much each person speaks, by this decision, in the frames that were given to a key."""
        frames = [frame - first for frame in self._spoke[key] if frame >= first]
        return decision.speaking[frames].sum(0) / max(len(frames), 1)
