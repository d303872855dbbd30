"""The recording in a form that browsers play: itself, or a copy in the user's cache."""

import hashlib
from dataclasses import replace
from pathlib import Path
from threading import Lock, Thread
from typing import Any

from talkspot.clock import FRAME_RATE
from talkspot.errors import TalkspotError
from talkspot.files import private_cache, replacing
from talkspot.media.container import open_file
from talkspot.media.decode import sound
from talkspot.result import Result, locate_source

# A browser reports a picture that it cannot play, but plays a video without its sound and says nothing.
_BROWSER_SOUND = ("aac", "mp3", "opus", "vorbis", "flac", "pcm_s16le")
_LONGEST_SIDE = 960  # pixels of a copy
_RATE = 24_000  # of a copy that has no picture
_KEPT = 3  # copies


class Playable:
    def __init__(self, result: Result, video: Path | None) -> None:
        self.original: Path | None = None
        self.error: str | None = None
        self.done, self._started = 0.0, Lock()
        try:
            source = locate_source(result, video)
        except TalkspotError as error:
            if video:
                raise
            source, self.error = result.source, str(error)
        self._result = replace(result, source=source, people=())
        key = hashlib.sha256(ascii((source, result.frames, result.audio_fingerprints)).encode()).hexdigest()[:32]
        self.copy = private_cache("playable") / f"{key}.{'mp4' if source.has_picture else 'flac'}"
        if not self.error and not (source.audio_files or source.audio_track or source.joined_tracks):
            with open_file(source.path) as container:
                if container.streams.audio[0].codec_context.codec.canonical_name in _BROWSER_SOUND:
                    self.original = source.path

    def make_copy(self) -> dict[str, Any]:
        """Start on the copy if that has not been done, and say how far it has come."""
        ready = self.copy.exists()
        if not (ready or self.error) and self._started.acquire(blocking=False):
            Thread(target=self._make, daemon=True).start()
        return {"ready": ready, "done": self.done, "error": self.error}

    def _make(self) -> None:
        try:
            for old in sorted(self.copy.parent.iterdir(), key=lambda path: -path.stat().st_mtime)[_KEPT - 1 :]:
                old.unlink()
            (self._render if self._result.source.has_picture else self._write_sound)()
        except (TalkspotError, OSError) as error:
            self.error = str(error)

    def _render(self) -> None:
        from talkspot.render import render

        def progress(stage: str, done: float, total: float | None) -> None:
            self.done = done / (total or 1)

        source = self._result.source
        scale = min(1, _LONGEST_SIDE / max(source.width, source.height))
        width, height = (max(64, round(side * scale / 2) * 2) for side in (source.width, source.height))
        render(self._result, self.copy, size=(width, height), marks=False, progress=progress)

    def _write_sound(self) -> None:
        import soundfile

        source, frames = self._result.source, self._result.frames
        with replacing(self.copy) as scratch, soundfile.SoundFile(scratch, "w", _RATE, 1) as file:
            for block in sound(source, rate=_RATE, start=frames.start / FRAME_RATE, end=frames.stop / FRAME_RATE):
                file.write(block.data.mean(0).clip(-1, 1))
                self.done = file.frames / _RATE / self._result.duration
