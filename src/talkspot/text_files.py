"""Reading the text files that users bring."""

import math
import warnings
from pathlib import Path

from talkspot.errors import TalkspotError

# In order of preference. Left to judge how text looks, the library takes some short UTF-8 for another code page.
ENCODINGS = ["ascii", "utf_8", "utf_16", "cp1252"]


def read_text(path: Path) -> str:
    """The file's text, with every line ending in \\n. A file that is not Unicode gets a warning."""
    from charset_normalizer import from_bytes

    try:
        readings = from_bytes(path.read_bytes(), cp_isolation=ENCODINGS, threshold=math.inf)
    except OSError as error:
        raise TalkspotError(f"{path}: cannot be read: {error.strerror or error}") from error
    if not readings:
        raise TalkspotError(f"{path}: is not text in UTF-8, UTF-16 or Windows-1252; save it again as UTF-8")
    decoded = min(readings, key=lambda reading: ENCODINGS.index(reading.encoding))
    if decoded.encoding == "cp1252":
        notice = "is not Unicode, and was read as Windows-1252; if letters come out wrong, save it again as UTF-8"
        warnings.warn(f"{path}: {notice}", UnicodeWarning, stacklevel=1)
    text = str(decoded).replace("\r\n", "\n").replace("\r", "\n")
    if not text.strip():
        raise TalkspotError(f"{path}: is empty")
    return text
