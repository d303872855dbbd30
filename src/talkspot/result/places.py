"""The place of someone out of view. It comes from their speech, and so follows every correction of that."""

from dataclasses import replace

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import frames_in
from talkspot.result.model import Person, Result

LINGER = frames_in(10)  # for so long someone who is neither seen nor heard is taken to be still there


def placed_by_sound(seen: Array, mouth: Array, height: int) -> Array:
    """Whether each mouth (..., 2) was placed by the sound, which gives no height and puts it level with the camera."""
    return ~seen & (mouth[..., 1] == height / 2)


def with_places_held(person: Person, result: Result) -> Person:
    """The person staying where they last spoke from, until they are seen, the shot ends or they are silent too long."""
    if not np.any(by_sound := placed_by_sound(person.seen, person.mouth, result.source.height)):
        return person
    rows, mouth = np.arange(len(by_sound)), person.mouth.copy()

    def last(marked: Array) -> Array:
        return np.maximum.accumulate(np.where(marked, rows, -1))

    mouth[by_sound & ~person.speaks] = np.nan
    source, known = last(by_sound & person.speaks), ~np.isnan(mouth[:, 0])
    ended = known | np.isin(person.first_frame + rows, result.cuts) | (rows - last(person.speaks) > LINGER)
    held = (source >= 0) & (source == last(ended))
    mouth[held] = mouth[source[held]]
    return replace(person, mouth=mouth)


def side_of(person: Person, width: int) -> Array:
    """(T_n,) −1 where the person is to the left of the picture, 1 where to the right, else 0."""
    x = person.mouth[:, 0]
    return ~person.seen * ((x > width).astype(np.int8) - (x < 0))
