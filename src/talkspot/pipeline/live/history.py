"""The last seconds of what was seen and heard, from which windows are cut."""

from collections import deque
from dataclasses import replace

from talkspot.features.extractor import Chunk
from talkspot.inference.identity import NOBODY
from talkspot.inference.registry import SpeakerRegistry, named
from talkspot.vision.sightings import Portrait


class History:
    def __init__(self, registry: SpeakerRegistry) -> None:
        self._registry = registry
        self._pieces = deque[Chunk]()
        self._keys: dict[int, int] = {}  # of each track, as last known

    @property
    def frames(self) -> range:
        return range(self._pieces[0].frames.start, self._pieces[-1].frames.stop) if self._pieces else range(0)

    def add(self, piece: Chunk) -> dict[int, Portrait]:
        """Keep the next frames, and return their portraits by key."""
        seen = piece.sightings
        self._keys |= self._registry.gallery.identify(seen)
        self._pieces.append(replace(piece, sightings=replace(seen, portraits={})))
        return {self._keys[track]: view for track, view in seen.portraits.items() if self._keys[track] != NOBODY}

    def since(self, frame: int) -> Chunk:
        """From the piece that holds this frame on. A face that proved to be a person's is theirs from its start."""
        whole = Chunk.concatenate([piece for piece in self._pieces if piece.frames.stop > frame])
        keys = {track: key if key == NOBODY else self._registry.resolve(key) for track, key in self._keys.items()}
        return replace(whole, sightings=named(whole.sightings, keys))

    def forget(self, before: int) -> None:
        """Drop the pieces that end by this frame."""
        while self._pieces and self._pieces[0].frames.stop <= before:
            self._pieces.popleft()
        tracks = {track for piece in self._pieces for track in piece.sightings.faces.track.tolist()}
        self._keys = {track: self._keys[track] for track in tracks}
