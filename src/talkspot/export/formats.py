"""One door to every format."""

import json
from pathlib import Path

from talkspot.errors import TalkspotError
from talkspot.files import replacing
from talkspot.formats.ava import write_ava
from talkspot.formats.tiers import write_eaf, write_textgrid
from talkspot.formats.turn_table import write_csv
from talkspot.formats.webvtt import write_turns_vtt, write_vtt
from talkspot.result import Result, check_output
from talkspot.transcript.read import read_transcript
from talkspot.transcript.speakers import REACH, with_speakers

WRITERS = {"eaf": write_eaf, "textgrid": write_textgrid, "vtt": write_turns_vtt, "csv": write_csv}


def export(result: Result, output: str | Path, *, to: str, transcript: str | Path | None = None) -> list[str]:
    """Write `result` as eaf, textgrid, vtt, csv, json or ava, and return any warnings.

    `transcript` is a Whisper or WhisperX JSON, SRT or WebVTT file whose text gets speakers. json needs one, and vtt
    takes one.
    """
    output, to = Path(output), to.lower()
    if to not in (*WRITERS, "json", "ava"):
        raise TalkspotError(f"{output}: there is no format {to!r}; choose {', '.join(WRITERS)}, json or ava")
    inputs = transcript, result.settings.get("faces"), result.settings.get("calibration")
    check_output(output, result, *(Path(path) for path in inputs if path))
    if transcript is not None:
        return _export_transcript(result, output, to, Path(transcript))
    if to == "json":
        raise TalkspotError(f"{output}: json is a transcript with speakers, so it needs --transcript FILE")
    with replacing(output) as scratch:
        if to != "ava":
            WRITERS[to](result, scratch)
            return []
        unscored = write_ava(result, scratch)
    return [f"{output}: {unscored} rows score 0, since the result has nobody at their box"] if unscored else []


def _export_transcript(result: Result, output: Path, to: str, source: Path) -> list[str]:
    if to not in ("vtt", "json"):
        raise TalkspotError(f"{source}: a transcript can be exported to vtt or json, not to {to}")
    transcript = with_speakers(result, read_transcript(source))
    segments = transcript["segments"]
    with replacing(output) as scratch:
        if to == "vtt":
            write_vtt(segments, scratch)
        else:  # half of a surrogate pair, which JSON can hold and UTF-8 cannot, stays an escape
            text = json.dumps(transcript, indent=1, ensure_ascii=False) + "\n"
            scratch.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")
    if unspoken := [segment["start"] for segment in segments if "speaker" not in segment]:
        return [
            f"{source}: {len(unspoken)} of {len(segments)} segments, the first at {unspoken[0]:g} s, "
            f"have no speaker, since nobody speaks within {REACH:g} s of them"
        ]
    return []
