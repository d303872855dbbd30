"""The caller's own frames and samples. The wall clock is a fake wherever it matters."""

import threading
from types import SimpleNamespace

import numpy as np
import pytest

import talkspot
from support.builders import conversation
from talkspot import LiveFeed, TalkspotError, demo
from talkspot.clock import SAMPLE_RATE, frames_in
from talkspot.media.decode import decode
from talkspot.media.picture import Picture
from talkspot.media.probe import probe
from talkspot.pipeline.live import analysis, push, windows

EPOCH = 1.7e9
BLANK = np.zeros((48, 64, 3), np.uint8)


def clip(seconds):
    """Times, and the demo's frames at half size or its samples."""
    for item in decode(probe(demo.VIDEO), end=seconds):
        if isinstance(item, Picture):
            yield item.time, item.frame.to_ndarray(format="rgb24", width=640, height=360)
        else:
            yield item.start / SAMPLE_RATE, item.data


def give(feed, time, data):
    return (feed.picture if data.ndim == 3 else feed.samples)(data, EPOCH + time)


def frames_of(lines):
    return {frames_in(line["time"]) for line in lines if "event" not in line}


@pytest.mark.parametrize("lag", [0, 1])
def test_each_frame_is_decided_once_it_has_had_its_lag(lag, tmp_path):
    lines = []
    with LiveFeed(640, 360, SAMPLE_RATE, 2, tmp_path, order="rgb", realtime=False, lag=lag) as feed:
        for time, data in clip(3):
            for line in (new := give(feed, time, data)):
                assert lag - 0.11 <= time - line["time"] <= lag + 0.4
            lines += new
        assert max(frames_of(lines)) > frames_in(2.6 - lag)
        lines += feed.close()
    assert feed.origin == EPOCH
    result = talkspot.load(tmp_path)
    assert max(frames_of(lines)) == result.frames[-1] == 74
    (turn,) = result.turns
    assert turn.duration > 2
    assert np.nanmedian(result.person(turn.person).mouth[:, 0]) < 200  # the one on the left
    assert result.settings["lag"] == lag
    with pytest.raises(TalkspotError, match="is closed"):
        feed.picture(BLANK, EPOCH + 4)


def test_a_voice_without_a_face_keeps_its_id_beyond_the_long_window(monkeypatch):
    monkeypatch.setattr(windows, "LONG_WINDOW", frames_in(5))
    monkeypatch.setattr(analysis, "HOP", 20)
    heard = []
    monkeypatch.setattr(windows.FixedLag, "review", spy(windows.FixedLag.review, heard))
    turn = np.hstack([data for _, data in clip(3.2) if data.ndim == 2]).mean(0)  # one talker, then a pause
    with LiveFeed(64, 48, SAMPLE_RATE, 1, realtime=False) as feed:
        lines = feed.picture(BLANK, 0)  # the picture freezes, and the sound goes on
        for block in np.array_split(np.tile(turn, 6), 190):
            lines += feed.samples(block)
        assert max(frames_of(lines)) > frames_in(14)
        assert len(heard) > 4
        assert max(heard) <= frames_in(5) + analysis.REVIEW_HOP + analysis.HOP
    assert {line["person"] for line in lines} == {"P1"}
    assert all(line["x1"] is None for line in lines)
    assert np.mean([line["speaking"] >= 0.5 for line in lines]) > 0.7


def spy(review, lengths):
    def spied(self, observations, *arguments, **keywords):
        lengths.append(len(observations))
        return review(self, observations, *arguments, **keywords)

    return spied


def test_work_is_shed_and_said_so_when_the_source_runs_away(tmp_path, monkeypatch):
    """The clock runs with the source, but one window takes 4.5 s."""
    clock = SimpleNamespace(now=0.0, monotonic=lambda: clock.now, stalls=[4.5])
    decide = analysis.Windows.decide

    def slow(self, until):
        clock.now += clock.stalls.pop() if until > 25 and clock.stalls else 0
        return decide(self, until)

    for module in (analysis, push):
        monkeypatch.setattr(module, "time", clock)
    monkeypatch.setattr(analysis.Windows, "decide", slow)
    monkeypatch.setattr(analysis.Setup, "warm_up", lambda _: None)
    lines, warnings = [], []
    with LiveFeed(640, 360, SAMPLE_RATE, 2, tmp_path, order="rgb", turns=True, warn=warnings.append) as feed:
        for time, data in clip(12):
            clock.now = max(clock.now, time)
            lines += give(feed, time, data) + feed._collect(np.inf)  # the clock waits for the analysis
        lines += feed.close()

    turns = [line for line in lines if line.get("event", "").startswith("turn")]
    shedding, skipped, caught_up = (line for line in lines if "event" in line and line not in turns)
    assert (shedding["event"], skipped["event"], caught_up["event"]) == ("shedding", "skipped", "caught_up")
    assert frames_of(lines) == {*range(300)} - {*range(frames_in(skipped["time"]), frames_in(skipped["until"]))}
    assert 3 < skipped["until"] - skipped["time"] < 5.5
    result = talkspot.load(tmp_path)
    assert len(result.people) == 3
    assert sorted((line["time"], line["person"], line["event"]) for line in turns) == sorted(
        edge
        for turn in result.turns
        for edge in ((turn.start, turn.person, "turn_start"), (turn.end, turn.person, "turn_end"))
    )
    assert result.warnings == (*warnings,)
    assert [("shedding" in text, "skipped" in text) for text in warnings] == [(True, False), (False, True)]


def test_calls_do_not_wait_for_the_analysis_until_too_much_waits(monkeypatch):
    go, done = threading.Event(), []

    def stuck(self, item, waited):
        assert go.wait(30)
        if item.time == 7:
            raise TalkspotError("no room on the disk")
        done.append(item.time)
        yield [{"time": item.time}]

    monkeypatch.setattr(analysis.Analysis, "feed", stuck)
    monkeypatch.setattr(analysis.Setup, "warm_up", lambda _: None)
    with pytest.raises(TalkspotError, match="no room"), LiveFeed(64, 48, SAMPLE_RATE, 1) as feed:
        assert [feed.picture(BLANK, second) for second in range(6)] == [[]] * 6
        assert not done
        threading.Timer(0.05, go.set).start()
        assert feed.picture(BLANK, 6)[0] == {"time": 0}
        feed.picture(BLANK, 7)


def test_one_kind_alone_is_refused_before_it_fills_the_memory():
    feed = LiveFeed(64, 48, SAMPLE_RATE, 1, realtime=False)
    feed.picture(BLANK, 0)
    with feed, pytest.raises(TalkspotError, match="ahead of the samples"):
        feed.picture(BLANK, 61)


def test_a_feed_that_got_nothing_leaves_an_empty_result(tmp_path):
    assert LiveFeed(64, 48, SAMPLE_RATE, 1, tmp_path, realtime=False).close() == []
    result = talkspot.load(tmp_path)
    assert (result.duration, result.people) == (0, ())


def test_a_second_run_keeps_the_first_and_a_videos_result_is_refused(tmp_path):
    def run(folder, frames):
        with talkspot.LiveFeed(64, 48, 16_000, 1, folder, realtime=False, warn=warnings.append) as feed:
            for tick in range(frames):
                feed.picture(np.zeros((48, 64, 3), np.uint8), tick / 25)
                feed.samples(np.zeros(640, np.int16), tick / 25)

    warnings = []
    run(tmp_path / "out", 20)
    run(tmp_path / "out", 10)
    assert [len(talkspot.load(tmp_path / name).frames) for name in ("out", "out/earlier-1.talkspot")] == [10, 20]
    assert "earlier-1.talkspot" in warnings[0]
    talkspot.save(conversation(), tmp_path / "video")
    with pytest.raises(talkspot.TalkspotError, match="--force"):
        run(tmp_path / "video", 10)
