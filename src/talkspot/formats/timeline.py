"""An edit as OpenTimelineIO, as Final Cut Pro 7 XML, which Premiere and Resolve import, and as a CMX 3600 EDL."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from types import ModuleType
from typing import Any
from urllib.parse import quote
from xml.etree import ElementTree

from talkspot.errors import TalkspotError
from talkspot.extras import import_extra

TIMELINES = ("otio", "xml", "edl")


@dataclass(frozen=True)
class Media:
    link: str  # the way to the file from the timeline's folder
    rate: float
    start: int  # its first timecode, in its own frames
    drop_frame: bool
    length: int  # in its own frames
    size: tuple[int, int] | None  # None for sound alone
    channels: tuple[int, ...]  # in each sound track
    sample_rate: int


@dataclass(frozen=True)
class Marker:
    frames: range  # counted as its clip's `source` is
    name: str
    words: str
    person: int  # which colour it takes


@dataclass(frozen=True)
class Clip:
    name: str
    media: Media
    source: range  # in the timeline's frames, from the start of the file
    at: int  # in the timeline
    markers: tuple[Marker, ...] = ()


@dataclass(frozen=True)
class SoundTrack:
    clips: list[Clip]  # all of one file
    stream: int  # which of that file's sound tracks
    enabled: bool = True

    @property
    def channels(self) -> range:
        """Its own among all the channels of its file, counted from 1."""
        counts = self.clips[0].media.channels
        return range(1 + sum(counts[: self.stream]), 1 + sum(counts[: self.stream + 1]))


@dataclass(frozen=True)
class Timeline:
    name: str
    source: Media  # the analysed file, which gives the frame rate and the picture size
    start: int  # its first timecode, in frames
    picture: list[Clip]
    sounds: list[SoundTrack]


# The nearest marker colours to those of result/colours.py.
_COLOURS = ("CYAN", "ORANGE", "GREEN", "PINK", "YELLOW", "RED", "BLUE", "WHITE")
_EDL_COLOURS = {"ORANGE": "YELLOW", "PINK": "MAGENTA"}


def opentimelineio() -> ModuleType:
    return import_extra("opentimelineio", "timeline")


def write_timeline(timeline: Timeline, to: str, path: Path) -> None:
    if to == "edl":
        text = "".join(f"{line}\n" for line in _edl(timeline))
    elif to == "xml":
        import_extra("otio_fcp_adapter", "timeline")
        text = _linked(opentimelineio().adapters.write_to_string(_otio(timeline, xml=True), "fcp_xml"))
    else:
        text = opentimelineio().core.serialize_json_to_string(_otio(timeline, xml=False))
    path.write_text(text, encoding="utf-8", newline="")


def _line(text: str) -> str:
    """On one line, and without what XML cannot hold."""
    return re.sub(r"[\x00-\x1f\x85\u2028\u2029\ud800-\udfff\ufffe\uffff]", " ", text)


def _otio(timeline: Timeline, xml: bool) -> Any:
    """With `xml`, it has the metadata from which the XML adapter writes what editors need, and a track a channel."""
    otio, rate = opentimelineio(), timeline.source.rate
    schema, time = otio.schema, otio.opentime.RationalTime

    def span(start: float, length: int, rate: float = rate) -> Any:
        return otio.opentime.TimeRange(time(start, rate), time(length, rate))

    def extra(**elements: Any) -> dict[str, Any]:
        return {"fcp_xml": elements} if xml else {}

    def item(clip: Clip, id: str, **elements: Any) -> Any:
        media = clip.media
        zero = media.start * rate / media.rate
        link = quote(_line(media.link)) if xml else re.sub(r"[%#?:]", lambda sign: quote(sign[0]), _line(media.link))
        described = extra(media=_fcp_media(media), timecode=_fcp_timecode(media))
        reference = schema.ExternalReference(link, span(media.start, media.length, media.rate), described)
        reference.name = _line(Path(media.link).name)
        if media.size and not xml:
            reference.metadata["talkspot"] = dict(zip(("width", "height"), media.size, strict=True))
        made = schema.Clip(_line(clip.name), reference, span(zero + clip.source.start, len(clip.source)))
        made.metadata.update(extra(**elements, **{"@id": id}))
        for marker in clip.markers:
            words = _line(marker.words)
            # In the XML, a marker's frames count from the start of the file, and not from its timecode.
            frames = span(marker.frames.start + (0 if xml else zero), len(marker.frames))
            colour = _COLOURS[marker.person % len(_COLOURS)]
            made.markers.append(schema.Marker(_marker_text(marker), frames, colour, extra(comment=words), words))
        return made

    def track(name: str, kind: str, clips: list[Clip], enabled: bool = True, **elements: Any) -> Any:
        made, reached = schema.Track(name, kind=kind, metadata=extra(enabled=str(enabled).upper())), 0
        made.enabled = enabled
        for index, clip in enumerate(clips):
            if clip.at > reached:
                made.append(schema.Gap(source_range=span(0, clip.at - reached)))
            made.append(item(clip, f"{name}-{index}", **elements))
            reached = clip.at + len(clip.source)
        return made

    tracks = [track("V1", "Video", timeline.picture)] if timeline.picture else []
    sounds = [(sound, channel) for sound in timeline.sounds for channel in sound.channels[: None if xml else 1]]
    for number, (sound, channel) in enumerate(sounds, 1):
        origin = {"mediatype": "audio", "trackindex": channel}
        tracks.append(track(f"A{number}", "Audio", sound.clips, sound.enabled, sourcetrack=origin))
    source = timeline.source
    formats = {kind: {"format": {_SAMPLE: about[_SAMPLE]}} for kind, about in _fcp_media(source).items()}
    metadata = extra(media=formats, timecode=_fcp_timecode(source))
    if source.size and not xml:
        metadata["talkspot"] = dict(zip(("width", "height"), source.size, strict=True))
    return schema.Timeline(_line(timeline.name), tracks, time(timeline.start, rate), metadata)


def _linked(xml: str) -> str:
    """Link clips that start and end together, so that an editor moves them as one. The adapter writes no links."""
    root = ElementTree.fromstring(xml)
    groups: dict[tuple[str | None, ...], list[tuple[ElementTree.Element, dict[str, Any]]]] = {}
    for kind in ("video", "audio"):
        for number, track in enumerate(root.iterfind(f".//sequence/media/{kind}/track"), 1):
            for index, item in enumerate(track.iterfind("clipitem"), 1):
                link = {"linkclipref": item.get("id"), "mediatype": kind, "trackindex": number, "clipindex": index}
                groups.setdefault((item.findtext("start"), item.findtext("end")), []).append((item, link))
    for group in (group for group in groups.values() if len(group) > 1):
        for (item, _), (_, link) in product(group, group):
            element = ElementTree.SubElement(item, "link")
            for tag, value in link.items():
                ElementTree.SubElement(element, tag).text = str(value)
    ElementTree.indent(root, "    ")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n<!DOCTYPE xmeml>\n{ElementTree.tostring(root, "unicode")}\n'


def _marker_text(marker: Marker) -> str:
    return _line(f"{marker.name}: {marker.words}" if marker.words else marker.name)


_SAMPLE = "samplecharacteristics"


def _fcp_media(media: Media) -> dict[str, Any]:
    described: dict[str, Any] = {}
    if media.size:
        rate = {"timebase": round(media.rate), "ntsc": str(media.rate != round(media.rate)).upper()}
        shape = {"width": media.size[0], "height": media.size[1], "pixelaspectratio": "square"}
        described["video"] = {_SAMPLE: {"rate": rate, **shape}}
    sound = {_SAMPLE: {"depth": 16, "samplerate": media.sample_rate}, "channelcount": sum(media.channels)}
    return described | {"audio": sound}


def _fcp_timecode(media: Media) -> dict[str, str]:
    return {"displayformat": "DF" if media.drop_frame else "NDF"}


def _edl(timeline: Timeline) -> Iterator[str]:
    """OpenTimelineIO's adapter reads these, but writes no sound, no FCM line and only drop-frame timecode at 29.97."""
    opentime, source = opentimelineio().opentime, timeline.source

    def timecode(frame: int, drop_frame: bool) -> str:
        return opentime.RationalTime(frame, source.rate).to_timecode(source.rate, drop_frame)

    def mode(media: Media) -> str:
        return f"FCM: {'' if media.drop_frame else 'NON-'}DROP FRAME"

    sounds = [sound for sound in timeline.sounds if sound.enabled]
    names = ["A", *(f"A{number}" for number in range(2, len(sounds) + 1))]
    names = ["AA"] if len(sounds) == 1 and len(sounds[0].channels) > 1 else names
    tracks = [("V", timeline.picture), *zip(names, (sound.clips for sound in sounds), strict=False)]
    if [(c.media, c.source, c.at) for c in timeline.picture] == [(c.media, c.source, c.at) for c in tracks[1][1]]:
        tracks[:2] = [("AA/V" if names[0] == "AA" else "B", timeline.picture)]
    events = sorted(((clip, kind) for kind, clips in tracks for clip in clips), key=lambda event: event[0].at)
    reels: dict[Media, str] = {}
    yield from (f"TITLE: {_line(timeline.name)}", current := mode(source), "")
    for number, (clip, kind) in enumerate(events, 1):
        media, at = clip.media, timeline.start + clip.at
        if media.rate != source.rate:
            raise TalkspotError(
                f"{media.link}: has {media.rate:.5g} frames a second and the edit {source.rate:.5g}, "
                "but an EDL has only one rate; export .xml or .otio"
            )
        stem = re.sub(r"[^A-Z0-9]", "", Path(media.link).stem.upper())[:8]
        reserved = ("", "BL", "BLACK", "BARS", *reels.values())
        reel = reels.setdefault(media, f"REEL{len(reels) + 1:04d}" if stem in reserved else stem)
        times = [timecode(media.start + frame, media.drop_frame) for frame in (clip.source.start, clip.source.stop)]
        times += [timecode(frame, source.drop_frame) for frame in (at, at + len(clip.source))]
        if mode(media) != current:
            yield (current := mode(media))
        yield f"{number:03d}  {reel:8} {kind:5} C        {' '.join(times)}"
        yield f"* FROM CLIP NAME:  {_line(clip.name)}"
        yield f"* FROM CLIP: {_line(media.link)}"
        yield f"* SOURCE FILE: {_line(Path(media.link).name)}"
        for marker in clip.markers:
            colour = _COLOURS[marker.person % len(_COLOURS)]
            place = timecode(at + marker.frames.start - clip.source.start, source.drop_frame)
            yield f"* LOC: {place} {_EDL_COLOURS.get(colour, colour):7} {_marker_text(marker)}"
        yield ""
