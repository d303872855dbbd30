"""A transcript to read: a paragraph for each utterance, with its time and name."""

import time
from pathlib import Path

from talkspot.result import Result
from talkspot.transcript.cues import label
from talkspot.transcript.utterances import attributed


def write_txt(result: Result, path: Path) -> None:
    paragraphs = (
        f"[{time.strftime('%H:%M:%S', time.gmtime(said.start))}] {label(said.speaker)}{said.text}\n"
        for said in attributed(result)
    )
    path.write_text("\n".join(paragraphs), encoding="utf-8", errors="replace", newline="")
