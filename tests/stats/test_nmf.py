import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from talkspot.stats import nmf_kernels
from talkspot.stats.nmf import MultichannelNMF


def draw(seed, channels, sources=2, frames=40, bins=9, **options):
    """A model of sound drawn from the model; source 0 moves half way."""
    rng = np.random.default_rng(seed)

    def normal(*shape):
        return rng.normal(size=shape) + 1j * rng.normal(size=shape)

    on = rng.random((sources, frames)) < 0.6
    on[:, 0] = True
    places = np.zeros(on.shape, int)
    places[0, frames // 2 :] = 1
    level = on[..., None] * rng.gamma(1, size=(sources, frames, 1)) * rng.gamma(1, size=(sources, 1, bins))
    mixing = normal(sources, 2, channels, bins)[np.arange(sources)[:, None], places]
    images = mixing * (level * normal(sources, frames, bins))[:, :, None]
    x = images.sum(0) + 0.03 * normal(frames, channels, bins)
    return MultichannelNMF(x, on * 1.0, places, components=3, **options), images


@settings(derandomize=True, deadline=None, max_examples=15)
@given(st.integers(0, 1000), st.integers(1, 6), st.integers(1, 4))
def test_kernels_match_the_equations(seed, channels, sources):
    model, _ = draw(seed, channels, sources)
    x, rows, power, place, spatial, noise = state = model.kernel_arguments()
    phi = spatial[place].transpose(0, 3, 1, 2)  # (R, F, C, C)
    r = np.tile(noise.transpose(2, 0, 1), (len(x), 1, 1, 1))
    np.add.at(r, model.frame, power[..., None, None] * phi)
    inverse = np.linalg.inv(r)
    y = np.einsum("ifcd,idf->ifc", inverse, x)
    error = y[..., :, None] * y[..., None, :].conj() - inverse

    observed, expected = nmf_kernels.power_gradients(*state)
    at = model.frame
    np.testing.assert_allclose(observed, np.einsum("rfc,rfcd,rfd->rf", y[at].conj(), phi, y[at]).real, rtol=1e-5)
    np.testing.assert_allclose(expected, np.einsum("rfcd,rfdc->rf", inverse[at], phi).real, rtol=1e-5)
    of_places, of_noise = nmf_kernels.spatial_gradients(*state)
    in_place = np.eye(len(spatial))[place]
    np.testing.assert_allclose(of_places, np.einsum("rp,rf,rfcd->pcdf", in_place, power, error[at]), atol=1e-6)
    np.testing.assert_allclose(of_noise, error.sum(0).transpose(1, 2, 0), rtol=1e-6)
    likelihood = -np.einsum("icf,ifc->i", x.conj(), y).real - np.linalg.slogdet(np.pi * r)[1].sum(1)
    np.testing.assert_allclose(model.log_likelihood(), likelihood)
    assert (rows >= 0).sum() == len(power)


@pytest.mark.parametrize("rank_one", [False, True])
@pytest.mark.parametrize("channels", [1, 2, 5])
def test_no_step_lowers_the_likelihood(channels, rank_one):
    for seed in range(4):
        model, _ = draw(seed, channels, sources=3, rank_one=rank_one)
        steps = (
            model.update_activations,
            model.update_spectra,
            model.update_mixing if rank_one else model.update_spatial,
        )
        history = [model.log_likelihood().sum()]
        for step in steps * 30:
            step()
            history.append(model.log_likelihood().sum())
        gains = np.diff(history).reshape(-1, 3)
        assert gains.min() > -1e-4  # ω and ξ are single precision
        assert gains[0].min() > 0


@pytest.mark.parametrize("rank_one", [False, True])
def test_the_wiener_filter_recovers_the_sources(rank_one):
    model, true = draw(0, channels=3, frames=120, rank_one=rank_one)
    model.fit(10)
    model.refine_powers(5)
    for image, (frames, estimate) in zip(true, model.images(), strict=True):
        assert np.sum(np.abs(estimate - image[frames]) ** 2) < 0.01 * np.sum(np.abs(image) ** 2)
    ranks = np.linalg.matrix_rank(model.spatial.transpose(0, 3, 1, 2), hermitian=True)
    assert np.all(ranks == (1 if rank_one else 3))
