"""Each person's own pattern of delay and level across the channels says who speaks, and hears two at once.

A cell's unit vector z, in band f, follows a complex angular central Gaussian:  p_n(z) ∝ |B_nf|⁻¹ (zᴴ B_nf⁻¹ z)^−C.
z zᴴ is loaded with ε I throughout. Otherwise a silent or repeated channel would favour whoever has spoken most.
"""

import numpy as np

from talkspot.arrays import Array
from talkspot.audio.signature import BANDS, Signatures, summarise
from talkspot.inference.belief import Belief
from talkspot.inference.cues.cue import NoEvidence, Scene, SegmentEvidence
from talkspot.inference.cues.shared import SharedSoundCue
from talkspot.inference.speaker_model import Embedding, SpeakerModel
from talkspot.inference.statistics import Statistics
from talkspot.inference.tuning import TUNING
from talkspot.speaking import speaks
from talkspot.stats.jit import kernel

PLACE = Embedding("place", *TUNING.place_model)


class SignatureCue(SharedSoundCue):
    name, temper, anyone = "signature", TUNING.signature_temper, TUNING.signature_anyone

    def __init__(self, scene: Scene) -> None:
        signatures, segments = _fixed_signatures(scene), scene.observations.segments
        super().__init__(scene, np.flatnonzero(signatures.vector.any((1, 2))))
        self.places = SpeakerModel(PLACE, summarise(signatures, segments.spans), segments, scene.memory)
        if (
            self.places.contrast(scene.belief.speaking) < TUNING.min_contrast
        ):  # the cue would only confirm its own start
            raise NoEvidence("everyone who speaks reaches the microphones alike")
        self.band, self.z = signatures.band[self.frames], signatures.vector[self.frames]
        channels = self.z.shape[2]
        self.heard = np.abs(self.z).sum(2, keepdims=True) > 0  # (U, J, 1)
        self.quadratic = np.ones((*self.band.shape, scene.belief.states.chains))  # (U, J, N) zᴴ B⁻¹ z
        pooled = self._sums(self.heard * 1.0, self.quadratic[..., :1].copy())
        pooled[..., :-1] += 0.1 * np.eye(channels).ravel() * (1 + 0.1 * pooled[..., -1:])
        pooled *= TUNING.signature_prior / (pooled[..., -1:] + 0.1)
        prior = pooled + scene.memory.recall(self.name, pooled.shape[1:])
        self.prior_scatter, self.prior_count = self._unpack(prior)

    @classmethod
    def segment_evidence(cls, scene: Scene) -> SegmentEvidence:
        return SegmentEvidence(
            embeddings=(PLACE, summarise(_fixed_signatures(scene), scene.observations.segments.spans))
        )

    def maximise(self, belief: Belief) -> None:
        scatter, count = self._unpack(self._sums(self.owners(belief) * self.heard, self.quadratic))
        inverse = np.linalg.inv((scatter + self.prior_scatter) / (count + self.prior_count).clip(1e-6)[..., None, None])
        log_determinant = np.linalg.slogdet(inverse)[1]  # (N, F) −ln |B|
        self.quadratic = _quadratics(self.z, self.band, inverse)
        self.quadratic += TUNING.signature_loading * np.trace(inverse, axis1=2, axis2=3).real.T[self.band]
        log_density = log_determinant.T[self.band] - self.z.shape[2] * np.log(self.quadratic)
        log_prior = np.vdot(self.prior_count, log_determinant) - np.vdot(self.prior_scatter, inverse).real
        self.score_logs(log_density * self.heard, self.temper * float(log_prior))

    def statistics(self, belief: Belief, frames: Array) -> Statistics:
        sums = self._sums(self.owners(belief) * self.heard * frames[self.frames, None, None], self.quadratic)
        return {self.name: sums} | self.places.statistics(belief.speaking * frames[:, None])

    def _sums(self, owners: Array, quadratic: Array) -> Array:
        """(N, F, C² + 1) the scatter C Σ r z zᴴ / (zᴴ B⁻¹ z), and then the count Σ r."""
        sums = np.zeros((owners.shape[2], BANDS, self.z.shape[2] ** 2 + 1), np.complex128)
        _accumulate(self.z, self.band, owners, quadratic, sums, TUNING.signature_loading)
        return sums

    def _unpack(self, sums: Array) -> tuple[Array, Array]:
        channels = self.z.shape[2]
        return sums[..., :-1].reshape(-1, BANDS, channels, channels), sums[..., -1].real


def _fixed_signatures(scene: Scene) -> Signatures:
    """The signatures, if there are any and every speaker stays in one place."""
    observations, screen = scene.observations, scene.screen
    if observations.signatures is None:
        raise NoEvidence("the channels carry the same sound" if observations.binaural else "the sound has one channel")
    x = screen.by_person(screen.faces.mouth[:, 0])
    heights = screen.by_person(screen.faces.box[:, 3] - screen.faces.box[:, 1], unseen=0)
    talks = screen.by_person(screen.faces.lip_motion * screen.faces.lip_quality, unseen=0) > TUNING.busy_lips
    talks &= speaks(observations.speech)[:, None]
    for shot in screen.shots:
        for n in np.flatnonzero(talks[shot].any(0)):
            if np.ptp(x[shot, n][talks[shot, n]]) > TUNING.max_stroll * heights[shot, n].max():
                raise NoEvidence("a speaker moves about, and has no one signature")
    return observations.signatures


@kernel
def _accumulate(z: Array, band: Array, owners: Array, quadratic: Array, sums: Array, loading: float) -> None:
    frames, items, channels = z.shape
    outer = np.empty(channels**2, np.complex128)
    for t in range(frames):
        for j in range(items):
            for a in range(channels):
                for b in range(channels):
                    outer[a * channels + b] = z[t, j, a] * z[t, j, b].conjugate() + loading * (a == b)
            for n in range(len(sums)):
                if owners[t, j, n]:
                    weight, cell = channels * owners[t, j, n] / quadratic[t, j, n], sums[n, band[t, j]]
                    cell[-1] += owners[t, j, n]
                    for k in range(channels**2):
                        cell[k] += weight * outer[k]


@kernel
def _quadratics(z: Array, band: Array, inverse: Array) -> Array:
    """(U, J, N) zᴴ B⁻¹ z"""
    frames, items, channels = z.shape
    quadratic = np.empty((frames, items, len(inverse)))
    for t in range(frames):
        for j in range(items):
            for n in range(len(inverse)):
                total = 0.0
                for a in range(channels):
                    for b in range(channels):
                        total += (z[t, j, a].conjugate() * z[t, j, b] * inverse[n, band[t, j], a, b]).real
                quadratic[t, j, n] = total
    return quadratic
