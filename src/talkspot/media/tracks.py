"""Which of a file's sound tracks make up its scene: every microphone, and no copy, mix, dub or commentary.

Where that cannot be told, a track is left out, as a player would leave it, and reported as doubtful.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import av
import numpy as np
from av.stream import Disposition

from talkspot.arrays import Array
from talkspot.media.activity import BLOCK, Activity, audible, levels
from talkspot.media.container import is_readable, sound_form
from talkspot.media.excerpts import RATE, Span, read_excerpts, spread
from talkspot.media.limits import MOST_CHANNELS, SAMPLE_RATES
from talkspot.media.tuning import TUNING

EXTRA_ROLES = Disposition.dub | Disposition.comment | Disposition.visual_impaired | Disposition.descriptions
EXTRA_TITLES = re.compile(r"\b(commentary|audio description|dub|dubbed)\b", re.IGNORECASE)


class Choice(NamedTuple):
    used: list[int]  # in rising order
    doubtful: list[int]  # left out, though they hold sound that the others lack and no tag says what it is


def choose_tracks(path: Path, streams: Sequence[av.AudioStream], default: int, duration: float) -> Choice:
    """`default` is the track that a player plays. Tracks are numbered from 0, among the sound tracks."""
    tracks = [t for t, stream in enumerate(streams) if t == default or (_is_usable(stream) and not _is_extra(stream))]
    sounds = _excerpts(path, tracks, duration) if len(tracks) > 1 and duration * RATE > BLOCK else {}
    peaks = {track: levels(sound).max() for track, sound in sounds.items()}
    sounds = {track: sound for track, sound in sounds.items() if audible(levels(sound)).any()}
    if not sounds or (default not in sounds and peaks[default] > max(peaks.values()) - TUNING.loud_range_db):
        return Choice([default], list(sounds))  # steady but loud: there may be speech under the noise
    main, activity = default if default in sounds else min(sounds), Activity(sounds)
    foreign = {track for track in sounds if len({_language(streams[main]), _language(streams[track])} - {None}) > 1}

    used = _scene(activity, main, set(sounds) - foreign)
    if len(used) == 1:
        used = _array(activity, main, [track for track in sounds if len(sounds[track]) == 1 and track not in foreign])
    if sum(len(sounds[track]) for track in used) > MOST_CHANNELS:
        used = {main}
    doubtful = [
        track
        for track in sorted(set(sounds) - used)
        if not activity.holds(used, track) and not (track in foreign and _talks_over(activity, track, used))
    ]
    return Choice(sorted(used), doubtful)


def _scene(activity: Activity, main: int, tracks: set[int]) -> set[int]:
    """The main track, or those that it is a mix of, and the tracks that take turns with them."""
    distinct = [main]
    for track in sorted(tracks - {main}):
        if not any(activity.holds([other], track) and activity.holds([track], other) for other in distinct):
            distinct.append(track)
    distinct.sort(key=lambda track: activity.loud[track].sum())
    for track in distinct[::-1]:  # a mix is loud more often than its parts, so it goes first and they stay
        if _is_mix(activity, track, set(distinct) - {track}):
            distinct.remove(track)
    used = {main}
    if main not in distinct:
        used = {track for track in distinct if activity.lead_share(main, [track]) < 1 - TUNING.notable_share}
    for track in distinct:
        if track in used or any(activity.contains(other, track) for other in used):
            continue
        narrated = main in used and activity.contains(track, main)  # the main track with a voice added
        if not narrated and not _talks_over(activity, track, used):
            used.add(track)
    return used or {main}


def _is_mix(activity: Activity, track: int, others: set[int]) -> bool:
    """Whether the others together hold all of the track's sound, and none of them does alone."""
    rest = activity.lead_share(track, others)
    return rest <= TUNING.redundant_share and not any(activity.holds([other], track) for other in others)


def _talks_over(activity: Activity, track: int, others: set[int]) -> bool:
    """Whether the track's own sound does not wait for the others' pauses, as in a dub or a commentary."""
    leads = activity.leads(track, others)
    differ = np.any([activity.audible[other] & ~activity.same[track, other] for other in others], axis=0)
    others_lead = np.any([activity.leads(other, [track]) for other in others], axis=0)
    if activity.holds(others, track):
        return False
    mostly = (leads & differ).sum() > TUNING.clash_share * leads.sum()
    return bool(mostly or (leads & others_lead).mean() > TUNING.clash_odds * leads.mean() * others_lead.mean())


def _array(activity: Activity, main: int, mono: list[int]) -> set[int]:
    """The main track and the microphones close to it. They all hear every voice, and together give its direction."""
    used = {main}
    for track in mono if main in mono else ():
        if track not in used:
            either = activity.loud[track] | activity.loud[main]
            alike = activity.same[track, main][either].mean() > 1 - TUNING.notable_share
            if alike and not any(activity.is_copy(track, other) for other in used):
                used.add(track)
    return used


def _excerpts(path: Path, tracks: list[int], duration: float) -> dict[int, Array]:
    """(channels, n) the same excerpts of each track."""
    spans = spread(duration, TUNING.excerpts, TUNING.excerpt_seconds)
    sounds = _joined(path, tracks, spans)
    silent = [track for track in tracks if not audible(levels(sounds[track])).any()]
    if not silent or len(spans) == 1:
        return sounds
    places = spread(duration, TUNING.search_excerpts, TUNING.search_seconds)  # a rare turn can fall between excerpts
    found = np.hstack([[levels(part) for part in parts] for parts in read_excerpts(path, silent, places)])
    steps = np.arange(round(places[0][1] * RATE) // BLOCK) * BLOCK / RATE
    starts = np.concatenate([start + steps for start, _ in places])
    loudest = {starts[b] for level in found for b in np.argsort(-level)[: TUNING.found_excerpts] if audible(level)[b]}
    more = [(start, TUNING.excerpt_seconds) for start in loudest]
    return _joined(path, tracks, sorted(spans + more)) if more else sounds


def _joined(path: Path, tracks: list[int], spans: list[Span]) -> dict[int, Array]:
    by_track = zip(*read_excerpts(path, tracks, spans), strict=True)
    return dict(zip(tracks, map(np.hstack, by_track), strict=True))


def _is_usable(stream: av.AudioStream) -> bool:
    return is_readable(stream) and sound_form(stream)[0] <= MOST_CHANNELS and sound_form(stream)[1] in SAMPLE_RATES


def _is_extra(stream: av.AudioStream) -> bool:
    """Whether the file says that it is a dub, a commentary or a description."""
    titles = (value for key, value in stream.metadata.items() if key.lower() in ("title", "name", "handler_name"))
    return bool(stream.disposition & EXTRA_ROLES) or any(map(EXTRA_TITLES.search, titles))


def _language(stream: av.AudioStream) -> str | None:
    return None if stream.language in ("und", "") else stream.language
