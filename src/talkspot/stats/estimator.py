"""The weighted-data mixture as a scikit-learn estimator."""

import warnings
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, DensityMixin
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from talkspot.arrays import Array
from talkspot.stats import mixture
from talkspot.stats.mixture import EmSettings, Mixture, Posterior, WeightedPoints

_WEIGHT_LIMIT = 1e100


class WeightedGaussianMixture(DensityMixin, BaseEstimator):  # type: ignore[misc]
    """A Gaussian mixture in which each point has its own precision (Gebru et al., 2014).

    Point i of component k follows N(μ_k, Σ_k / w_i). Give w to any method as `precision_weight`, of shape
    (n_samples,); it is 1 by default. Unlike a `sample_weight` it says how exact a point is, not how often it occurs.

    Parameters
    ----------
    n_components : int or "bic", default=1
        "bic" fits 1 to `max_components` components and keeps the fit with the lowest BIC.
    weight_model : {"gamma", "fixed"}, default="gamma"
        "gamma" takes the given weight as the mean of a gamma prior, so that outliers lose their weight. "fixed"
        takes it as exact; with unit weights that is `sklearn.mixture.GaussianMixture`.
    weight_shape : float or "paper", default=2.0
        The shape α of that prior: a point follows Student's t with 2α degrees of freedom. "paper" sets α = w².
    max_components : int, default=8
    tol, max_iter, n_init, random_state
        As in `GaussianMixture`. Starts come from k-means.
    reg_covar : float, default=1e-6
        Added to the diagonal of the covariance of a point of median weight.
    weights_init, means_init, precisions_init : array-like, default=None
        Starting values of `weights_`, `means_` and the inverses of `covariances_`.

    Attributes
    ----------
    n_components_ : int
    weights_ : ndarray of shape (n_components_,)
        The mixing proportions.
    means_ : ndarray of shape (n_components_, n_features)
    covariances_ : ndarray of shape (n_components_, n_features, n_features)
        Σ_k, which belongs to a point of weight 1.
    posterior_weights_ : ndarray of shape (n_samples,)
        The expected weight of each training point, given the fit. Outliers have the lowest.
    lower_bounds_ : ndarray of shape (n_iter_ + 1,)
        The mean log likelihood at the start and after each iteration; `lower_bound_` is the last.
    n_iter_ : int
    converged_ : bool
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "n_components": [Interval(Integral, 1, None, closed="left"), StrOptions({"bic"})],
        "weight_model": [StrOptions({"gamma", "fixed"})],
        "weight_shape": [Interval(Real, 0, None, closed="neither"), StrOptions({"paper"})],
        **{name: [Interval(Integral, 1, None, closed="left")] for name in ("max_components", "max_iter", "n_init")},
        **{name: [Interval(Real, 0, None, closed="left")] for name in ("tol", "reg_covar")},
        **{name: ["array-like", None] for name in ("weights_init", "means_init", "precisions_init")},
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        n_components: int | str = 1,
        *,
        weight_model: str = "gamma",
        weight_shape: float | str = 2.0,
        max_components: int = 8,
        tol: float = 1e-3,
        reg_covar: float = 1e-6,
        max_iter: int = 100,
        n_init: int = 1,
        weights_init: ArrayLike | None = None,
        means_init: ArrayLike | None = None,
        precisions_init: ArrayLike | None = None,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.n_components = n_components
        self.weight_model = weight_model
        self.weight_shape = weight_shape
        self.max_components = max_components
        self.tol = tol
        self.reg_covar = reg_covar
        self.max_iter = max_iter
        self.n_init = n_init
        self.weights_init = weights_init
        self.means_init = means_init
        self.precisions_init = precisions_init
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: None = None, *, precision_weight: ArrayLike | None = None) -> Self:
        """Estimate the mixture by EM. Raises ValueError if every start ends in a singular covariance."""
        self._validate_params()
        points = self._points(validate_data(self, X, dtype=np.float64, ensure_min_samples=2), precision_weight)
        if isinstance(self.n_components, str):
            if any(given is not None for given in (self.weights_init, self.means_init, self.precisions_init)):
                raise ValueError('Starting values need a fixed number of components, not n_components="bic".')
            sizes = list(range(1, min(self.max_components, max(1, points.n // (points.d + 1))) + 1))
        elif points.n < self.n_components:
            raise ValueError(f"Expected n_samples >= n_components, got {points.n} and {self.n_components}.")
        else:
            sizes = [self.n_components]

        ridge = self.reg_covar * float(np.median(points.weight))
        settings = EmSettings(self.max_iter, float(self.tol), ridge=ridge)
        random = check_random_state(self.random_state)
        starts = (self._start(points, size, ridge, random) for size in sizes for _ in range(self.n_init))
        best = min((mixture.fit(points, start, settings) for start in starts), key=lambda fit: fit.bic)
        if best.bic == np.inf:
            raise ValueError(
                "A component's covariance became singular or overflowed. Use fewer components, raise reg_covar, "
                "drop columns that repeat others, or scale the data and the weights."
            )

        self.weights_, self.means_, self.covariances_ = best.mixture
        self.n_components_ = len(self.means_)
        self.posterior_weights_ = mixture.posterior(points, best.mixture).weight
        self.lower_bounds_ = best.objective / points.n
        self.lower_bound_ = float(self.lower_bounds_[-1])
        self.n_iter_ = len(best.objective) - 1
        self.converged_ = bool((np.abs(np.diff(self.lower_bounds_)) < self.tol).any())
        if not self.converged_:
            warnings.warn("EM did not converge. Raise max_iter or tol.", ConvergenceWarning, stacklevel=2)
        return self

    def fit_predict(self, X: ArrayLike, y: None = None, *, precision_weight: ArrayLike | None = None) -> Array:
        """Fit, and return each point's likeliest component."""
        return self.fit(X, precision_weight=precision_weight).predict(X, precision_weight=precision_weight)

    def predict(self, X: ArrayLike, *, precision_weight: ArrayLike | None = None) -> Array:
        """(n_samples,) each point's likeliest component."""
        return self.predict_proba(X, precision_weight=precision_weight).argmax(1)

    def predict_proba(self, X: ArrayLike, *, precision_weight: ArrayLike | None = None) -> Array:
        """(n_samples, n_components_) the responsibilities."""
        return self._posterior(X, precision_weight).responsibilities

    def posterior_weights(self, X: ArrayLike, *, precision_weight: ArrayLike | None = None) -> Array:
        """(n_samples,) each point's expected weight, given where it lies."""
        return self._posterior(X, precision_weight).weight

    def score_samples(self, X: ArrayLike, *, precision_weight: ArrayLike | None = None) -> Array:
        """(n_samples,) the log density of each point, with a gamma weight integrated out."""
        return self._posterior(X, precision_weight).log_density

    def score(self, X: ArrayLike, y: None = None, *, precision_weight: ArrayLike | None = None) -> float:
        """The mean log density."""
        return float(self.score_samples(X, precision_weight=precision_weight).mean())

    def bic(self, X: ArrayLike, *, precision_weight: ArrayLike | None = None) -> float:
        """The Bayesian information criterion. Lower is better."""
        densities = self.score_samples(X, precision_weight=precision_weight)
        return mixture.bic(float(densities.sum()), self._mixture(), len(densities))

    def sample(self, n_samples: int = 1) -> tuple[Array, Array]:
        """Random points of weight 1, (n_samples, n_features), and the component of each."""
        proportions, means, covariances = self._mixture()
        random = check_random_state(self.random_state)
        labels = random.choice(len(means), n_samples, p=proportions / proportions.sum())
        offsets = random.standard_normal((n_samples, means.shape[1]))
        for k, factor in enumerate(np.linalg.cholesky(covariances)):
            offsets[labels == k] = offsets[labels == k] @ factor.T
        if (shape := self._shape(np.ones(n_samples))) is not None:
            offsets /= np.sqrt(random.gamma(shape, 1 / shape, n_samples))[:, None]
        return means[labels] + offsets, labels

    def _mixture(self) -> Mixture:
        check_is_fitted(self, "means_")
        return Mixture(*(np.array(part, float, order="C") for part in (self.weights_, self.means_, self.covariances_)))

    def _posterior(self, X: ArrayLike, precision_weight: ArrayLike | None) -> Posterior:
        fitted = self._mixture()
        points = self._points(validate_data(self, X, dtype=np.float64, reset=False), precision_weight)
        return mixture.posterior(points, fitted)

    def _shape(self, weight: Array) -> Array | float | None:
        if self.weight_model == "fixed":
            return None
        return weight**2 if isinstance(self.weight_shape, str) else self.weight_shape

    def _points(self, x: Array, precision_weight: ArrayLike | None) -> WeightedPoints:
        weight = np.ones(len(x)) if precision_weight is None else _checked(precision_weight, "precision_weight", len(x))
        if weight.min() < 1 / _WEIGHT_LIMIT or weight.max() > _WEIGHT_LIMIT:
            raise ValueError(
                f"precision_weight must lie between {1 / _WEIGHT_LIMIT:g} and {_WEIGHT_LIMIT:g}, got {weight.min():g} "
                f"to {weight.max():g}. To ignore a point, leave its row out."
            )
        return WeightedPoints(x, weight, self._shape(weight))

    def _start(self, points: WeightedPoints, size: int, ridge: float, random: np.random.RandomState) -> Mixture:
        """The starting values given, and for the rest an M step on the clusters of k-means or of the given means."""
        x, d = points.columns.T, points.d
        start = Mixture(np.empty(size), np.empty((size, d)), np.empty((size, d, d)))
        means = None if self.means_init is None else _checked(self.means_init, "means_init", size, d)
        if means is None or self.weights_init is None or self.precisions_init is None:
            if means is None:
                labels = KMeans(size, n_init=1, random_state=random).fit(x, sample_weight=points.weight).labels_
            else:
                labels = np.argmin([((x - mean) ** 2).sum(1) for mean in means], axis=0)
            for k in range(size):
                members = labels == k
                start.proportions[k] = max(1, members.sum())
                members |= not members.any()
                start.means[k] = np.average(x[members], axis=0, weights=points.weight[members])
                offsets = x[members] - start.means[k]
                start.covariances[k] = points.weight[members] * offsets.T @ offsets / len(offsets) + ridge * np.eye(d)
        if means is not None:
            start.means[:] = means
        if self.weights_init is not None:
            start.proportions[:] = _checked(self.weights_init, "weights_init", size)
            if start.proportions.min() <= 0 or not np.isclose(start.proportions.sum(), 1):
                raise ValueError("weights_init must be positive and sum to 1.")
        if self.precisions_init is not None:
            precisions = _checked(self.precisions_init, "precisions_init", size, d, d)
            if not np.allclose(precisions, precisions.mT) or np.linalg.eigvalsh(precisions).min() <= 0:
                raise ValueError("precisions_init must be symmetric and positive definite.")
            start.covariances[:] = np.linalg.inv(precisions)
        return start._replace(proportions=start.proportions / start.proportions.sum())


def _checked(values: ArrayLike, name: str, *shape: int) -> Array:
    if np.shape(values) != shape:
        raise ValueError(f"{name} must have shape {shape}, got {np.shape(values)}.")
    return check_array(values, dtype=np.float64, ensure_2d=False, allow_nd=True, input_name=name)
