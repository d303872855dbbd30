"""The main job: a video in, a Result out."""

from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Unpack

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE, frames_in
from talkspot.errors import TalkspotError
from talkspot.features.chunker import Chunker, PaddedChunk
from talkspot.features.extractor import FeatureExtractor, eye_for
from talkspot.inference.chunk_result import ChunkResult
from talkspot.inference.infer import infer
from talkspot.inference.registry import SpeakerRegistry
from talkspot.media.decode import decode, sound
from talkspot.media.picture import Picture
from talkspot.media.probe import fingerprint
from talkspot.media.samples import Samples
from talkspot.pipeline.builder import ResultBuilder
from talkspot.pipeline.given_faces import GivenEye, read_given_faces
from talkspot.pipeline.keywords import AnalyzeOptions
from talkspot.pipeline.options import Options
from talkspot.pipeline.resume import Checkpoint, with_unbroken_sound
from talkspot.pipeline.save import save
from talkspot.pipeline.threads import StageThreads, single_threaded_libraries
from talkspot.pipeline.transcribe import add_words, recognised
from talkspot.progress import Progress, silent
from talkspot.result import CueUse, Result
from talkspot.result.folder import check_destination
from talkspot.vision.detector import MAX_FACES

WATCHING = 0.8  # the share of the work that lies in decoding and the eye
RUN_UP = 5.0  # seconds read again on resuming, in which damage may not have been reported yet
VISUAL_CUES = ("appearance", "faces", "motion", "prominence", "lips", "synchrony")


def analyze(
    video: Path | str,
    output: Path | str | None = None,
    *,
    force: bool = False,
    progress: Progress = silent,
    **options: Unpack[AnalyzeOptions],
) -> Result:
    """Say who speaks in a video or a sound file, where and when.

    A call that was killed or interrupted carries on near where it stopped when it is made again.

    Args:
        video: The file to analyse.
        output: The result folder to write. Without one, nothing is written.
        force: Write there even if it holds another recording's result, and keep no copy of changed files.
        progress: Called with the stage's name, how much of it is done, and its total.
        **options: Those of the command line, with underscores. `AnalyzeOptions` explains each.

    Raises:
        TalkspotError: The video, an option or the folder cannot be used. The message says why.
    """
    analysis = _Analysis(video, chosen := Options(**options), progress)
    if output is not None:  # a result's own given_faces.csv is written again as it is, unless a part leaves rows out
        inputs = chosen.files if chosen.start or chosen.end else replace(chosen, faces=None).files
        check_destination(Path(output), analysis.recording, inputs, force=force)
    recogniser = chosen.recogniser(progress) if chosen.transcribe else None
    sounds = tuple(map(fingerprint, analysis.recording.audio_files))
    with single_threaded_libraries():
        analysis.resume()
        analysis.run()
    result = replace(analysis.result(), audio_fingerprints=sounds)
    if output is not None:
        progress("Saving", 0, None)
        result = save(result, output, force=force)
    if recogniser:  # after saving, so that stopping it does not cost the analysis
        with_words = partial(recognised, recogniser=recogniser, progress=progress)
        result = with_words(result) if output is None else add_words(Path(output), with_words, force)
    analysis.checkpoint.remove()
    return result


class _Analysis:
    """decode → Chunker (faces) → Chunk.observe (sound) → infer → ResultBuilder"""

    def __init__(self, video: Path | str, options: Options, progress: Progress) -> None:
        self.options, self.progress = options, progress
        self.recording = recording = options.recording(video)
        self.settings = options.settings(recording)
        faces = options.faces and read_given_faces(
            Path(options.faces), recording, options.start, options.end, options.video_id
        )
        self.faces = faces or None
        self.networks = networks = options.networks(progress)
        self.checkpoint = Checkpoint(recording, options, [networks, faces.boxes] if faces else [networks])

        self.first = first = frames_in(options.start)
        eye = GivenEye(networks, faces.boxes, first) if faces else eye_for(recording, networks, first)
        self.chunker = Chunker(FeatureExtractor(eye, recording.channels, first))
        self.registry, self.builder = (
            SpeakerRegistry.empty(self.settings, given_faces=bool(faces)),
            ResultBuilder(first),
        )
        self.damage: list[str] = []
        self.most_faces = 0  # at once
        self.pictures_from = 0.0
        self.stage = "Analysing"

    def resume(self) -> None:
        if saved := self.checkpoint.load():
            entries, (chunker, self.registry, damaged) = saved
            self.chunker = self.checkpoint.thaw(chunker)
            for entry in entries:
                self._add(*entry)
            # What a damaged file gives depends on where reading began.
            self.pictures_from = 0.0 if damaged else self.chunker.picture_time - RUN_UP
            self.stage = "Analysing (resumed)"

    def run(self) -> None:
        with StageThreads(self.options.thread_count) as stages, closing(self._watch(stages)) as items:
            for padded in self.chunker.cut(items):
                chunker = None if padded.last else self.checkpoint.freeze(self.chunker)
                stages.behind(partial(self._decide, padded, chunker))
            self._report()
            stages.catch_up()
        self.progress(self.stage, self.decided / FRAME_RATE, self.decided / FRAME_RATE)

    def result(self) -> Result:
        path = self.recording.path
        if not self.decided:
            raise TalkspotError(f"{path}: has less than one frame to analyse")
        binaural, voice = self.builder.cues["binaural"], self.builder.cues["voice"]
        if self.settings.windows and voice.used and not binaural.used:  # silence needs no direction
            raise TalkspotError(f"{path}: the window method needs the sound's direction, but {binaural.note}")
        warnings = [*self.recording.warnings, *(self.faces.warnings if self.faces else ()), *self.damage]
        if self.most_faces >= MAX_FACES and not self.faces:
            warnings.append(f"{path}: shows {MAX_FACES} faces at once, which is the limit; any more are left out")
        result = self.builder.result(self.recording, self.options.described(), warnings, self.registry.resolve)
        if (given := self.settings.people) not in (None, found := len(result.people)):
            warnings.append(f"{path.name}: {given} people were expected, but picture and sound hold {found}")
        if not self.recording.has_picture:
            result = replace(
                result, cues=result.cues | dict.fromkeys(VISUAL_CUES, CueUse(False, "there is no picture"))
            )
        return replace(result, warnings=tuple(warnings), given_faces=self.faces.text if self.faces else "")

    def _watch(self, stages: StageThreads) -> Generator[Picture | Samples, None, None]:
        start, end = self.first / FRAME_RATE, self.options.end
        items = decode(self.recording, start=max(start, self.pictures_from), end=end, warn=self.damage.append)
        if self.pictures_from > start:
            items = with_unbroken_sound(items, sound(self.recording, start=start, end=end, warn=lambda _: None))
        for count, item in enumerate(stages.ahead(items)):
            if count % FRAME_RATE == 0:
                self._report()
            yield item

    def _decide(self, padded: PaddedChunk, chunker: bytes | None) -> None:
        """Runs on a helper thread, which alone touches the registry and the builder meanwhile."""
        chunk = padded.chunk
        observations = chunk.observe(self.recording, self.networks, self.options.channels)
        result = infer(observations, self.registry, replace(self.settings, whole=padded.last)).part(padded.kept)
        most_faces = int(np.bincount(observations.sightings.faces.frame).max(initial=0))
        entry = result, chunk.frames[padded.kept].start, chunk.sightings.cuts, most_faces
        self._add(*entry)
        if not padded.last:
            self.checkpoint.save(entry, (chunker, self.registry, bool(self.damage)) if chunker else None)

    def _add(self, result: ChunkResult, first_frame: int, cuts: Array, most_faces: int) -> None:
        self.most_faces = max(self.most_faces, most_faces)
        self.builder.add_frames(result, first_frame, cuts)
        self.builder.add_notes(result)

    @property
    def decided(self) -> int:
        return len(self.builder.frames)

    def _report(self) -> None:
        """In seconds of the recording."""
        end = min(filter(None, (self.options.end, self.recording.duration)), default=None)
        total = end and end - self.first / FRAME_RATE
        done = (WATCHING * (self.chunker.extractor.ready - self.first) + (1 - WATCHING) * self.decided) / FRAME_RATE
        self.progress(self.stage, min(done, total or done), total)
