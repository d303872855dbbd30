"""From the source, through a painter, to an MP4."""

import heapq
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path

from talkspot.clock import FRAME_RATE
from talkspot.errors import TalkspotError
from talkspot.media.decode import pictures, sound
from talkspot.media.encode import displayed, encoding, planes_of
from talkspot.media.samples import Samples
from talkspot.progress import Progress, silent
from talkspot.render.marks import Marker
from talkspot.render.reframe import Reframer
from talkspot.render.timing import Moment, moments
from talkspot.result import Result, locate_source
from talkspot.result.outputs import Outputs, digest

_SUFFIXES = (".mp4", ".m4v", ".mov")


def render(
    result: Result,
    output: Path | str,
    *,
    aspect: tuple[float, float] | None = None,
    crops: Path | str | None = None,
    video: Path | str | None = None,
    force: bool = False,
    progress: Progress = silent,
    warn: Callable[[str], None] = warnings.warn,
) -> None:
    """Write the analysed part of the video as H.264 with its sound, and with boxes, names and a timeline strip.

    The new video starts at 0 where that part starts.

    Args:
        result: What to show.
        output: The MP4 file to write.
        aspect: Width and height, such as (9, 16). The video is then reframed to follow the speaker, and not marked.
        crops: A CSV file to write the reframed video's crop path to.
        video: The new place of a source that has moved.
        force: Replace files that were changed, or that talkspot did not write for this recording.
        progress: Called with the stage's name, how much of it is done, and its total.
        warn: Called with each warning.
    """
    output = Path(output)
    source = locate_source(result, Path(video) if video else None)
    outputs = Outputs.of(result, source.path, *source.audio_files, force=force)
    outputs.check(output)
    if output.suffix.lower() not in _SUFFIXES:
        raise TalkspotError(f"{output}: the video is written as MP4, so its name should end in .mp4")
    painter = Reframer(result, aspect) if aspect else Marker(result, warn)
    start, end = result.frames.start / FRAME_RATE, result.frames.stop / FRAME_RATE

    with ExitStack() as stack:
        if crops:
            if not isinstance(painter, Reframer):
                raise TalkspotError(f"{crops}: only a reframed video has a crop path; add --vertical or --aspect")
            if Path(crops).resolve() == output.resolve():
                raise TalkspotError(f"{crops}: the video and the crop path need a file each")
            outputs.check(Path(crops))
            painter.write_path(stack.enter_context(outputs.writing(Path(crops))))

        timed = moments(pictures(source, start=start, end=end, threads=0, warn=warn), result)
        if (first := next(timed, None)) is None:
            raise TalkspotError(f"{source.path}: has no picture between {start:g} s and {end:g} s")
        encoder = stack.enter_context(encoding(output, source, painter.size, first.picture))
        rate = encoder.sample_rate
        both: list[Iterator[Moment | Samples]] = [
            chain([first], timed),
            sound(source, rate=rate, start=start, end=end, warn=warn),
        ]
        for item in heapq.merge(*both, key=lambda item: item.time if isinstance(item, Moment) else item.start / rate):
            if isinstance(item, Moment):
                frame = encoder.new_frame()
                painter.paint(displayed(item.picture), item.frame, planes_of(frame))
                encoder.add_picture(frame, item.time - start)
                progress("Rendering", item.time - start, end - start)
            else:
                encoder.add_sound(item.data)
        outputs.check(output)  # again, since rendering takes a while
    outputs.record.add([digest(output)])
