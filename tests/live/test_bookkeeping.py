"""Ids, merges and lateness, on made-up decisions and clocks."""

from dataclasses import replace

import numpy as np
import pytest

from support.builders import recording
from talkspot.inference.chunk_result import ChunkResult
from talkspot.inference.registry import SpeakerRegistry
from talkspot.pipeline.builder import ResultBuilder
from talkspot.pipeline.live.lines import LINGER, LineWriter, Wanted
from talkspot.pipeline.live.pace import SKIP, Load, Pace
from talkspot.result.frames_csv import COLUMNS


def decision(frames, speaking):
    """Each key speaks so surely throughout. Those under 10 show a face."""
    keys, ones = list(speaking), np.ones((frames, len(speaking)))
    box = ones[..., None] * [[100 * key, 0, 100 * key + 50, 50] if key < 10 else [np.nan] * 4 for key in keys]
    return ChunkResult(keys, box, box[..., :2], ones * list(speaking.values()), ones, ones)


def test_a_merged_id_is_announced_once_and_never_used_again():
    registry, builder = SpeakerRegistry(), ResultBuilder()
    writer = LineWriter(registry.resolve)

    def say(first, speaking):
        builder.add_frames(decision(2, speaking), first, np.zeros(0, int))
        return [row["person"] for row in writer.rows(decision(2, speaking), first)]

    assert say(0, {11: 0.9, 1: 0.1, 0: 0.2, 12: 0.1}) == ["P1", "P2", "P3"] * 2
    registry.merge(1, 11)
    assert list(writer.merges(2)) == [{"event": "merge", "time": 0.08, "merged": "P3", "into": "P2"}]
    assert not list(writer.merges(2))
    assert say(2, {0: 0.2, 1: 0.1, 13: 0.8}) == ["P1", "P2", "P4"] * 2

    result = builder.result(recording(), {}, (), writer.resolve, writer.ids)
    assert [person.id for person in result.people] == ["P1", "P2", "P4"]
    assert result.person("P2").speaking.tolist() == [0.9, 0.9, 0.1, 0.1]
    assert result.person("P2").seen.all()


def test_a_voice_passes_its_id_to_a_face_that_has_none():
    writer = LineWriter((registry := SpeakerRegistry()).resolve)
    list(writer.rows(decision(1, {11: 0.9}), 0))
    registry.merge(0, 11)
    assert not list(writer.merges(1))
    assert [row["person"] for row in writer.rows(decision(1, {0: 0.9}), 1)] == ["P1"]


def test_rows_pause_during_a_long_absence():
    writer = LineWriter(SpeakerRegistry().resolve)
    list(writer.rows(decision(1, {0: 0.1}), 0))
    absent = list(writer.rows(ChunkResult.of_nobody(2 * LINGER, {}), 1))
    assert [(row["person"], row["x1"], row["speaking"]) for row in absent] == [("P1", None, 0)] * LINGER
    assert [row["person"] for row in writer.rows(decision(1, {0: 0.1}), 1 + 2 * LINGER)] == ["P1"]


def heard_at(x, frames, speaking=0.9):
    """Key 11 is unseen, and has this place in a picture of 640 by 360."""
    voice = decision(frames, {11: speaking})
    return replace(voice, mouth=np.broadcast_to([x, 180 + 0 * x], voice.mouth.shape))


def test_the_rows_hold_a_place_as_the_result_does():
    writer, builder = LineWriter(SpeakerRegistry().resolve, Wanted((640, 360), 90)), ResultBuilder()
    silence, rows, cuts = ChunkResult.of_nobody(20, {}), [], np.array([55])
    for part in (heard_at(-320, 10), silence, heard_at(np.nan, 10), heard_at(800, 10), silence, heard_at(np.nan, 10)):
        rows += writer.rows(part, len(rows), cuts)
        builder.add_frames(part, builder.frames.stop, cuts)
    assert [row["bearing"] for row in rows] == [-63.4] * 40 + [56.3] * 15 + [None] * 25
    result = builder.result(recording(), {"fov": 90}, (), writer.resolve, writer.ids)
    np.testing.assert_array_equal(result.bearing[0], np.array([row["bearing"] for row in rows], float))


def test_every_turn_that_starts_also_ends():
    registry = SpeakerRegistry()
    writer = LineWriter(registry.resolve, Wanted((640, 360), 90, turns=True))
    lines = [
        *writer.rows(decision(1, {1: 0.9}), 0),
        *writer.rows(heard_at(-320, 1), 1),
        *writer.rows(heard_at(0, 1), 2),
    ]
    registry.merge(1, 11)
    lines += [*writer.merges(3), *writer.rows(decision(1, {1: 0.9}), 3), *writer.end_turns(4)]
    assert [tuple(line.values()) for line in lines if "event" in line] == [
        ("turn_start", 0, "P1", -34.5),
        ("turn_end", 0.04, "P1", -34.5),
        ("turn_start", 0.04, "P2", -63.4),
        ("turn_end", 0.12, "P2", -45),
        ("merge", 0.12, "P2", "P1"),
        ("turn_start", 0.12, "P1", -34.5),
        ("turn_end", 0.16, "P1", -34.5),
    ]


def test_by_default_there_are_no_new_lines_or_fields():
    lines = list(LineWriter(SpeakerRegistry().resolve).rows(heard_at(-320, 2), 0))
    assert [tuple(line) for line in lines] == [COLUMNS] * 2


def simulate(arrivals, cost):
    """The loads, and the seconds that each picture queued, where a second costs cost[load] to analyse."""
    pace, now, loads, queued = Pace(), 0.0, [], []
    for frame, arrival in enumerate(arrivals):
        waited, now = max(arrival - now, 0), max(arrival, now)
        loads.append(pace.arrived(frame / 25, now, waited))
        queued.append(now - arrival)
        now += cost[loads[-1]] / 25
    return loads, queued


TIMES = np.arange(600 * 25) / 25


@pytest.mark.parametrize(
    ("cost", "worst"),
    [((0.9, 0.3, 0.1), Load.FULL), ((1.5, 0.6, 0.1), Load.HURRIED), ((6, 2, 0.6), Load.SKIPPING)],
)
def test_a_slow_machine_sheds_what_it_must_and_never_lags_further(cost, worst):
    loads, queued = simulate(TIMES, cost)
    assert max(loads) == worst
    assert max(queued) < SKIP + 0.5


@pytest.mark.parametrize(
    "arrivals",
    [TIMES * 1.01, TIMES * 0.1, TIMES + 8 * (TIMES > 60), np.ceil(TIMES / 6 + 1e-9) * 6],
    ids=["slow clock", "a file through a pipe", "a pause", "bursts"],
)
def test_an_uneven_source_is_no_reason_to_shed(arrivals):
    assert max(simulate(arrivals, (0.4, 0.2, 0.1))[0]) == Load.FULL
