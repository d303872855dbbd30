"""The marked video: a box and a name on every face, the speaker highlighted, and a timeline strip."""

import math
from collections.abc import Callable
from functools import lru_cache

import numpy as np
from PIL import Image, ImageDraw
from PIL.ImageFont import FreeTypeFont

from talkspot.arrays import Array, runs
from talkspot.clock import frames_in
from talkspot.media.encode import Planes
from talkspot.media.picture import Size
from talkspot.render.camera import whole
from talkspot.render.drawing import Sprite, cut_out, even, fill, outline, to_pane
from talkspot.render.lettering import font_for, plain_font
from talkspot.result import Person, Result
from talkspot.result.colours import colour, ink
from talkspot.result.places import side_of
from talkspot.speaking import THRESHOLD

_PAGE_FRAMES = frames_in(60)  # the strip shows at most this much at a time
_MOST_LANES = 6
_SHADE = "#101216c8"


class Fitter:
    """The whole picture, as large as it fits, and nothing on it."""

    def __init__(self, result: Result, size: Size) -> None:
        self._result, self.size = result, size
        self._crop = whole(np.array([result.source.width, result.source.height]), size[0] / size[1])

    def paint(self, picture: Planes, frame: float, out: Planes) -> None:
        fit(picture, out)

    def faces(self, frame: int) -> Array:
        return to_pane(self._result.boxes[:, frame - self._result.frames.start], self._crop, (0, 0, *self.size))


def fit(picture: Planes, out: Planes) -> None:
    """Draw all of a picture in the middle of another."""
    (rows, columns), (height, width) = picture[0].shape, out[0].shape
    if rows - height in (0, 1) and columns - width in (0, 1):
        for source, plane in zip(picture, out, strict=True):
            plane[:] = source[: plane.shape[0], : plane.shape[1]]
    else:
        cut_out(picture, whole(np.array([columns, rows]), width / height), out, (0, 0, width, height))


class Marker(Fitter):
    """The strip covers the frames of `part`."""

    def __init__(self, result: Result, size: Size, part: range, warn: Callable[[str], None]) -> None:
        super().__init__(result, size)
        self._part = part
        self._unit = max(0.5, min(self.size) / 720)  # lengths below are in pixels of a 720p picture
        self._names = [_lettering(person, warn) for person in result.people]
        self._sides = [side_of(person, result.source.width) for person in result.people]
        self._page_frames = math.ceil(len(part) / math.ceil(len(part) / _PAGE_FRAMES))
        self._lane_left = even(min(130 * self._unit, self.size[0] / 4))
        self._lane_width = self.size[0] - self._lane_left - self._length(12)
        self._tag = lru_cache(256)(self._make_tag)
        self._strip = lru_cache(1)(self._make_strip)

    def _length(self, pixels: float) -> int:
        return max(2, even(pixels * self._unit))

    def paint(self, picture: Planes, frame: float, out: Planes) -> None:
        fit(picture, out)
        page, into = divmod(frame - self._part.start, self._page_frames)
        strip, height = self._strip(int(page)), self.size[1]
        strip.draw(out, 0, height)
        playhead = even(self._lane_left + self._lane_width * into / self._page_frames)
        fill(out, playhead, height - strip.height, playhead + self._length(2), height, "white")

        present = [
            (bool(person.speaking[row] >= THRESHOLD), index, person.box[row], int(self._sides[index][row]))
            for index, person in enumerate(self._result.people)
            if 0 <= (row := round(frame) - person.first_frame) < len(person.speaking)
        ]
        gap, floor = self._length(6), height - strip.height
        for speaks, index, box, side in sorted(present, key=lambda entry: entry[0]):  # speakers are drawn on top
            if not np.isnan(box[0]):
                left, top, right, bottom = map(even, to_pane(box, self._crop, (0, 0, *self.size)).tolist())
                thickness, tag = self._length(6 if speaks else 2), self._tag(index, speaks, "")
                outline(out, left, top, right, bottom, colour(index), thickness)
                above = top - thickness - gap - tag.height
                tag.draw(out, even((left + right - tag.width) / 2), above if above >= 0 else bottom + thickness + gap)
            elif speaks:
                tag = self._tag(index, True, " (not seen)", side)
                floor -= gap + tag.height
                tag.draw(out, self.size[0] - gap - tag.width if side > 0 else gap, floor)

    def _name(self, index: int, size: float, widest: float) -> tuple[str, FreeTypeFont]:
        name, font = self._names[index]
        font = font.font_variant(size=size * self._unit)
        shortened = (name[:length] + "..." for length in range(len(name) - 1, 0, -1))
        return next((text for text in (name, *shortened) if font.getlength(text) <= widest), name[:1]), font

    def _make_tag(self, index: int, speaks: bool, note: str, side: int = 0) -> Sprite:
        """With a `side` of −1 or 1, it has a point to the left or the right."""
        name, font = self._name(index, 20, 300 * self._unit)
        note_font = plain_font().font_variant(size=font.size)  # the name's font may have no Latin letters
        pad, name_width = self._length(10), font.getlength(name)
        width, height = even(name_width + note_font.getlength(note)) + 2 * pad, self._length(30)
        point, radius = abs(side) * self._length(20), self._length(6)
        image, start = Image.new("RGBA", (width + point, height)), point if side < 0 else 0
        pen, ground = ImageDraw.Draw(image), colour(index) if speaks else _SHADE
        pen.rounded_rectangle((start, 0, start + width - 1, height - 1), radius, ground)
        if side:
            base = start if side < 0 else width - 1
            inner, tip = base - side * radius, (base + side * point, (height - 1) / 2)
            pen.polygon([(inner, 0), (base, 0), tip, (base, height - 1), (inner, height - 1)], ground)
        for left, text, face in ((pad, name, font), (pad + name_width, note, note_font)):
            place = start + left, 0.73 * height
            pen.text(place, text, ink(index) if speaks else "white", face, "ls", stroke_width=0.3 * self._unit)
        return Sprite(image)

    def _make_strip(self, page: int) -> Sprite:
        """A lane per person, or for those who talk most on this page. Speech with no face in view is hollow."""
        frames = self._part[page * self._page_frames :][: self._page_frames]
        people = [person.over(frames) for person in self._result.people]
        shown = sorted(sorted(range(len(people)), key=lambda index: -people[index].talk_time)[:_MOST_LANES])
        lane, pad, rim = self._length(16), self._length(4), max(1, round(2 * self._unit))
        image = Image.new("RGBA", (self.size[0], len(shown) * lane + 2 * pad), _SHADE)
        pen = ImageDraw.Draw(image)
        for row, index in enumerate(shown):
            top, person = pad + row * lane, people[index]
            name, font = self._name(index, 14, self._lane_left - 4 * pad)
            pen.text((2 * pad, top + 0.8 * lane), name, "white", font, "ls")
            speaks = person.speaks
            for mask, inside in ((speaks & person.seen, colour(index)), (speaks & ~person.seen, None)):
                for left, right in (self._lane_left + runs(mask) * self._lane_width / self._page_frames).tolist():
                    pen.rectangle((left, top + rim, right, top + lane - rim - 1), inside, colour(index), rim)
        return Sprite(image)


def _lettering(person: Person, warn: Callable[[str], None]) -> tuple[str, FreeTypeFont]:
    if font := font_for(person.name):
        return person.name, font
    warn(f"no installed font has the letters of {person.name!r}, so the video shows {person.id}")
    return person.id, plain_font()
