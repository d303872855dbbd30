"""People, turns and frames: a result, and how it is corrected and stored."""

from talkspot.result.corrections import reassign, rename
from talkspot.result.model import CueUse, Interruption, Person, Result, Turn
from talkspot.result.source import locate_source
from talkspot.result.storage import load
from talkspot.result.text import csv_text, file_name, rttm_text

__all__ = [
    "CueUse",
    "Interruption",
    "Person",
    "Result",
    "Turn",
    "csv_text",
    "file_name",
    "load",
    "locate_source",
    "reassign",
    "rename",
    "rttm_text",
]
