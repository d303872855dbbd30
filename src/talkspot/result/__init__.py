"""People, turns and frames: a result, and how it is corrected and stored."""

from talkspot.result.corrections import reassign, rename
from talkspot.result.model import CueUse, Interruption, Person, Result, Turn
from talkspot.result.source import locate_source
from talkspot.result.storage import load
from talkspot.result.text import csv_text, file_name, rttm_text
from talkspot.result.words import Transcription, Word, joined

__all__ = [
    "CueUse",
    "Interruption",
    "Person",
    "Result",
    "Transcription",
    "Turn",
    "Word",
    "csv_text",
    "file_name",
    "joined",
    "load",
    "locate_source",
    "reassign",
    "rename",
    "rttm_text",
]
