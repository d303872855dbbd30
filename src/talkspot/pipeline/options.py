"""The options of an analysis, as users give them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from talkspot.errors import TalkspotError
from talkspot.inference.cues.catalogue import CUE_NAMES
from talkspot.inference.settings import OFF_BY_DEFAULT, Settings
from talkspot.lens import USUAL_FOV, check_fov
from talkspot.localisation.calibration_file import load_calibration
from talkspot.localisation.windows import WindowSettings
from talkspot.media.probe import probe
from talkspot.media.recording import Recording
from talkspot.models import Networks
from talkspot.pipeline.threads import cores
from talkspot.progress import Progress
from talkspot.transcript.recogniser import MOST_THREADS, Recogniser

METHODS = ("temporal", "windows", "windows-paper")


@dataclass(frozen=True, kw_only=True)
class Options:
    """`talkspot.pipeline.keywords` says what each means."""

    start: float = 0.0
    end: float | None = None
    people: int | None = None
    fov: float | None = None
    faces: Path | str | None = None
    video_id: str | None = None
    audio: Sequence[Path | str] = ()
    audio_offset: float = 0.0
    audio_track: int | None = None
    channels: tuple[int, int] = (0, 1)
    calibration: Path | str | None = None
    method: str = "temporal"
    window: float = 0.4
    without: Collection[str] = ()
    also: Collection[str] = ()
    transcribe: bool = False
    model: Path | str | None = None
    language: str | None = None
    models: Path | str | None = None
    providers: Sequence[str] = ()
    threads: int | None = None

    def __post_init__(self) -> None:
        for name in ("audio", "without", "also", "providers"):
            value = getattr(self, name)
            object.__setattr__(self, name, (value,) if isinstance(value, str | Path) else tuple(value))
        for cue in {*self.without, *self.also} - {*CUE_NAMES}:
            raise TalkspotError(f"no cue is called {cue!r}; there are {', '.join(CUE_NAMES)}")
        if self.method not in METHODS:
            raise TalkspotError(f"no method is called {self.method!r}; there are {', '.join(METHODS)}")
        if not 0 <= self.start < (float("inf") if self.end is None else self.end):
            raise TalkspotError(
                f"the part to analyse must start at 0 or later and before its end, not at {self.start:g}"
            )
        if self.fov is not None:
            object.__setattr__(self, "fov", float(self.fov))
            try:
                check_fov(self.fov)
            except ValueError as error:
                raise TalkspotError(str(error)) from None
        if (self.model or self.language) and not self.transcribe:
            raise TalkspotError("--model and --language are the recogniser's, so they need --transcribe")
        if self.threads is not None and self.threads < 1:
            raise TalkspotError(f"the number of threads must be 1 or more, not {self.threads}")

    @property
    def thread_count(self) -> int:
        return self.threads or cores()

    @property
    def files(self) -> list[Path]:
        """Those besides the video whose content changes the answer."""
        return [Path(path) for path in (*self.audio, self.faces, self.calibration) if path]

    def recording(self, video: Path | str, *, needs_picture: bool = False) -> Recording:
        audio = [Path(path) for path in self.audio]
        needs_picture = needs_picture or bool(self.faces or self.calibration or self.fov) or self.method != "temporal"
        return probe(
            Path(video),
            audio=audio,
            audio_track=self.audio_track,
            audio_offset=self.audio_offset,
            needs_picture=needs_picture,
        )

    def networks(self, progress: Progress) -> Networks:
        return Networks(Path(self.models) if self.models else None, providers=self.providers, progress=progress)

    def recogniser(self, progress: Progress) -> Recogniser:
        return Recogniser(self.model, self.language, self.models, self.threads or min(cores(), MOST_THREADS), progress)

    def settings(self, recording: Recording) -> Settings:
        """What inference needs of the options. Raises if they do not suit the recording."""
        name, (left, right) = recording.path, self.channels
        if left == right or not 0 <= min(left, right) <= max(left, right) < max(recording.channels, 2):
            raise TalkspotError(
                f"{name}: channels {left},{right} are not two of its {recording.channels}, which count from 0"
            )
        if recording.channels < 2 and (self.calibration or self.method != "temporal"):
            need = "a calibration" if self.calibration else "the window method"
            raise TalkspotError(f"{name}: has one channel of sound, and {need} needs two")
        if recording.duration is not None and self.start >= recording.duration:
            raise TalkspotError(f"{name}: ends at {recording.duration:g} s, before the start at {self.start:g} s")
        sound_map = None
        if self.calibration:
            sound_map = load_calibration(Path(self.calibration), (recording.width, recording.height))
        windows = None
        if self.method != "temporal":
            windows = WindowSettings(self.window) if self.method == "windows" else WindowSettings.paper(self.window)
        off = OFF_BY_DEFAULT.difference(self.also).union(self.without)
        return Settings(off, self.people, sound_map, windows, fov=self.fov or USUAL_FOV)

    def described(self) -> dict[str, Any]:
        """Those that change the answer and are not already part of the recording's description, as JSON holds them."""
        return {
            "method": self.method,
            "window": None if self.method == "temporal" else self.window,
            "start": self.start,
            "end": self.end,
            "people": self.people,
            "without": sorted(self.without),
            "also": sorted(self.also),
            "channels": list(self.channels),
            "calibration": self.calibration and Path(self.calibration).name,
            "faces": self.faces and Path(self.faces).name,
        } | {name: value for name, value in (("video_id", self.video_id), ("fov", self.fov)) if value}
