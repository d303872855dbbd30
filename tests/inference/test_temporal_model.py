from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from scipy import integrate, stats

from support import sampling
from support.sampling import draw
from talkspot.inference.assignment import assign
from talkspot.inference.cues.binaural import BinauralCue
from talkspot.inference.cues.catalogue import CUES
from talkspot.inference.cues.count import CountCue
from talkspot.inference.cues.faces import FaceCue
from talkspot.inference.cues.lips import LipCue
from talkspot.inference.cues.mfcc import MfccCue
from talkspot.inference.cues.signature import SignatureCue
from talkspot.inference.cues.synchrony import SynchronyCue
from talkspot.inference.cues.voice import VoiceCue
from talkspot.inference.face_table import FaceTable
from talkspot.inference.identity import Gallery
from talkspot.inference.registry import SpeakerRegistry
from talkspot.inference.settings import Settings

FRAME_CUES = [kind for kind in CUES if kind.name not in ("segments", "spectrogram")]  # those that `draw` models


def rough(speaking):
    """A start that is late by 0.4 s."""
    return 0.01 + 0.9 * np.roll(speaking, 10, axis=0)


def fitted(drawn, kinds=FRAME_CUES, sweeps=12):
    model, scene = drawn.model(rough(drawn.speaking))
    cues = {kind: kind(scene) for kind in kinds}
    model.fit(list(cues.values()), sweeps)
    return model, cues


@pytest.mark.parametrize("seed", range(2))
def test_no_step_lowers_the_bound(seed):
    drawn = draw(700, seed=seed, unseen=[2] * (seed == 1))
    model, scene = drawn.model(rough(drawn.speaking))
    cues = [kind(scene) for kind in CUES]
    model.fit(cues, 1)  # the warm-up: the start is no distribution, and has no entropy
    bounds = [model.bound(said) for _ in range(8) for said in model.sweep(cues)]
    assert min(after - before for before, after in pairwise(bounds)) > -1e-5
    assert bounds[-1] > bounds[0] + 1


@pytest.mark.parametrize("kind", CUES)
def test_each_step_of_a_cue_raises_its_own_share(kind):
    model, cues = fitted(draw(700), {*FRAME_CUES, kind}, sweeps=1)
    cue, shares = cues[kind], []
    for step in [cue.expect, cue.maximise] * 4:
        shares.append(cue.messages().expectation(model.belief))
        step(model.belief)
    assert np.isfinite(shares).all()
    assert np.diff(shares).min() > -1e-6


def test_recovers_the_states_and_parameters_that_made_the_data():
    drawn = draw(6000)
    model, cues = fitted(drawn, sweeps=25)
    belief = model.belief
    assert np.mean((belief.speaking > 0.5) == drawn.speaking) > 0.99
    assert np.mean((belief.visible > 0.5) == drawn.visible) > 0.99
    assert np.mean((belief.moving > 0.5) == drawn.moving) > 0.97
    assert np.linalg.norm(belief.mean - drawn.position, axis=2)[drawn.visible].mean() < 0.7 * sampling.FACE_ERROR

    def variances(spread):
        return np.diagonal(np.linalg.inv(spread.precision), axis1=-2, axis2=-1).mean(-1)

    np.testing.assert_allclose(model.speech.transitions[:, [0, 1], [1, 0]].mean(0), sampling.SPEECH, rtol=0.25)
    np.testing.assert_allclose(variances(model.walks.diffusion), sampling.DIFFUSION, rtol=0.25)
    np.testing.assert_allclose(variances(cues[FaceCue].error), sampling.FACE_ERROR**2, rtol=0.1)
    np.testing.assert_allclose(variances(cues[BinauralCue].spread), sampling.SOUND_ERROR**2, rtol=0.25)
    np.testing.assert_allclose(cues[LipCue].means.mean(1), sampling.LIP_MEANS, atol=0.1)


@pytest.mark.parametrize("kind", [LipCue, SynchronyCue, VoiceCue, MfccCue, SignatureCue, BinauralCue])
def test_each_cue_tells_who_speaks_where_the_count_cannot(kind):
    drawn = draw(2000)
    alone = drawn.speaking.sum(1) == 1

    def right(*kinds):
        speaking = fitted(drawn, [FaceCue, CountCue, *kinds])[0].belief.speaking
        return np.mean(speaking.argmax(1)[alone] == drawn.speaking.argmax(1)[alone])

    assert right() < 0.6
    assert right(kind) > 0.75


def test_lips_that_always_move_come_to_say_nothing():
    drawn = draw(2000, mimes=[0])
    model, cues = fitted(drawn)
    assert cues[LipCue].fidget[0] > 0.9 > 0.1 > cues[LipCue].fidget[1:].max()
    assert np.mean((model.belief.speaking[:, 0] > 0.5) == drawn.speaking[:, 0]) > 0.98


def test_three_speak_at_once():
    drawn = draw(1500, people=4, speech=(0.015, 0.02))
    three = drawn.speaking.sum(1) == 3
    assert three.sum() > 100
    assert np.mean(((fitted(drawn)[0].belief.speaking > 0.5) == drawn.speaking).all(1)[three]) > 0.85


def test_a_crowd_of_thirty_keeps_the_chain_small():
    drawn = draw(400, people=30, speech=(0.001, 0.03))
    people = assign(drawn.observations, drawn.synchrony, SpeakerRegistry(Gallery(trusting=True)), Settings())
    tracks, screen = sorted(people.tracks, key=people.tracks.get), FaceTable.of(drawn.observations, people.tracks, 30)
    model, scene = replace(drawn, screen=screen).model(drawn.observations.segments.spread(people.owners, 400))
    belief = model.fit([kind(scene) for kind in (CountCue, LipCue, VoiceCue)], 3)
    assert len(people.known) == 30
    assert len(belief.states) < 500
    assert np.mean(belief.speaking[(drawn.speaking & drawn.visible)[:, tracks]] > 0.5) > 0.85
    assert np.mean(belief.speaking[~drawn.speaking[:, tracks]] > 0.5) < 0.005


def test_the_point_densities_equal_their_integrals():
    model, cues = fitted(draw(300, speech=(0.02, 0.03)), [FaceCue, BinauralCue], sweeps=2)
    cue = cues[BinauralCue]
    model.belief.covariance[:] = 0
    cue.expect(model.belief)
    scale = cue.spread.precision[:, 0, 0] ** -0.5
    student = stats.t.logpdf(cue.x, df=4, loc=model.belief.mean[cue.frame, :, 0], scale=scale)
    np.testing.assert_allclose(cue._log_density(), student, rtol=1e-9)

    cue.counts = np.array([[3.0]])
    rate = stats.gamma(2.5, scale=1 / cue.rate)
    integral = integrate.quad(lambda value: rate.pdf(value) * value**3 * np.exp(-value), 0, np.inf)[0]
    assert cue._log_count(2.5).item() == pytest.approx(np.log(integral))


def test_shared_sound_equals_the_plain_mixture():
    model, cues = fitted(draw(200, people=4, speech=(0.03, 0.03)), [CountCue, MfccCue], sweeps=2)
    cue, states = cues[MfccCue], model.belief.states
    weights = (1 - cue.anyone) * states.members / states.sizes.clip(1)[:, None] + cue.anyone / 4  # (S, N)
    weights[0] = 1 / 4
    parts = cue.density[:, :, None] * weights  # (U, J, S, N)
    np.testing.assert_allclose(cue.messages().joint[cue.frames], cue.temper * np.log(parts.sum(3)).sum(1))
    owners = np.einsum("us,ujsn->ujn", model.belief.joint[cue.frames], parts / parts.sum(3, keepdims=True))
    np.testing.assert_allclose(cue.owners(model.belief), owners, atol=1e-7)
