from itertools import pairwise, repeat

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from support.rooms import RATE, decibels, heard, span, tracks, voice
from talkspot.inference.cues.spectrogram import log_evidence
from talkspot.inference.tuning import TUNING
from talkspot.separation.guide import Talker
from talkspot.separation.stream import separate_tracks

FIRST, SECOND = [(0.5, 6.5)], [(5.0, 11.5)]
SHORT_BLOCKS = {"block_frames": 24, "look_ahead": 2}


def talker(turns, moves=()):
    return Talker(np.array(turns), np.array(moves))


def pair(channels=2, rate=RATE, turns=(FIRST, SECOND), seconds=12):
    voices = (voice(own, seconds, pitch=pitch, rate=rate) for own, pitch in zip(turns, (120, 210), strict=True))
    return np.array([heard(sound, seat, channels, rate) for seat, sound in enumerate(voices)])


def worst(true, found, start, end, rate=RATE):
    return min(decibels(*span(np.array(both), start, end, rate)) for both in zip(true, found[:-1], strict=True))


@pytest.mark.parametrize(
    ("channels", "rate", "least"), [(1, RATE, 1), (2, RATE, 15), (2, 8000, 15), (2, 44_100, 15), (8, 4000, 15)]
)
def test_overlap_is_pulled_apart(channels, rate, least):
    true = pair(channels, rate)
    found = tracks(true.sum(0), [talker(FIRST), talker(SECOND)], rate)
    assert worst(true, found, 5, 6.5, rate) > least  # the mixture itself scores 0 at best
    assert worst(true, found, 0, 12, rate) > least + 5
    assert not span(found[1], 0, 4.6, rate).any()
    np.testing.assert_allclose(found.sum(0), true.sum(0), atol=1e-6)


def test_overlap_that_the_turns_miss_is_found():
    true = pair()
    found = tracks(true.sum(0), [talker([(0.5, 5.6)]), talker([(5.6, 11.5)])])
    assert worst(true, found, 5, 6.5) > 12


def test_copied_and_empty_channels_give_what_mono_does():
    mono, talkers = pair(channels=1).sum(0), [talker(FIRST), talker(SECOND)]
    gains = np.float32([[1], [0], [-0.5]])
    assert decibels(gains * tracks(mono, talkers), tracks(gains * mono, talkers)) > 50


@pytest.mark.parametrize("rate", [RATE, 48_000])
def test_speech_alone_is_unharmed_even_by_tight_turns_and_block_edges(rate):
    sound = heard(voice([(1, 7)], 9, pitch=150, rate=rate), 0, rate=rate)
    monologue, _ = tracks(sound, [talker([(1.08, 6.96)])], rate, **SHORT_BLOCKS)
    np.testing.assert_allclose(monologue, sound, atol=1e-6)
    found, *_ = tracks(sound, [talker([(1.08, 6.96)]), talker([(8.5, 9)])], rate, **SHORT_BLOCKS)
    assert decibels(sound, found) > 30
    assert np.abs(found - sound).max() < 0.05 * np.abs(sound).max()


def test_a_turn_that_ends_in_mid_sound_fades_out():
    tone = (
        np.sin(np.arange(6 * RATE) * 0.05, dtype=np.float32)[None] * np.linspace(0, 1, 6 * RATE, dtype=np.float32) ** 4
    )
    found, _ = tracks(tone, [talker([(0, 5)])])
    assert span(found, 4.9, 5).max() > 0.4
    assert not span(found, 5.4, 6).any()
    assert np.abs(np.diff(found, 2)).max() < np.abs(np.diff(tone, 2)).max()


def test_steady_noise_goes_to_the_background():
    clean = pair().sum(0)
    noisy = clean + np.random.default_rng(0).normal(0, 0.3 * clean.std(), clean.shape).astype(np.float32)
    assert decibels(clean, tracks(noisy, [talker(FIRST), talker(SECOND)])[:2].sum(0)) > decibels(clean, noisy) + 3


def test_a_block_of_nothing_but_overlap_remembers_the_voices():
    turns = [(0, 2.5), (6, 13)], [(3, 5.5), (6, 13)]
    true = pair(turns=turns, seconds=13)
    assert worst(true, tracks(true.sum(0), [talker(own) for own in turns], **SHORT_BLOCKS), 9.5, 13) > 12


def test_people_who_swap_seats_are_refitted():
    turns = [(0, 4), (7.5, 11.5)], [(3, 6.5), (10.5, 14)]
    dry = [voice(own, 14, pitch=pitch) for own, pitch in zip(turns, (120, 210), strict=True)]
    true = np.array([np.where(np.arange(14 * RATE) < 7 * RATE, heard(dry[n], n), heard(dry[n], 1 - n)) for n in (0, 1)])
    moved, unmoved = (tracks(true.sum(0), [talker(own, moves) for own in turns]) for moves in ([7], []))
    assert worst(true, moved, 10.5, 11.5) > max(12, worst(true, unmoved, 10.5, 11.5) + 5)


def test_walking_makes_new_places_but_swaying_and_cuts_do_not():
    frames = np.arange(300)
    x = 0.2 + 0.005 * np.sin(frames / 5) + 0.4 * (frames >= 60) + np.interp(frames, [150, 200], [0, 0.3])
    mouth = np.stack([x, np.full(300, 0.5)], 1)
    mouth[250:270] = np.nan
    moves = Talker.of(np.ones(300), mouth, frames == 60, first_frame=25).moves
    assert len(moves) >= 2
    assert np.all((moves > 6.7) & (moves < 9.3))


@settings(derandomize=True, deadline=None, max_examples=25)
@given(
    length=st.integers(1, 30_000) | st.integers(23, 51).map(lambda hops: 512 * hops),
    channels=st.integers(1, 3),
    level=st.sampled_from([0, 1e-12, 1e-6, 1, 16]),
    starts=st.lists(st.floats(0, 8), max_size=3),
    rank_one=st.booleans(),
)
def test_any_sound_is_shared_out_whole_however_it_is_cut(length, channels, level, starts, rank_one):
    rng = np.random.default_rng(length)
    sound = level * rng.uniform(-1, 1, (channels, length)).astype(np.float32)
    sound[:, length // 3 : length // 2] = 0
    talkers = [talker([(start, start + rng.choice([0.04, 3]))], [start + 1]) for start in starts]
    chunks = [sound[:, a:b] for a, b in pairwise([0, 0, *sorted(rng.integers(0, length, 5)), length])]
    found = tracks(sound, talkers, 4000, chunks, rank_one=rank_one, **SHORT_BLOCKS)
    np.testing.assert_allclose(found.sum(0), sound, atol=1e-5 * level, equal_nan=False)
    assert np.abs(found).max() <= 4 * level
    np.testing.assert_array_equal(found, tracks(sound, talkers, 4000, rank_one=rank_one, **SHORT_BLOCKS))


def test_sound_is_given_out_before_much_more_is_read():
    endless = repeat(np.ones((1, RATE), np.float32))
    read = []
    stream = separate_tracks(
        (read.append(chunk) or chunk for chunk in endless), RATE, [talker([(1, 2)])], **SHORT_BLOCKS
    )
    assert sum(next(stream)[1].shape[1] for _ in range(20)) / 2 > (len(read) - 2) * RATE


def test_the_evidence_names_who_really_speaks():
    speaking = np.zeros((3, 300))
    speaking[0, 13:140], speaking[2, 140:288] = 1, 1  # the overlap is missed, and the second person never speaks
    members = np.array([[0, 0, 0], [1, 0, 0], [0, 0, 1], [1, 0, 1], [1, 1, 0]], bool)
    evidence = log_evidence(pair().sum(0), speaking, members)
    first, both, second = (evidence[frames].mean(0) for frames in (slice(25, 115), slice(128, 160), slice(175, 280)))
    assert first[1] > -TUNING.spectrogram_cost > first[[0, 2]].max()
    assert second[2] > -TUNING.spectrogram_cost > second[[0, 1]].max()
    assert both[3] == 0 and both[:3].max() < -TUNING.spectrogram_cost
    np.testing.assert_array_equal(evidence[:, 4], evidence[:, 1])
