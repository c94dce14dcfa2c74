import numpy as np
import pytest
from scipy.stats import norm

from gaussib._core import learning


def mixture_bits(points):
    """h(U + ξ) - h(ξ) for the mixture of unit Gaussians on `points`, by direct quadrature."""
    step = 0.25
    axes = [np.arange(x.min() - 8, x.max() + 8, step) for x in points.T]
    factors = [norm.pdf(axis - x[:, None]) for axis, x in zip(axes, points.T, strict=True)]
    letters = "abc"[: len(axes)]
    density = np.einsum(",".join("n" + c for c in letters) + "->" + letters, *factors) / len(points)
    entropy = -np.sum(density * np.log2(density)) * step ** len(axes)
    return entropy - len(axes) * np.log2(2 * np.pi * np.e) / 2


@pytest.mark.parametrize("k", [1, 2, 3])
def test_entropy_matches_quadrature(instruction_set, k):
    points = np.random.default_rng(k).laplace(size=(37, k))
    assert learning.blurred_entropy(points, 0) == pytest.approx(mixture_bits(points), abs=1e-3)
    assert learning.blurred_entropy(points[:1], 0) == pytest.approx(0, abs=1e-4)


@pytest.mark.parametrize("k", [1, 2, 3])
def test_far_outliers_count_as_separate_codes(k):
    points = np.random.default_rng(0).standard_normal((98, k))
    both = np.vstack([points, np.full(k, 1e7), np.full(k, -1e200)])
    expected = 0.98 * (learning.blurred_entropy(points, 0) - np.log2(0.98)) - 0.02 * np.log2(0.01)
    assert learning.blurred_entropy(both, 0) == pytest.approx(expected, abs=1e-4)


def test_entropy_refusals():
    rng = np.random.default_rng(0)
    with pytest.raises(ValueError, match="NaN"):
        learning.blurred_entropy(np.array([[0.0], [np.nan]] * 20), 0)
    with pytest.raises(ValueError, match="1 to 3"):
        learning.blurred_entropy(np.zeros((5, 4)), 0)
    with pytest.raises(learning.GridTooLarge):
        learning.blurred_entropy(1e3 * rng.standard_normal((1000, 3)), 0)
    with pytest.raises(ValueError, match="leaves the 10 samples"):
        learning.WindowMatrix(np.zeros(10), [0], 4, np.array([0]), np.array([8]))


def problem(k, length, threads):
    rng = np.random.default_rng(k)
    samples, offsets = rng.laplace(size=2 * length), [0, length]
    starts, counts = np.array([0, 90]), np.array([45, length - 110])
    matrices = [
        learning.WindowMatrix(samples, offsets, taps, starts + shift, counts)
        for taps, shift in [(13, 0), (3, 13)]
    ]
    oldest = np.concatenate([s + np.arange(n) for s, n in zip(starts, counts, strict=True)])
    places = [(oldest + shift)[:, None] + np.arange(n)[::-1] for n, shift in [(13, 0), (3, 13)]]
    x, y = (samples[p[..., None] + offsets].reshape(len(oldest), -1) for p in places)
    w, b = 0.3 * rng.standard_normal((k, 26)), 0.3 * rng.standard_normal((k, 6))
    return learning.Objective(*matrices, k, threads), w, b, x, y


@pytest.mark.parametrize("k", [1, 2, 3])
def test_objective_and_gradient(instruction_set, k):
    objective, w, b, x, y = problem(k, 1500, 0)
    loss, rate, relevance, by_w, by_b = objective(w, b, 0.2, 3, 1)
    assert rate == pytest.approx(learning.blurred_entropy(x @ w.T, 0), abs=1e-10)
    residual = learning.blurred_entropy(x @ w.T - y @ b.T, 0)
    assert relevance == pytest.approx(rate - residual, abs=1e-10)
    assert loss == pytest.approx(0.2 * rate - relevance + 1.5 * (rate - 1) ** 2)
    rng = np.random.default_rng(0)
    for dw, db in [(rng.normal(0, 1e-6, w.shape), 0), (0, rng.normal(0, 1e-6, b.shape))]:
        up, down = (objective(w + s * dw, b + s * db, 0.2, 3, 1)[0] for s in (1, -1))
        assert (up - down) / 2 == pytest.approx(np.sum(by_w * dw) + np.sum(by_b * db), rel=1e-5)


def test_the_thread_count_changes_nothing():
    results = []
    for threads in (1, 3):
        objective, w, b, *_ = problem(2, 100_000, threads)
        results.append(np.hstack([np.ravel(part) for part in objective(w, b, 0.1, 0, 0)]))
    np.testing.assert_array_equal(*results)
