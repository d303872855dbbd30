"""The weighted mixture against scikit-learn's GaussianMixture: same data, start and iterations, one thread."""

import warnings

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.mixture import GaussianMixture
from threadpoolctl import threadpool_limits

from support.processes import cpu_seconds
from talkspot.stats import mixture
from talkspot.stats.estimator import WeightedGaussianMixture

ITERATIONS = 20


def seconds(job, repeats):
    """The least CPU time of several runs, after one that warms up."""
    job()
    return min(cpu_seconds(job) for _ in range(repeats))


def blobs(n, d, k):
    random = np.random.default_rng(0)
    centres = 3 * random.standard_normal((k, d))
    return centres[random.integers(k, size=n)] + random.standard_normal((n, d)), random.gamma(4, 1 / 4, n)


def arguments(start):
    return {
        "n_components": len(start.means),
        "weights_init": start.proportions,
        "means_init": start.means,
        "precisions_init": np.linalg.inv(start.covariances),
        "max_iter": ITERATIONS,
        "tol": 0,
    }


def reference(start):
    return GaussianMixture(init_params="random_from_data", **arguments(start))  # its cheapest start, then overridden


def through_the_class(n, d, k):
    x, weight = blobs(n, d, k)
    start = mixture.Mixture(np.full(k, 1 / k), x[:k], np.tile(np.eye(d), (k, 1, 1)))
    theirs = reference(start)
    fixed, gamma = (WeightedGaussianMixture(weight_model=model, **arguments(start)) for model in ("fixed", "gamma"))
    times = [
        seconds(lambda: theirs.fit(x), 2),
        seconds(lambda: fixed.fit(x), 3),
        seconds(lambda: gamma.fit(x, precision_weight=weight), 3),
    ]
    np.testing.assert_allclose(fixed.means_, theirs.means_, atol=1e-6)
    return times


def window_sweep(n=100, d=2, most=6):
    """The call that the window method makes: K = 1 to 6 from two starts, seeding included."""
    x, weight = blobs(n, d, 3)
    draws, ones = np.random.default_rng(0).random((2, most)), np.ones(n)
    settings = mixture.EmSettings(ITERATIONS, tolerance=0.0, ridge=1e-6)
    models = [reference(start) for start in mixture.starts(mixture.WeightedPoints(x, ones, None), ones, 1.0, draws)]

    def ours(weight, shape):
        return mixture.sweep(mixture.WeightedPoints(x, weight, shape), ones, 1.0, draws, settings).bic

    def theirs():
        return min(model.fit(x).bic(x) for model in models)

    np.testing.assert_allclose(ours(ones, None), theirs())
    return [seconds(theirs, 10), seconds(lambda: ours(ones, None), 100), seconds(lambda: ours(weight, 2.0), 100)]


def main():
    warnings.simplefilter("ignore", ConvergenceWarning)
    print(f"| {ITERATIONS} iterations | scikit-learn | fixed weights | gamma weights | target |\n|---|---|---|---|---|")
    with threadpool_limits(1):
        for name, (theirs, *ours), target in [
            ("n = 100,000, d = 2, K = 8", through_the_class(100_000, 2, 8), 10),
            ("n = 100,000, d = 16, K = 16", through_the_class(100_000, 16, 16), 4),
            ("BIC sweep, n = 100, d = 2, K = 1 to 6", window_sweep(), 100),
        ]:
            cells = " | ".join(f"{1000 * own:.3g} ms, {theirs / own:.1f}x" for own in ours)
            print(f"| {name} | {1000 * theirs:.0f} ms | {cells} | {target}x |")


if __name__ == "__main__":
    main()
