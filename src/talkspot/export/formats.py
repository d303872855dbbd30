"""Choosing the writer for a format, and guarding the file that it writes."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from talkspot.clock import FRAME_RATE
from talkspot.edit.cameras import CameraFiles, files_of
from talkspot.edit.spans import kept_spans
from talkspot.errors import TalkspotError
from talkspot.export.timeline import timeline_of
from talkspot.export.words import unassigned, write_words
from talkspot.formats.ava import write_ava
from talkspot.formats.plain_text import write_txt
from talkspot.formats.rttm import to_rttm
from talkspot.formats.tiers import write_eaf, write_textgrid
from talkspot.formats.timeline import TIMELINES, write_timeline
from talkspot.formats.turn_table import write_csv
from talkspot.result import Result, Transcription, locate_source
from talkspot.result.outputs import Outputs
from talkspot.transcript.convert import to_words
from talkspot.transcript.read import read_transcript

# Of two formats with one suffix, the first is the one that the suffix names.
SUFFIXES = {to: f".{to}" for to in ("srt", "vtt", "txt", "json", "csv", "eaf", "textgrid", "rttm", *TIMELINES)}
SUFFIXES |= {"ava": ".csv"}
# Programs go by a file's suffix, and would misread an export that has one of these.
OTHER_SUFFIXES = {".ass", ".ssa", ".sub", ".tsv", ".xls", ".xlsx", ".docx", ".pdf", ".html", ".mp4", ".fcpxml", ".aaf"}
SUBTITLES, WORDLESS = ("srt", "vtt"), ("ava", "rttm")


def export(
    result: Result | Sequence[Result],
    output: str | Path,
    *,
    to: str | None = None,
    transcript: str | Path | None = None,
    rendered: bool = False,
    start: float | None = None,
    end: float | None = None,
    person: str | None = None,
    cameras: CameraFiles | None = None,
    wide: str | Path | None = None,
    video: str | Path | None = None,
    force: bool = False,
) -> list[str]:
    """Write a result in another tool's format, with its words where the format can hold them. Returns any warnings.

    Args:
        result: What to write. For ava it may be several results, which are joined under one header.
        output: The file to write, or "-" for standard output.
        to: srt, vtt, txt, json, csv, eaf, textgrid, rttm, ava, or the timelines otio, xml and edl. By default, the one
            that the suffix of `output` names.
        transcript: A Whisper or WhisperX JSON, SRT or WebVTT file, whose words are used in place of the result's.
        rendered: Time subtitles for the video that `render` writes, which starts where the analysed part does.
        start: Where a timeline begins, in seconds of the source; or with `rendered`, where the video does.
        end: Where it stops.
        person: The id or name of the one person whose turns a timeline keeps.
        cameras: Each person's own camera, by id or name, for a timeline that cuts between them.
        wide: The camera that shows everyone.
        video: The new place of a source that has moved. Only timelines read it.
        force: Replace an `output` that was changed, or that talkspot did not write for this recording.
    """
    results, output = [result] if isinstance(result, Result) else list(result), Path(output)
    to = _format(output, to)
    if len(results) != 1 and (to != "ava" or not results):
        raise TalkspotError(f"{output}: {to} takes one result, not {len(results)}")
    if transcript is not None and to in WORDLESS:
        raise TalkspotError(f"{transcript}: {to} holds no words, so it takes no transcript")
    if rendered and to not in SUBTITLES:
        raise TalkspotError(f"{output}: --rendered times subtitles, so it needs srt or vtt")
    if to not in TIMELINES and (person is not None or cameras or wide or video):
        raise TalkspotError(f"{output}: --person, --camera, --wide and --video are for timelines: otio, xml or edl")
    if to not in TIMELINES and not rendered and (start, end) != (None, None):
        raise TalkspotError(f"{output}: --start and --end are for timelines, and for subtitles with --rendered")
    result, warnings = results[0], []
    if given := (read_transcript(transcript) if transcript else None):
        words = to_words(given, [person.name for person in result.people])
        result = replace(result, words=words, transcription=Transcription())
    if not result.words and not result.transcription:
        advice = "needs --transcript FILE, or a result that has been through `talkspot transcribe`"
        if to in ("json", "txt"):
            raise TalkspotError(f"{output}: {to} is a transcript with speakers, so it {advice}")
        if to == "srt":
            warnings.append(f"{output}: shows only who speaks; for the words it {advice}")
    elif to not in WORDLESS:
        found = unassigned(result, given if to in ("vtt", "json") else None)
        fate = "; they are left out" if to in ("csv", "eaf", "textgrid", *TIMELINES) else ""
        warnings += [f"{transcript or output}: {warning}{fate}" for warning in found]
    inputs = [*([Path(transcript)] if transcript else []), *files_of(cameras, wide)]
    with writing(output, to, Outputs.joint([Outputs.of(each, force=force) for each in results], *inputs)) as scratch:
        if to in (*SUBTITLES, "json"):
            write_words(
                replace(result, frames=kept_spans(result, start, end)[0]) if rendered else result,
                scratch,
                to,
                given,
                rendered,
            )
        elif to in TIMELINES:
            source, spans = (
                locate_source(result, Path(video) if video else None),
                kept_spans(result, start, end, person),
            )
            timeline = timeline_of(result, source, output.parent, spans, person, cameras, wide, warnings.append)
            write_timeline(timeline, to, scratch)
        elif to == "eaf":
            write_eaf(result, scratch, output.parent)
        elif to == "rttm":
            scratch.write_text(to_rttm(result), encoding="utf-8", newline="")
        elif to != "ava":
            {"textgrid": write_textgrid, "csv": write_csv, "txt": write_txt}[to](result, scratch)
        elif unscored := write_ava(results, scratch):
            warnings.append(f"{output}: {unscored} rows score 0, since the result has nobody at their box")
    if to in SUBTITLES and result.frames.start and not rendered:
        warnings.append(
            f"{output}: is timed for {result.source.path.name}; "
            f"for a rendered video, which starts {result.frames.start / FRAME_RATE:g} s into it, add --rendered"
        )
    return warnings


def _format(output: Path, to: str | None) -> str:
    if to is None:
        for name, suffix in SUFFIXES.items():
            if output.suffix.lower() == suffix:
                return name
        raise TalkspotError(f"{output}: its suffix names no format; choose one with --to: {', '.join(SUFFIXES)}")
    if to.lower() not in SUFFIXES:
        raise TalkspotError(f"{output}: there is no format {to!r}; choose {', '.join(SUFFIXES)}")
    return to.lower()


@contextmanager
def writing(output: Path, to: str, outputs: Outputs) -> Iterator[Path]:
    """Yield a scratch path for a file in the format `to`, which then becomes `output`, or is printed for "-"."""
    if str(output) == "-":
        with tempfile.TemporaryDirectory() as folder:
            yield (scratch := Path(folder, "export"))
            sys.stdout.flush()
            sys.stdout.buffer.write(scratch.read_bytes())
        return
    outputs.check_name(output)
    suffix = output.suffix.lower()  # every format is text, and may be called .txt
    if to == "eaf" and suffix == ".xml":  # which an EAF is
        suffix = ".eaf"
    if suffix not in (SUFFIXES[to], ".txt") and suffix in (*SUFFIXES.values(), *OTHER_SUFFIXES):
        raise TalkspotError(f"{output}: its suffix names another format than {to}; end the name in {SUFFIXES[to]}")
    with outputs.writing(output) as scratch:
        yield scratch
