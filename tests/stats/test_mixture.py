import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import logsumexp
from scipy.stats import multivariate_normal, multivariate_t
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from sklearn.utils.estimator_checks import check_estimator

from talkspot import WeightedGaussianMixture
from talkspot.stats import mixture

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
MODELS = [{"weight_model": "fixed"}, {"weight_model": "gamma"}, {"weight_shape": "paper"}]


def blobs(n=300, d=3, k=3, seed=0, apart=4):
    random = np.random.default_rng(seed)
    x = apart * random.standard_normal((k, d))[np.arange(n) % k] + random.standard_normal((n, d))
    return x @ (np.eye(d) + 0.3 * random.standard_normal((d, d))), random.gamma(3, 0.5, n)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
@pytest.mark.parametrize("arguments", [{}, {"weight_model": "fixed"}, {"n_components": "bic", "max_components": 2}])
def test_it_keeps_the_contract_of_an_estimator(arguments):
    check_estimator(WeightedGaussianMixture(**arguments))


@pytest.mark.parametrize("d", [1, 2, 7])
def test_fixed_unit_weights_are_scikit_learns_mixture(d):
    x, _ = blobs(700, d, apart=2)
    ours = WeightedGaussianMixture(3, weight_model="fixed", random_state=0).fit(x)
    theirs = GaussianMixture(3, random_state=0).fit(x)
    for name in ("weights_", "means_", "covariances_", "n_iter_", "converged_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-9, atol=1e-11)
    for name in ("predict", "predict_proba", "score_samples", "score", "bic"):
        np.testing.assert_allclose(getattr(ours, name)(x), getattr(theirs, name)(x), rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize("model", MODELS)
def test_one_iteration_follows_the_papers_equations_with_scipys_densities(model):
    x, w = blobs(260)
    start = {"weights_init": [0.3, 0.7], "means_init": x[:2], "precisions_init": [np.eye(3) / 4, np.eye(3) / 9]}
    fitted = WeightedGaussianMixture(2, max_iter=1, reg_covar=0, **start, **model).fit(x, precision_weight=w)
    fixed, alpha = model == MODELS[0], w**2 if model == MODELS[2] else np.full(len(x), 2.0)

    def expect(proportions, means, covariances):
        joint, weights = np.empty((2, len(x), 2))
        for (i, k), _ in np.ndenumerate(joint):
            scale = covariances[k] / w[i]
            law = multivariate_normal(means[k], scale) if fixed else multivariate_t(means[k], scale, df=2 * alpha[i])
            joint[i, k] = np.log(proportions[k]) + law.logpdf(x[i])
            distance = (x[i] - means[k]) @ np.linalg.solve(covariances[k], x[i] - means[k])
            weights[i, k] = w[i] if fixed else (alpha[i] + 3 / 2) / (alpha[i] / w[i] + distance / 2)  # (11)
        density = logsumexp(joint, axis=1)
        return np.exp(joint - density[:, None]), weights, density

    eta, weights, _ = expect(start["weights_init"], x[:2], np.linalg.inv(start["precisions_init"]))
    for k, share in enumerate((eta * weights).T):
        mean = share @ x / share.sum()
        assert fitted.weights_[k] == pytest.approx(eta[:, k].mean())  # (12)
        assert fitted.means_[k] == pytest.approx(mean)  # (13)
        assert fitted.covariances_[k] == pytest.approx(share * (x - mean).T @ (x - mean) / eta[:, k].sum())  # (14)
    eta, weights, density = expect(fitted.weights_, fitted.means_, fitted.covariances_)
    assert fitted.score_samples(x, precision_weight=w) == pytest.approx(density, rel=1e-11)
    assert fitted.posterior_weights_ == pytest.approx((eta * weights).sum(1))
    assert fitted.posterior_weights(x, precision_weight=w) == pytest.approx(fitted.posterior_weights_)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(0, 99), st.integers(1, 4), st.integers(1, 5), st.sampled_from([None, 0.5, 2.0]), st.booleans())
def test_the_objective_never_falls(seed, d, k, shape, with_prior):
    x, w = blobs(400, d, seed=seed, apart=2)
    points = mixture.WeightedPoints(x, w, shape)
    *_, start = mixture.starts(points, w, 4.0, np.random.default_rng(seed).random((1, k)))
    objective = mixture.fit(points, start, mixture.EmSettings(15, 0.0, 5.0 * with_prior, 3.0)).objective
    assert np.diff(objective).min() > -1e-8
    assert objective[-1] > objective[0]


def test_bic_finds_the_number_of_clusters():
    x, w = blobs(600, 2, k=4, apart=15)
    fitted = WeightedGaussianMixture("bic", weight_model="fixed", n_init=2, random_state=0).fit(x)
    assert fitted.n_components_ == 4
    points, draws = mixture.WeightedPoints(x, 0 * w + 1, None), np.random.default_rng(0).random((3, 6))
    assert mixture.sweep(points, w, 4.0, draws, mixture.EmSettings()).bic == pytest.approx(fitted.bic(x), abs=1)


def test_outliers_lose_their_weight_and_do_not_move_the_mean():
    x = np.vstack([np.random.default_rng(0).standard_normal((200, 2)), np.full((8, 2), 60.0)])
    robust = WeightedGaussianMixture().fit(x)
    assert np.abs(robust.means_).max() < 0.2 < 2 < WeightedGaussianMixture(weight_model="fixed").fit(x).means_.min()
    assert robust.posterior_weights_[200:].max() < 0.1 * robust.posterior_weights_[:200].min()


def test_samples_follow_the_fit():
    fitted = WeightedGaussianMixture(2, random_state=0).fit(blobs(k=2, apart=10)[0])
    again = WeightedGaussianMixture(2, means_init=fitted.means_, tol=1e-6).fit(fitted.sample(20_000)[0])
    assert again.means_ == pytest.approx(fitted.means_, abs=0.05)
    assert again.covariances_ == pytest.approx(fitted.covariances_, abs=0.08)


@pytest.mark.parametrize("scale", [1e-90, 1e90])
@pytest.mark.parametrize("model", MODELS[:2])
def test_a_common_factor_in_the_weights_changes_only_the_covariances(model, scale):
    x, w = blobs()
    plain, scaled = (
        WeightedGaussianMixture(3, random_state=0, **model).fit(x, precision_weight=factor * w) for factor in (1, scale)
    )
    assert scaled.means_ == pytest.approx(plain.means_)
    assert scaled.covariances_ / scale == pytest.approx(plain.covariances_)


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("case", ["duplicates", "one point", "constant", "tiny", "huge", "both", "far mean"])
def test_awkward_data_gives_a_sound_fit(model, case):
    x, w = blobs(90)
    x = {"duplicates": x[:2].repeat(45, 0), "one point": 0 * x + 7, "constant": x * [1, 0, 1] + 5}.get(case, x)
    w = w * {"tiny": 1e-12, "huge": 1e12, "both": np.resize([1e-12, 1, 1e12, 1], 90)}.get(case, 1)
    means = [x[0], x[1], x[2] + 1e6] if case == "far mean" else None
    fitted = WeightedGaussianMixture(3, means_init=means, random_state=0, **model).fit(x, precision_weight=w)
    outputs = fitted.means_, fitted.posterior_weights_, fitted.score_samples(x, precision_weight=w)
    assert all(np.isfinite(output).all() for output in outputs)
    assert fitted.weights_.sum() == pytest.approx(1)
    assert np.linalg.eigvalsh(fitted.covariances_).min() > 0


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("arguments", "scale", "weight", "message"),
    [
        ({"reg_covar": 0}, [1, 0, 1], 1, "singular"),
        ({}, 1e200, 1, "overflowed"),
        ({}, 1, 0, "leave its row out"),
        ({}, 1, -1, "must lie between"),
        ({}, 1, 1e300, "must lie between"),
        ({}, 1, np.nan, "precision_weight contains NaN"),
        ({"n_components": 31}, 1, 1, "n_samples >= n_components"),
        ({"means_init": [[0, 0]]}, 1, 1, r"shape \(1, 3\)"),
        ({"weights_init": [0.5]}, 1, 1, "sum to 1"),
        ({"precisions_init": [-np.eye(3)]}, 1, 1, "positive definite"),
        ({"n_components": "bic", "means_init": [[0, 0, 0]]}, 1, 1, "fixed number"),
        ({"weight_model": "student"}, 1, 1, "weight_model"),
    ],
)
def test_what_cannot_be_fitted_gives_a_clear_error(arguments, scale, weight, message):
    x, w = blobs(30)
    with pytest.raises(ValueError, match=message):
        WeightedGaussianMixture(**arguments).fit(x * scale, precision_weight=w * weight)


def test_it_warns_when_it_stops_early():
    with pytest.warns(ConvergenceWarning):
        assert not WeightedGaussianMixture(3, max_iter=1, tol=0).fit(blobs()[0]).converged_
