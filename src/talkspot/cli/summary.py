"""What is printed when an analysis ends."""

from pathlib import Path
from typing import TYPE_CHECKING

import typer

from talkspot.cli.terminal import print_warnings

if TYPE_CHECKING:
    from talkspot.result import Result

_NOTICEABLE = 0.2  # seconds between sound and picture
_MOST_NAMED = 8  # of the silent people


def print_summary(result: "Result", folder: Path) -> None:
    speakers = [person for person in result.people if person.talk_time]
    silent = [person.name for person in result.people if not person.talk_time]
    has_picture = result.source.has_picture
    if speakers:
        typer.echo(f"{'person':8}{'talk':>9}{'turns':>7}" + f"{'on screen':>11}" * has_picture)
    else:
        typer.echo("Nobody is seen or heard." if has_picture and not silent else "Nobody speaks.")
    for person in speakers:
        shown = f"{person.seen.sum() / len(result.frames):.0%}" if person.seen.any() else "never"
        typer.echo(
            f"{person.name:8}{person.talk_time:7.1f} s{len(person.turn_frames):7}" + f"{shown:>11}" * has_picture
        )
    if silent:
        more = f" and {len(silent) - _MOST_NAMED} more" if len(silent) > _MOST_NAMED else ""
        typer.echo(f"Seen but silent: {', '.join(silent[:_MOST_NAMED])}{more}.")
    for note in _sound_notes(result):
        typer.echo(f"\n{note}")
    print_warnings(result.warnings)
    typer.echo(f"\nResult: {folder} (result.json, frames.csv, speakers.rttm)\nOpen:   {folder / 'report.html'}")


def _sound_notes(result: "Result") -> list[str]:
    source, notes = result.source, []
    if result.sound_offset is not None:
        note = result.cues["synchrony"].note
        if note and (abs(result.sound_offset) >= _NOTICEABLE or "drifts" in note):
            notes.append(f"{note.capitalize()}. That is allowed for, and turns are on the sound's clock.")
    if source.joined_tracks:
        *others, last = source.joined_tracks
        notes.append(
            f"Sound tracks {', '.join(map(str, others))} and {last} were used together; --audio-track picks one."
        )
    elif source.audio_tracks > 1 and not source.audio_files:
        last = source.audio_tracks - 1
        notes.append(f"Sound track {source.audio_track} of 0 to {last} was used; --audio-track picks another.")
    return notes
