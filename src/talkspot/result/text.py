"""Users' text, made safe for the places where it could be taken for something else."""

import re
import unicodedata
from collections.abc import Sequence

from talkspot.errors import TalkspotError
from talkspot.result.model import Person

_LONGEST_TEXT = 100  # characters of a name or a fixed word
_UNSAFE_IN_FILE_NAME = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*~]|^[-. ]+|[. ]+$')
_WINDOWS_DEVICE = re.compile(r"^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(?=\.|$)", re.IGNORECASE)
_LONGEST_FILE_NAME = 120  # bytes, which leaves room for an id, a suffix and decomposed accents

# pyannote reads RTTM with pandas, which takes these words for missing values.
_MISSING_VALUES = {"", "na", "n/a", "<na>", "#na", "#n/a", "nan", "-nan", "none", "null"}


def clean_text(typed: str, kind: str) -> str:
    """A name or word as it is stored: one line, with single spaces."""
    text = unicodedata.normalize("NFC", " ".join(typed.split()))
    if not 0 < len(text) <= _LONGEST_TEXT:
        raise TalkspotError(f"a {kind} needs 1 to {_LONGEST_TEXT} characters, and {typed[:20]!r} has {len(text)}")
    if any(unicodedata.category(character) in ("Cc", "Cs") or character in "\ufffe\uffff" for character in text):
        raise TalkspotError(f"the {kind} {typed!r} holds characters that are not text")
    return text


def csv_text(text: str) -> str:
    """A cell that no spreadsheet runs as a formula. Quoting is left to the `csv` module."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) or text.startswith(("\t", "\r")) else text


def rttm_text(text: str) -> str:
    """One field of an RTTM line. The format has no quoting, and dots break the scorers' matching of ids."""
    word = re.sub(r'[\s."\x00-\x1f\ud800-\udfff]+', "_", text)
    return f"{word}_" if word.lower() in _MISSING_VALUES else word


def file_name(person: Person) -> str:
    """A file name without suffix that is valid on every system: the person's name itself where that is safe.

    A name that had to change ends in `~ID`, which no other can; `check_distinct` keeps the rest apart.
    """
    safe = _WINDOWS_DEVICE.sub(r"\g<1>_", _UNSAFE_IN_FILE_NAME.sub("_", person.name))
    safe = safe.encode()[:_LONGEST_FILE_NAME].decode(errors="ignore")
    return safe if safe == person.name else f"{safe}~{person.id}"


def check_distinct(names: Sequence[str]) -> None:
    """Refuse names that could not be told apart in some file, or on a disk that ignores case."""
    owners: dict[str, int] = {}
    for index, name in enumerate(names):
        for text in (name, csv_text(name), rttm_text(name)):
            if (other := owners.setdefault(unicodedata.normalize("NFKC", text).upper().casefold(), index)) != index:
                raise ValueError(f"the names {names[other]!r} and {name!r} would be the same in some files")
