"""From the source, through a painter, to an MP4."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

import cv2
from threadpoolctl import threadpool_limits

from talkspot.clock import FRAME_RATE
from talkspot.edit.cameras import CameraFiles, files_of, in_step, switch
from talkspot.edit.spans import cut_at_shots, kept_spans
from talkspot.errors import TalkspotError
from talkspot.media.encode import displayed, encoding, planes_of
from talkspot.media.limits import LONGEST_SIDE
from talkspot.media.picture import Size
from talkspot.media.reading import LONGEST_STILL, showing
from talkspot.media.recording import Recording
from talkspot.progress import Progress, silent
from talkspot.render.captions import Captioner
from talkspot.render.crop_path import crop_path
from talkspot.render.drawing import even
from talkspot.render.marks import Fitter, Marker
from talkspot.render.reframe import Reframer
from talkspot.render.soundtrack import Soundtrack
from talkspot.render.switcher import Switcher
from talkspot.render.tiles import Tiles
from talkspot.render.timing import Moment, moments
from talkspot.render.tuning import TUNING
from talkspot.result import Result, locate_source
from talkspot.result.outputs import Outputs, digest

_SUFFIXES = (".mp4", ".m4v", ".mov")
_MOST_ELONGATED = 3.0
_SHORTEST_SIDE = 64  # pixels


def render(
    result: Result,
    output: Path | str,
    *,
    aspect: tuple[float, float] | None = None,
    size: tuple[int, int] | None = None,
    start: float | None = None,
    end: float | None = None,
    person: str | None = None,
    captions: bool = False,
    marks: bool = True,
    cameras: CameraFiles | None = None,
    wide: Path | str | None = None,
    crops: Path | str | None = None,
    video: Path | str | None = None,
    threads: int | None = None,
    force: bool = False,
    progress: Progress = silent,
    warn: Callable[[str], None] = warnings.warn,
) -> None:
    """Write the analysed part of the video as H.264 with its sound, and with boxes, names and a timeline strip.

    The new video starts at 0.

    Args:
        result: What to show.
        output: The MP4 file to write.
        aspect: Width and height, such as (9, 16). The video is then reframed to follow the speaker, and not marked.
        size: The output's width and height in pixels, both even.
        start: Where to begin, in seconds of the source.
        end: Where to stop.
        person: The id or name of the one person whose turns are kept.
        captions: Burn in the result's words.
        marks: False leaves out the boxes, names and strip.
        cameras: Each person's own camera, by id or name. The video then cuts between them, and is not marked.
        wide: The camera that shows everyone.
        crops: A CSV file to write the reframed video's crop path to.
        video: The new place of a source that has moved.
        threads: The most threads that work at once; by default, as many as there are cores.
        force: Replace files that were changed, or that talkspot did not write for this recording.
        progress: Called with the stage's name, how much of it is done, and its total.
        warn: Called with each warning.
    """
    output, name, switched = Path(output), result.source.path.name, bool(cameras or wide)
    if not result.source.has_picture:
        raise TalkspotError(f"{name}: has no picture, so there is nothing to render")
    if captions and not result.words:
        raise TalkspotError(f"{name}: its result has no words for captions; run `talkspot transcribe` on it first")
    if threads is not None and threads < 1:
        raise TalkspotError(f"the number of threads must be 1 or more, not {threads}")
    size, spans = _output_size(result.source, aspect, size), kept_spans(result, start, end, person)
    source = locate_source(result, Path(video) if video else None)
    outputs = Outputs.of(result, source.path, *source.audio_files, *files_of(cameras, wide), force=force)
    outputs.check(output)
    if output.suffix.lower() not in _SUFFIXES:
        raise TalkspotError(f"{output}: the video is written as MP4, so its name should end in .mp4")
    if crops:
        if switched or not aspect:
            advice = "leave out --camera" if switched else "add --vertical or --aspect"
            raise TalkspotError(f"{crops}: only a video that is reframed from one camera has a crop path; {advice}")
        if Path(crops).resolve() == output.resolve():
            raise TalkspotError(f"{crops}: the video and the crop path need a file each")
        outputs.check(Path(crops))
    decoders = 1 if threads else 0

    def tiles_at(frame: int) -> Tiles:
        progress("Framing", frame - spans[0].start, spans[-1].stop - spans[0].start)
        return Tiles(next(showing(source, frame / FRAME_RATE, frame / FRAME_RATE + 1, decoders, lambda _: None)))

    with ExitStack() as stack:
        stack.enter_context(_limited(threads))
        painter: Fitter | Reframer | Switcher
        if switched:
            progress("Matching the cameras", 0, None)
            shots = switch(result, source, in_step(result, source, cameras or {}, wide, warn), spans, person)
            painter, views = Switcher(shots, size, bool(aspect), decoders, warn), [shot.frames for shot in shots]
        elif aspect:
            takes = crop_path(result, size[0] / size[1], spans, person, tiles_at)
            painter, views = Reframer(result, takes, size), [take.frames for take in takes]
            if crops:
                painter.write_path(stack.enter_context(outputs.writing(Path(crops))))
        else:
            painter = (
                Marker(result, size, range(spans[0].start, spans[-1].stop), warn) if marks else Fitter(result, size)
            )
            views = cut_at_shots(result, spans)
        captioner = Captioner(result, views, person, size, painter.faces, warn) if captions else None

        soft = isinstance(painter, Reframer) and painter.enlargement >= TUNING.soft_zoom
        encoder, done = None, 0.0
        # Joined on the source's own frames, the video keeps a constant rate. Those of slides lie too far apart.
        own_grid = (switched or len(spans) > 1) and source.frame_rate > 1 / LONGEST_STILL
        times = _times(spans, rate := source.frame_rate if own_grid else FRAME_RATE)
        soundtrack = Soundtrack(source, list(times.values()), person is not None, warn)
        total = sum(until - since for since, until in times.values())
        for span, (since, until) in times.items():
            timed: Iterator[Moment]
            if isinstance(painter, Switcher):
                timed = painter.moments(span, rate)
            else:
                timed = moments(showing(source, since, until, decoders, warn), result, span)
            for index, (picture, time, frame) in enumerate(timed):
                encoder = encoder or stack.enter_context(encoding(output, source, size, picture, threads, soft))
                image = encoder.new_frame()
                painter.paint(displayed(picture), frame, planes := planes_of(image))
                if captioner:
                    captioner.paint(time, round(frame), planes)
                soundtrack.add_to(encoder, now := done + (time - since if index else 0))
                encoder.add_picture(image, now)
                progress("Rendering", now, total)
            if encoder is None:
                raise TalkspotError(f"{source.path}: has no picture between {since:g} s and {until:g} s")
            soundtrack.add_to(encoder, done := done + until - since)
        outputs.check(output)  # again, since rendering takes a while
    outputs.record.add([digest(output)])


def _output_size(source: Recording, aspect: tuple[float, float] | None, size: Size | None) -> Size:
    if aspect and not (min(aspect) > 0 and 1 / _MOST_ELONGATED <= aspect[0] / aspect[1] <= _MOST_ELONGATED):
        raise TalkspotError(f"the aspect {aspect[0]:g}:{aspect[1]:g} is not between 1:3 and 3:1")
    if size:
        width, height = size
        if not all(_SHORTEST_SIDE <= side <= LONGEST_SIDE and side % 2 == 0 for side in size):
            raise TalkspotError(f"the size {width}x{height} needs even sides from {_SHORTEST_SIDE} to {LONGEST_SIDE}")
        if aspect and abs(width / height / (aspect[0] / aspect[1]) - 1) > 0.02:
            raise TalkspotError(f"the size {width}x{height} is not of the shape {aspect[0]:g}:{aspect[1]:g}")
        return width, height
    if aspect:  # the short side is the source's, so 1080p gives 1080 x 1920
        scale = max(4, min(source.width, source.height)) / min(aspect)
        return even(aspect[0] * scale), even(aspect[1] * scale)
    return max(2, source.width // 2 * 2), max(2, source.height // 2 * 2)


def _times(spans: Sequence[range], rate: float) -> dict[range, tuple[float, float]]:
    """Each span's start and end in seconds, on a grid of this rate."""
    ticks = {span: (round(span.start * rate / FRAME_RATE), round(span.stop * rate / FRAME_RATE)) for span in spans}
    return {span: (first / rate, max(stop, first + 1) / rate) for span, (first, stop) in ticks.items()}


@contextmanager
def _limited(threads: int | None) -> Iterator[None]:
    before = cv2.getNumThreads()
    cv2.setNumThreads(threads or before)
    try:
        with threadpool_limits(1):  # the arrays are small, and a pool would only spin
            yield
    finally:
        cv2.setNumThreads(before)
