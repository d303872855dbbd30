"""People, turns and frames: a result, and how it is corrected and stored."""

from talkspot.result.corrections import move_face, rename
from talkspot.result.model import CueUse, Person, Result
from talkspot.result.source import locate_source
from talkspot.result.speech import add_speech, delete_speech, fix_word, move_edge, reassign, split_turn
from talkspot.result.storage import load
from talkspot.result.text import csv_text, file_name, rttm_text
from talkspot.result.turns import Interruption, Turn
from talkspot.result.words import Transcription, Word, joined

__all__ = [
    "CueUse",
    "Interruption",
    "Person",
    "Result",
    "Transcription",
    "Turn",
    "Word",
    "add_speech",
    "csv_text",
    "delete_speech",
    "file_name",
    "fix_word",
    "joined",
    "load",
    "locate_source",
    "move_edge",
    "move_face",
    "reassign",
    "rename",
    "rttm_text",
    "split_turn",
]
