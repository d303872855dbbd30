"""Choosing the writer for a format, and guarding the file that it writes."""

import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from talkspot.clock import FRAME_RATE
from talkspot.errors import TalkspotError
from talkspot.formats.ava import write_ava
from talkspot.formats.tiers import write_eaf, write_textgrid
from talkspot.formats.turn_table import write_csv
from talkspot.formats.webvtt import write_vtt
from talkspot.result import Result
from talkspot.result.outputs import Outputs
from talkspot.result.storage import write_json
from talkspot.transcript.read import Transcript, read_transcript
from talkspot.transcript.speakers import REACH, analysed_span, is_outside, rendered_times, with_speakers

SUFFIXES = {"eaf": ".eaf", "textgrid": ".textgrid", "vtt": ".vtt", "csv": ".csv", "json": ".json", "ava": ".csv"}
# Programs go by a file's suffix, and would misread an export that has one of these.
OTHER_SUFFIXES = {".srt", ".ass", ".ssa", ".sub", ".rttm", ".tsv", ".xls", ".xlsx", ".docx", ".pdf", ".html", ".mp4"}


def export(
    result: Result | Sequence[Result],
    output: str | Path,
    *,
    to: str,
    transcript: str | Path | None = None,
    rendered: bool = False,
    force: bool = False,
) -> list[str]:
    """Write a result in another tool's format, and return any warnings.

    Args:
        result: What to write. For ava it may be several results, which are joined under one header.
        output: The file to write, or "-" for standard output.
        to: eaf, textgrid, vtt, csv, json or ava.
        transcript: A Whisper or WhisperX JSON, SRT or WebVTT file whose text gets speakers. json needs one, and vtt
            takes one.
        rendered: For vtt, time the cues for the video that `render` writes, which starts where the analysed part does.
        force: Replace an `output` that was changed, or that talkspot did not write for this recording.
    """
    results, output, to = [result] if isinstance(result, Result) else list(result), Path(output), to.lower()
    if to not in SUFFIXES:
        raise TalkspotError(f"{output}: there is no format {to!r}; choose {', '.join(SUFFIXES)}")
    if len(results) != 1 and (to != "ava" or not results):
        raise TalkspotError(f"{output}: {to} takes one result, not {len(results)}")
    if to == "json" and transcript is None:
        raise TalkspotError(f"{output}: json is a transcript with speakers, so it needs --transcript FILE")
    if transcript is not None and to not in ("vtt", "json"):
        raise TalkspotError(f"{transcript}: a transcript can be exported to vtt or json, not to {to}")
    if rendered and to != "vtt":
        raise TalkspotError(f"{output}: --rendered times subtitles, so it needs --to vtt")
    result, warnings = results[0], []
    inputs = [other.source.path for other in results] + ([Path(transcript)] if transcript else [])
    with _writing(output, to, Outputs.of(result, *inputs, force=force)) as scratch:
        if to in ("vtt", "json"):
            spoken = with_speakers(result, read_transcript(transcript)) if transcript else _turns(result)
            warnings = [f"{transcript}: {warning}" for warning in _unassigned(result, spoken)]
            if to == "json":
                write_json(spoken, scratch)
            else:
                write_vtt(rendered_times(result, spoken["segments"]) if rendered else spoken["segments"], scratch)
        elif to == "eaf":
            write_eaf(result, scratch, output.parent)
        elif to != "ava":
            {"textgrid": write_textgrid, "csv": write_csv}[to](result, scratch)
        elif unscored := write_ava(results, scratch):
            warnings.append(f"{output}: {unscored} rows score 0, since the result has nobody at their box")
    if to == "vtt" and result.frames.start and not rendered:
        warnings.append(
            f"{output}: is timed for {result.source.path.name}; "
            f"for a rendered video, which starts {result.frames.start / FRAME_RATE:g} s into it, add --rendered"
        )
    return warnings


@contextmanager
def _writing(output: Path, to: str, outputs: Outputs) -> Iterator[Path]:
    if str(output) == "-":
        with tempfile.TemporaryDirectory() as folder:
            yield (scratch := Path(folder, "export"))
            sys.stdout.flush()
            sys.stdout.buffer.write(scratch.read_bytes())
        return
    outputs.check_name(output)
    if (suffix := output.suffix.lower()) != SUFFIXES[to] and suffix in (*SUFFIXES.values(), *OTHER_SUFFIXES):
        raise TalkspotError(f"{output}: its suffix names another format than {to}; end the name in {SUFFIXES[to]}")
    with outputs.writing(output) as scratch:
        yield scratch


def _turns(result: Result) -> Transcript:
    return {"segments": [{"start": t.start, "end": t.end, "text": t.person, "speaker": t.person} for t in result.turns]}


def _unassigned(result: Result, transcript: Transcript) -> Iterator[str]:
    segments, span = transcript["segments"], analysed_span(result)
    causes = {False: f"nobody speaks within {REACH:g} s of them", True: "they lie outside the part that was analysed"}
    for outside, cause in causes.items():
        if starts := [s["start"] for s in segments if "speaker" not in s and is_outside(s, span) == outside]:
            which = f"{len(starts)} of {len(segments)} segments, the first at {starts[0]:g} s"
            yield f"{which}, have no speaker, since {cause}"
