"""The spectrogram model of (2.11) and (2.12) votes on who speaks."""

import numpy as np

from talkspot.arrays import Array
from talkspot.clock import FRAME_RATE, SAMPLE_RATE, SAMPLES_PER_FRAME
from talkspot.inference.belief import Messages
from talkspot.inference.cues.cue import Cue, NoEvidence, Scene, Stage
from talkspot.inference.tuning import TUNING
from talkspot.separation.guide import Talker
from talkspot.separation.model import principal_channels, search_fit
from talkspot.separation.stream import blocks, hop_at, who_speaks
from talkspot.separation.tuning import TUNING as SEPARATION
from talkspot.speaking import speaks


class SpectrogramCue(Cue):
    name, stage = "spectrogram", Stage.TURNS

    def __init__(self, scene: Scene) -> None:
        states, speaking = scene.belief.states, scene.belief.speaking.T
        if not np.any(speaks(speaking)):
            raise NoEvidence("nobody speaks")
        evidence = log_evidence(scene.observations.samples, speaking, states.members > 0)
        evidence -= TUNING.spectrogram_cost * states.sizes * evidence.any(1, keepdims=True)
        self.joint = TUNING.spectrogram_temper * np.maximum(
            evidence - evidence.max(1, keepdims=True), -TUNING.spectrogram_limit
        )

    def messages(self) -> Messages:
        return Messages(joint=self.joint)


def log_evidence(samples: Array, speaking: Array, members: Array) -> Array:
    """(T, S) e^P of the joint states `members` (S, N), after a fit of `samples` (C, n) to `speaking` (N, T).

    It is relative to everyone speaking, and 0 far from any turn. Someone with no turn nearby has no model, so a state
    gains and loses nothing by them.
    """
    heard = np.flatnonzero(np.any(speaks(speaking), axis=1))
    talkers = [Talker.of(speaking[n]) for n in heard]
    times, evidence = [], []
    for block in blocks([samples], SAMPLE_RATE):
        people, frames, distance, places = who_speaks(block, talkers)
        of_block = np.zeros((len(block.times), len(members)))
        if len(people):
            x = block.x[frames]
            model = search_fit(principal_channels(x).T @ x, np.minimum(distance, SEPARATION.search), places)
            distinct, which = np.unique(members[:, heard[people]], axis=0, return_inverse=True)
            likelihoods = np.stack([model.log_likelihood(state) for state in distinct], 1)
            of_block[frames] = likelihoods[:, which] - model.log_likelihood()[:, None]
        times.append(block.times[: len(block.frames)])
        evidence.append(of_block[: len(block.frames)])
    grid, centres = np.arange(speaking.shape[1]) / FRAME_RATE, np.concatenate(times)
    share = SAMPLES_PER_FRAME / (2 * hop_at(SAMPLE_RATE))  # of a spectrogram frame's samples
    return share * np.stack([np.interp(grid, centres, state) for state in np.concatenate(evidence).T], 1)
