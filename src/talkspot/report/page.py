"""Puts the page together from its HTML, style and scripts."""

import base64
import hashlib
from collections import Counter
from functools import cache
from importlib.resources import files
from pathlib import Path

import numpy as np
from jinja2 import Environment, StrictUndefined, Template

from talkspot import __version__
from talkspot.clock import FRAME_RATE
from talkspot.report.data import cue_label, page_data
from talkspot.result import Result
from talkspot.result.colours import colour, ink

# Browsers refuse to import modules from disk, so the scripts are joined into one, each after those it uses.
_SCRIPTS = ("data.js", "player.js", "overlay.js", "moment.js", "lanes.js", "timeline.js", "transcript.js", "main.js")


def report_page(result: Result, folder: Path) -> str:
    """The page's HTML. It looks for the video as seen from `folder`, where it will be opened."""
    script, data = "\n".join(map(_asset, _SCRIPTS)), page_data(result, folder)
    return _template().render(
        result=result,
        data=data,
        total_talk=sum(result.talk_time.values()),
        overlap=np.diff(data["overlaps"]).sum() / FRAME_RATE,
        turns=Counter(turn.person for turn in result.turns),
        interrupts=Counter(turn.person for turn in {each.turn for each in result.interruptions}),
        interrupted=Counter(turn.person for turn in {each.interrupted for each in result.interruptions}),
        version=__version__,
        style=_asset("report.css"),
        script=script,
        script_hash=_base64(hashlib.sha256(script.encode()).digest()),
    )


@cache
def _template() -> Template:
    environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters.update(base64=_base64, span=_span, cue_label=cue_label, colour=colour, ink=ink)
    return environment.from_string(_asset("report.html"))


def _asset(name: str) -> str:
    return (files("talkspot.report") / "assets" / name).read_text(encoding="utf-8")


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _span(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, seconds = divmod(round(seconds), 60)
    return f"{minutes} min {seconds} s" if minutes < 60 else f"{minutes // 60} h {minutes % 60} min"
