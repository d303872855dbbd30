"""Finding fonts that have a text's letters."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from PIL import ImageFont
from PIL.ImageFont import FreeTypeFont

_FONT_FOLDERS = (
    "/usr/share/fonts",
    "/usr/local/share/fonts",
    "~/.local/share/fonts",
    "/System/Library/Fonts",
    "/Library/Fonts",
    "~/Library/Fonts",
    "%WINDIR%/Fonts",
)
_NO_LETTER = "\U0010fffd"  # every font draws its sign for a missing letter


class Typesetter:
    """Fonts for running text in any mixture of scripts. It keeps to those that it has used, where it can."""

    def __init__(self, sample: str) -> None:
        """One font is chosen for the Latin letters of `sample`, so that accents do not change the typeface."""
        latin = "".join(letter for letter in set(sample) if letter < "\u0250" or "\u1e00" <= letter <= "\u2027")
        self._used = [font_for(latin) or plain_font()]
        self.missing: set[str] = set()  # letters that no font has

    def runs(self, word: str) -> list[tuple[str, FreeTypeFont]]:
        """The word in one font if any has it all, and else in pieces."""
        if font := self._font(word):
            return [(word, font)]
        fonts = [self._font(letter) or self._used[0] for letter in word]
        pieces = groupby(zip(word, fonts, strict=True), itemgetter(1))
        return [("".join(letter for letter, _ in piece), font) for font, piece in pieces]

    def _font(self, text: str) -> FreeTypeFont | None:
        font = font_for(text, self._used)
        if not font and self.missing.isdisjoint(text):
            if font := font_for(text):
                self._used.append(font)
            elif len(text) == 1:
                self.missing.add(text)
        return font


def plain_font() -> FreeTypeFont:
    font = font_for("")
    assert font, "Pillow's wheels hold a font"
    return font


def font_for(text: str, among: Iterable[FreeTypeFont] = ()) -> FreeTypeFont | None:
    """The first font that has these letters: by default Pillow's own, with little beyond ASCII, or an installed one."""
    letters = {letter for letter in text if letter.isprintable() and not letter.isspace()}
    for font in among or _fonts():
        with suppress(OSError):  # a font that cannot be drawn is passed over
            missing = _shape(font, _NO_LETTER)
            if all(_shape(font, letter) != missing for letter in letters):
                return font
    return None


def _shape(font: FreeTypeFont, letter: str) -> bytes:
    return bytes(font.getmask(letter))


def _fonts() -> Iterator[FreeTypeFont]:
    built_in = ImageFont.load_default(20)
    if isinstance(built_in, FreeTypeFont):
        yield built_in
    folders = (Path(os.path.expandvars(folder)).expanduser() for folder in _FONT_FOLDERS)
    for path in sorted((path for folder in folders for path in folder.rglob("*.[otOT][tT][fcFC]")), key=_plainness):
        with suppress(OSError):
            yield FreeTypeFont(path, 20)


def _plainness(path: Path) -> tuple[bool, bool, int, str]:
    """Sorts upright sans-serif faces first. macOS's LastResort has a placeholder for every letter."""
    name = path.stem.lower().removesuffix("-regular")
    return "lastresort" in name, not any(word in name for word in ("sans", "arial", "segoeui")), len(name), name
