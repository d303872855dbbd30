"""A result as an edit, in the source's own frames: cut at its turns, or between cameras."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate, pairwise
from pathlib import Path

from talkspot.clock import FRAME_RATE, frames_in
from talkspot.edit.cameras import CameraFiles, in_step, switch
from talkspot.edit.spans import overlap
from talkspot.formats.timeline import Clip, Marker, Media, SoundTrack, Timeline, opentimelineio
from talkspot.media.recording import Recording
from talkspot.media.timecode import read_reel
from talkspot.result import Result, Turn
from talkspot.result.paths import relative_path
from talkspot.transcript.utterances import turn_texts


def timeline_of(
    result: Result,
    source: Recording,
    folder: Path,
    spans: Sequence[range],
    person: str | None,
    cameras: CameraFiles | None,
    wide: Path | str | None,
    warn: Callable[[str], None],
) -> Timeline:
    """`source` is the analysed recording where it lies now, and links lead to files from `folder`."""
    main = _media(source.path, source, folder, FRAME_RATE)
    if source.has_picture and abs(main.rate / source.frame_rate - 1) > 1e-4:
        warn(
            f"{source.path.name}: editors know no rate of {source.frame_rate:.5g}, so the timeline has {main.rate:.5g}"
        )
    clock = _Clock(spans, main.rate)
    turns = [turn for turn in result.turns if person is None or turn.person == result.person(person).name]
    turns = [t for t in turns if frames_in(t.end) > spans[0].start and frames_in(t.start) < spans[-1].stop]
    pieces = list(_cut_at_turns(spans, turns, source.path.stem))

    def cut(media: Media, delay: float = 0.0) -> list[Clip]:
        return [clip for frames, name in pieces for clip in clock.clip(name, media, frames, delay)]

    if source.audio_files:
        files = (_media(file, None, folder, main.rate) for file in source.audio_files)
        sounds = [SoundTrack(cut(media, source.audio_offset), 0) for media in files]
    else:
        analysed = source.joined_tracks or [source.audio_track]
        sounds = [SoundTrack(cut(main), track, track in analysed) for track, count in enumerate(main.channels) if count]
    if cameras or wide:
        shots = switch(result, source, in_step(result, source, cameras or {}, wide, warn), spans, person)
        media_of = cache(lambda recording: _media(recording.path, recording, folder, main.rate))
        picture = [
            clip
            for shot in shots
            for clip in clock.clip(shot.camera.name, media_of(shot.camera.recording), shot.frames, shot.delay)
        ]
    else:
        picture = cut(main) if source.has_picture else []

    sounds = [sound for sound in sounds if sound.clips]
    _mark(picture or sounds[0].clips, result, turns, clock)
    start = main.start + (clock.frame(spans[0].start) if person is None else 0)
    return Timeline(source.path.stem, main, start, picture, sounds)


class _Clock:
    """From the result's frames to the source's, and to those of a timeline that joins the spans.

    Every time is rounded once, from the start of the source, so no error adds up.
    """

    def __init__(self, spans: Sequence[range], rate: float) -> None:
        self.spans, self.rate = spans, rate
        self._places = [0, *accumulate(self.frame(span.stop) - self.frame(span.start) for span in spans)]

    def frame(self, frame: int) -> int:
        return round(frame * self.rate / FRAME_RATE)

    def place(self, frame: int) -> int:
        """Where one of the result's frames lies in the timeline."""
        index = bisect_right(self.spans, frame, key=lambda span: span.start) - 1
        return self._places[index] + self.frame(frame) - self.frame(self.spans[index].start)

    def clip(self, name: str, media: Media, frames: range, delay: float) -> Iterator[Clip]:
        """As much of these frames as a file has that starts `delay` seconds into the source, if it has any."""
        shift = round(delay * self.rate)
        wanted = range(self.frame(frames.start) - shift, self.frame(frames.stop) - shift)
        length = round(media.length * self.rate / media.rate)
        if media.size and wanted.start == -1:  # a camera that starts within a frame of here leaves no hole
            wanted = range(len(wanted))
        if found := overlap(wanted, range(length)):
            yield Clip(name, media, found, self.place(frames.start) + found.start - wanted.start)


def _media(path: Path, recording: Recording | None, folder: Path, sound_rate: float) -> Media:
    """`sound_rate` is the frame rate in which a file with no picture is counted."""
    time, reel = opentimelineio().opentime.RationalTime, read_reel(path)
    size = (recording.width, recording.height) if recording and recording.has_picture else None
    rate = time.nearest_smpte_timecode_rate(recording.frame_rate) if recording and size else float(sound_rate)
    start, drop_frame = round(reel.sound_start * rate), False
    if size and reel.timecode:
        try:
            start, drop_frame = round(time.from_timecode(reel.timecode, rate).value), ";" in reel.timecode
        except ValueError:  # it does not fit the frame rate, and an editor would not use it either
            start = 0
    duration = (recording.duration if recording else reel.duration) or 24 * 3600
    link = relative_path(path, folder) or path.name
    return Media(link, rate, start, drop_frame, round(duration * rate), size, reel.channels, reel.sample_rate)


def _cut_at_turns(spans: Sequence[range], turns: Sequence[Turn], silent: str) -> Iterator[tuple[range, str]]:
    """The spans in pieces, each with its speaker, or the name `silent` if there is none.

    A piece lasts until the next turn starts. A turn that lies wholly within another makes no cut.
    """
    reaches = accumulate((turn.end for turn in turns), max, initial=-1.0)
    leading = {frames_in(turn.start): turn for turn, reach in zip(turns, reaches, strict=False) if turn.end > reach}
    for span in spans:
        inside = [start for start, turn in leading.items() if start < span.stop and frames_in(turn.end) > span.start]
        names = [leading[start].person for start in inside] or [silent]
        yield from zip((range(*ends) for ends in pairwise([span.start, *inside[1:], span.stop])), names, strict=True)


def _mark(clips: list[Clip], result: Result, turns: Sequence[Turn], clock: _Clock) -> None:
    """Put a marker for each turn on the clip in which it starts."""
    texts, people = turn_texts(result), {person.name: index for index, person in enumerate(result.people)}
    for turn in turns:
        start, stop = max(frames_in(turn.start), clock.spans[0].start), min(frames_in(turn.end), clock.spans[-1].stop)
        index = max(0, bisect_right(clips, clock.place(start), key=lambda clip: clip.at) - 1)
        clip = clips[index]
        first = clip.source.start + max(0, clock.place(start) - clip.at)
        frames = range(first, first + max(1, clock.frame(stop) - clock.frame(start)))
        marker = Marker(frames, turn.person, texts.get(turn, ""), people[turn.person])
        clips[index] = replace(clip, markers=(*clip.markers, marker))
