"""Reading the text files that users bring."""

from pathlib import Path

from talkspot.errors import TalkspotError


def read_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise TalkspotError(f"{path}: is not UTF-8 text; save it again with the encoding UTF-8") from error
    except OSError as error:
        raise TalkspotError(f"{path}: cannot be read: {error.strerror or error}") from error
    if not text.strip():
        raise TalkspotError(f"{path}: is empty")
    return text
