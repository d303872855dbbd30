"""Burnt-in words: a line or two at a time, the current word on its speaker's colour, clear of the faces."""

import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby

import numpy as np
from PIL import Image, ImageDraw, features
from PIL.ImageFont import FreeTypeFont

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE
from talkspot.edit.spans import overlap
from talkspot.media.encode import Planes
from talkspot.media.picture import Size
from talkspot.render.drawing import Sprite, even
from talkspot.render.lettering import Typesetter
from talkspot.result import Result, Word
from talkspot.result.colours import colour, ink
from talkspot.transcript import Utterance, attributed, captions
from talkspot.transcript.cues import LINE

_SIZE = 0.06  # of the letters, in the output's short side
_WIDTH = 0.86  # the most of the output's width that a line takes
_TOP, _BOTTOM = 0.06, 0.8  # shares of the height between which captions lie; phone apps cover the rest
_LINGER = 0.6  # seconds for which a caption stays after its last word
_SHADE = "#101216c8"

_Runs = list[tuple[str, FreeTypeFont]]


@dataclass(frozen=True)
class _Page:
    person: int | None  # an index into the result's people
    words: tuple[Word, ...]
    end: float


class Captioner:
    """The output cuts between the `spans`, and a caption may move there. `faces` gives a frame's (M, 4) boxes in it."""

    def __init__(
        self,
        result: Result,
        spans: Sequence[range],
        person: str | None,
        size: Size,
        faces: Callable[[int], Array],
        warn: Callable[[str], None],
    ) -> None:
        self._spans, self._size, self._faces = spans, size, faces
        self._letters = max(8.0, _SIZE * min(size))
        self._pad, self._line = even(0.25 * self._letters), even(1.4 * self._letters)
        columns = min(LINE, round(_WIDTH * size[0] / (0.52 * self._letters)))
        start, end = spans[0].start / FRAME_RATE, spans[-1].stop / FRAME_RATE
        indexes: dict[str | None, int] = {someone.name: index for index, someone in enumerate(result.people)}
        wanted = {None, *indexes} if person is None else {result.person(person).name}
        self._pages = [
            _Page(indexes.get(spoken.speaker), piece.words, piece.end + _LINGER)
            for spoken in attributed(result)
            if spoken.speaker in wanted and spoken.end > start and spoken.start < end
            for piece in captions([Utterance(None, spoken.words)], max(8, columns))
            if piece.end > start and piece.start < end
        ]
        self._pages.sort(key=lambda page: page.words[0].start)
        self._starts = [page.words[0].start for page in self._pages]
        texts = dict.fromkeys(word.text for page in self._pages for word in page.words)
        typesetter = Typesetter("".join(texts))
        self._runs = {text: typesetter.runs(" ".join(text.split())) for text in texts}
        self._sized = cache(lambda font, size: font.font_variant(size=size))
        self._sprite, self._top = lru_cache(1)(self._make_sprite), lru_cache(1)(self._clear_top)
        if typesetter.missing:
            warn(f"no installed font has {' '.join(sorted(typesetter.missing)[:8])}, so the captions show a box there")
        if any(_direction(text) == "R" for text in texts) and not features.check("raqm"):
            warn("right-to-left captions need the library FriBiDi, which is not installed, so they come out wrong")

    def paint(self, time: float, frame: int, out: Planes) -> None:
        index = bisect_right(self._starts, time + 1e-3) - 1
        if index >= 0 and time < (page := self._pages[index]).end:
            current = max(at for at, word in enumerate(page.words) if word.start <= time + 1e-3)
            sprite = self._sprite(index, current)
            span = self._spans[bisect_right(self._spans, frame, key=lambda span: span.start) - 1]
            top = self._top(index, span, sprite.width, sprite.height)
            sprite.draw(out, even((self._size[0] - sprite.width) / 2), top)

    def _clear_top(self, index: int, span: range, width: int, height: int) -> int:
        """The lowest place at which a page covers no face for as long as it shows in a span, or else covers least."""
        end = min(self._pages[index].end, *self._starts[index + 1 : index + 2], np.inf)
        frames = overlap(span, range(int(self._starts[index] * FRAME_RATE), int(end * FRAME_RATE) + 1))
        faces = np.concatenate([np.zeros((0, 4)), *map(self._faces, frames)])
        x1, y1, x2, y2 = faces[(faces[:, 2:] > faces[:, :2]).all(1)].T
        lowest = max(0, int(_BOTTOM * self._size[1] - height) // 2 * 2)
        tops = np.arange(lowest, min(lowest, _TOP * self._size[1]) - 1, -2 * self._pad or -2)[:, None]
        across = np.minimum(x2, (self._size[0] + width) / 2) - np.maximum(x1, (self._size[0] - width) / 2)
        # A box runs from the forehead to the chin, and a little room about it looks better.
        down = np.minimum(y2 + self._pad, tops + height) - np.maximum(y1 - self._pad, tops)
        return int(tops[(across.clip(0) * down.clip(0)).sum(1).argmin(), 0])

    def _make_sprite(self, index: int, current: int) -> Sprite:
        page, pad, letters = self._pages[index], self._pad, self._letters
        words = page.words
        natural = [self._length(word, letters) + letters * 0.3 * (not word.attached) for word in words]
        room = _WIDTH * self._size[0] - 2 * pad
        before = np.cumsum(natural)
        split = len(words) if before[-1] <= room else 1 + int(np.maximum(before, before[-1] - before).argmin())
        lines = [line for line in (range(split), range(split, len(words))) if line]
        letters *= min(1, room / max(1, *(sum(natural[at] for at in line) for line in lines)))
        lengths = [self._length(word, letters) for word in words]
        backwards = next(filter(None, (_direction(word.text) for word in words)), "L") == "R"

        def spaces(line: range) -> list[float]:
            return [0.3 * letters * (at > line.start and not words[at].attached) for at in line]

        widths = [sum(lengths[at] for at in line) + sum(spaces(line)) for line in lines]
        size = even(max(widths)) + 4 * pad, len(lines) * self._line + 2 * pad
        image = Image.new("RGBA", size)
        pen = ImageDraw.Draw(image)
        pen.rounded_rectangle((0, 0, size[0] - 1, size[1] - 1), 1.5 * pad, _SHADE)
        marked, on_mark = ("white", "black") if page.person is None else (colour(page.person), ink(page.person))
        for row, (line, width) in enumerate(zip(lines, widths, strict=True)):
            top, places, along = pad + row * self._line, {}, (size[0] - width) / 2
            for at, space in zip(_reading_order(line, words, backwards), spaces(line), strict=True):
                along += space
                places[at] = size[0] - along - lengths[at] if backwards else along
                along += lengths[at]
            if current in places:
                rim = 0.0 if words[current].attached else 0.14 * letters
                left, right = places[current] - rim, places[current] + lengths[current] + rim
                pen.rounded_rectangle((left, top, right, top + self._line - 1), pad, marked)
            for at, left in places.items():
                for text, font in self._set(words[at], letters):
                    fill = on_mark if at == current else "white"
                    pen.text((left, top + 0.75 * self._line), text, fill, font, "ls", stroke_width=letters / 60)
                    left += font.getlength(text)
        return Sprite(image)

    def _set(self, word: Word, letters: float) -> _Runs:
        """From left to right."""
        runs = [(text, self._sized(font, max(1, round(letters)))) for text, font in self._runs[word.text]]
        return runs[::-1] if _direction(word.text) == "R" else runs

    def _length(self, word: Word, letters: float) -> float:
        return sum(font.getlength(text) for text, font in self._set(word, letters))


def _direction(text: str) -> str:
    """L or R, by its first letter; empty if it has none."""
    kinds = (unicodedata.bidirectional(letter) for letter in text)
    return next(("L" if kind == "L" else "R" for kind in kinds if kind in ("L", "R", "AL")), "")


def _reading_order(line: Iterable[int], words: Sequence[Word], backwards: bool) -> list[int]:
    """The words as the line's own direction meets them: a phrase that runs the other way is met from its end."""
    order: list[int] = []
    for against, phrase in groupby(line, lambda at: _direction(words[at].text) == "RL"[backwards]):
        order += list(phrase)[:: -1 if against else 1]
    return order
