"""Learning where a rig's sounds lie in its picture, from a recording made for the purpose."""

from pathlib import Path
from typing import Unpack

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.binaural import Binaural, binaural
from talkspot.clock import FRAME_RATE, SAMPLE_RATE
from talkspot.errors import TalkspotError, Unavailable
from talkspot.formats.tables import read_rows
from talkspot.localisation.calibration import Calibration, learn
from talkspot.localisation.calibration_file import is_calibration, save_calibration
from talkspot.media.decode import sound
from talkspot.media.recording import Recording
from talkspot.pipeline.analyze import analyze
from talkspot.pipeline.keywords import CalibrateOptions
from talkspot.pipeline.options import Options
from talkspot.progress import Progress, silent
from talkspot.result import Result
from talkspot.result.outputs import Outputs, Record
from talkspot.speaking import speaks

_TRACK_GAP = 1.0  # seconds: rows that are closer than this follow a moving source
_CHUNK = 60 * SAMPLE_RATE


def calibrate(
    video: str | Path,
    output: str | Path,
    *,
    positions: str | Path | None = None,
    force: bool = False,
    progress: Progress = silent,
    **options: Unpack[CalibrateOptions],
) -> Calibration:
    """Learn the map from sound to picture, for `analyze(calibration=...)`.

    Args:
        video: A recording from the rig, with two channels or more.
        output: The .npz file to save the map in.
        positions: A CSV of the source's time, x and y. Without it, the video should show one person who talks while
            moving about.
        force: Replace an `output` that talkspot did not learn from this video.
        progress: Called with the stage's name, how much of it is done, and its total.
        **options: Those of `analyze` that name the sound and the networks. `CalibrateOptions` explains each.
    """
    output = Path(output)
    if unsuited := options.keys() - CalibrateOptions.__annotations__.keys():
        raise TypeError(f"calibrate() has no option {min(unsuited)!r}")
    chosen = Options(**options)
    recording = chosen.recording(video, needs_picture=True)
    chosen.settings(recording)  # refuses channels that the sound lacks
    inputs = recording.path, *recording.audio_files, *([Path(positions)] if positions else [])
    outputs = Outputs(Record.in_cache(recording.fingerprint), force, inputs, (recording.fingerprint,))
    if not is_calibration(output):  # a calibration may turn out to be this very one, which loses nothing
        outputs.check(output)
    if recording.channels < 2:
        raise TalkspotError(f"{video}: has one channel of sound, and a direction takes two")
    if positions is None:
        known = _speaking_mouths(analyze(video, progress=progress, without=["binaural"], **options))
    else:
        known = read_positions(Path(positions), recording)
    features = _binaural_features(recording, chosen.channels, progress)
    progress("Calibrating", 0, None)
    try:
        calibration = learn(features, known, recording.width, recording.height)
    except Unavailable as reason:
        raise TalkspotError(f"{video}: {reason}") from None
    with outputs.writing(output) as scratch:
        save_calibration(calibration, scratch)
    return calibration


def read_positions(path: Path, recording: Recording) -> Array:
    """(T, 2) the source's position in each frame, NaN where it is not known.

    Rows that mostly follow each other within a second are a track: they are interpolated, and longer gaps are
    unknown. Rows further apart are places, each of which holds until the next row. An empty x says "not known".
    """
    duration = recording.duration or 0.0
    rows: dict[float, tuple[float, float]] = {}
    for row in read_rows(path, ("time", "x", "y"), headerless=True):
        time, x = row.number("time"), row.number("x", empty=np.nan)
        position = (np.nan, np.nan) if np.isnan(x) else (x, row.number("y"))
        if not 0 <= time <= duration + _TRACK_GAP:
            raise row.error(f"time is {time:g}, but the video lasts {duration:.1f} seconds")
        if (np.abs(np.divide(position, (recording.width, recording.height)) - 0.5) > 1).any():
            raise row.error(
                f"({x:g}, {position[1]:g}) is far outside a picture of {recording.width}x{recording.height}"
            )
        if not np.array_equal(rows.setdefault(time, position), position, equal_nan=True):
            raise row.error(f"a second position at time {time:g}; calibration follows one source")
    times = np.array(sorted(rows))
    places = np.array([rows[time] for time in times])
    grid = np.arange(round(duration * FRAME_RATE)) / FRAME_RATE
    before = np.searchsorted(times, grid, side="right") - 1
    if len(times) > 1 and np.median(np.diff(times)) < _TRACK_GAP:
        known = np.column_stack([np.interp(grid, times, column) for column in places.T])
        known[np.diff(times, append=np.inf)[before] > _TRACK_GAP] = np.nan
    else:
        known = places[before]
    known[before < 0] = np.nan
    return known


def _speaking_mouths(result: Result) -> Array:
    """(T, 2) the mouth of whoever speaks alone and in view, NaN in other frames."""
    active = speaks(result.speaking)
    people, frames = np.nonzero(active & (active.sum(0) == 1) & np.isfinite(result.boxes[..., 0]))
    mouths = np.full((len(result.frames), 2), np.nan)
    mouths[frames] = result.mouths[people, frames]
    return mouths


def _binaural_features(recording: Recording, channels: tuple[int, int], progress: Progress) -> Binaural:
    parts, waiting, start = [], [np.empty((2, 0), np.float32)], 0
    for block in sound(recording):
        progress("Listening", block.stop / SAMPLE_RATE, recording.duration)
        waiting.append(block.data[list(channels)])
        if block.stop - start >= _CHUNK:
            chunk, rest = np.split(np.hstack(waiting), [_CHUNK], axis=1)
            parts.append(binaural(chunk))
            waiting, start = [rest], start + _CHUNK
    return Binaural.concatenate([*parts, binaural(np.hstack(waiting))])
