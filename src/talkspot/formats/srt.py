"""SubRip, with the speaker's name before each cue's text."""

from pathlib import Path

from talkspot.transcript.read import Item
from talkspot.transcript.subtitles import MARKUP


def write_srt(cues: list[Item], path: Path) -> None:
    """The format has no escapes, so an invisible word joiner keeps players from taking text for a tag or a timing."""
    blocks = []
    for number, cue in enumerate(cues, 1):
        text = MARKUP.sub(lambda tag: f"{tag[0][0]}\u2060{tag[0][1:]}", cue["text"]).replace("-->", "--\u2060>")
        blocks.append(f"{number}\n{_time(cue['start'])} --> {_time(max(cue['end'], cue['start'] + 0.001))}\n{text}\n\n")
    path.write_text("".join(blocks), encoding="utf-8", errors="replace", newline="")


def _time(seconds: float) -> str:
    minutes, milliseconds = divmod(round(1000 * seconds), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds // 1000:02},{milliseconds % 1000:03}"
