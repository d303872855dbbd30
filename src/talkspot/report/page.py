"""Puts the page together from its HTML, style and scripts."""

import base64
import hashlib
from collections import Counter
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined

from talkspot import __version__
from talkspot.clock import FRAME_RATE
from talkspot.report.cues import cue_text
from talkspot.report.data import page_data
from talkspot.result import Result
from talkspot.result.blocks import Blocks
from talkspot.result.colours import colour, ink

# Browsers refuse to import modules from disk, so the scripts are joined into one, each after those it uses.
_SCRIPTS = ("data.js", "player.js", "overlay.js", "moment.js", "lanes.js", "timeline.js", "transcript.js", "main.js")
_EDITING = ("saving.js", "asking.js", "edit_turns.js", "edit_people.js", "editing.js")
_PARTS = ("summary", "warnings", "names", "people")


def report_page(result: Result, folder: Path, blocks: Blocks, review: dict[str, Any] | None = None) -> str:
    """The page's HTML. It looks for the video as seen from `folder`. With the data of a `review`, it can edit."""
    script = "\n".join(map(_asset, _SCRIPTS + _EDITING * bool(review)))
    data = page_data(result, folder, blocks) | (review or {})
    template = _environment().get_template("report.html")
    return template.render(
        result=result,
        data=data,
        review=bool(review),
        parts=page_parts(result, data["overlaps"], bool(review)),
        version=__version__,
        style=_asset("report.css") + _asset("editing.css") * bool(review),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
    )


def page_parts(result: Result, overlaps: list[list[int]], review: bool) -> dict[str, str]:
    """The HTML that a correction can change, by the `data-part` of the element that holds it."""
    made, suffered = result.interruption_counts
    values = {
        "result": result,
        "review": review,
        "total_talk": sum(result.talk_time.values()),
        "overlap": sum(stop - start for start, stop in overlaps) / FRAME_RATE,
        "turns": Counter(turn.person for turn in result.turns),
        "interrupts": made,
        "interrupted": suffered,
    }
    macros = _environment().get_template("parts.html").make_module(values)
    return {part: getattr(macros, part)() for part in _PARTS}


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FunctionLoader(_asset), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters.update(base64=_base64, span=_span, cue_text=cue_text, colour=colour, ink=ink)
    return environment


def _asset(name: str) -> str:
    return (files("talkspot.report") / "assets" / name).read_text(encoding="utf-8")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _span(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes} min {seconds} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"
