"""What the covariances tell the search: its starts, its coordinates and the roughness penalty."""

import math
from typing import NamedTuple

import numpy as np

from gaussib._arguments import Array
from gaussib._bottleneck import Bottleneck
from gaussib._core import learning
from gaussib._solve import solve

_PROBE = 0.5  # the gain at which a mode starts that the Gaussian solution leaves out


class Chart(NamedTuple):
    """Coordinates around a point. A step in W carries B along by the regression of X on Y."""

    filters: Array  # (k, n)
    predictor: Array  # (k, m)
    filter_axes: Array  # (k, steps, n)
    predictor_axes: Array  # (k, steps, m)
    regression: Array  # (n, m)

    @property
    def size(self) -> int:
        return len(self.filters) * (len(self.filter_axes[0]) + len(self.predictor_axes[0]))

    def point(self, step: Array) -> tuple[Array, Array]:
        rows, split = step.reshape(len(self.filters), -1), self.filter_axes.shape[1]
        # einsum, since threads that BLAS leaves spinning would slow the objective's own.
        change = np.einsum("ks,ksn->kn", rows[:, :split], self.filter_axes)
        own = np.einsum("ks,ksm->km", rows[:, split:], self.predictor_axes)
        carried = np.einsum("kn,nm->km", change, self.regression)
        return self.filters + change, self.predictor + own + carried

    def gradient(self, by_filters: Array, by_predictor: Array) -> Array:
        by_change = by_filters + np.einsum("km,nm->kn", by_predictor, self.regression)
        parts = (
            np.einsum("ksn,kn->ks", self.filter_axes, by_change),
            np.einsum("ksm,km->ks", self.predictor_axes, by_predictor),
        )
        return np.hstack(parts).ravel()


class Geometry:
    """`shape` is that of one filter. The predictor's columns hold the future newest first."""

    def __init__(
        self, gaussian: Bottleneck, shape: tuple[int, ...], future: int, smoothness: float = 0
    ) -> None:
        self._gaussian = gaussian
        self._cov_x = gaussian.cov_x
        self._white_x = learning.whitener(gaussian.cov_x)
        order = np.arange(len(gaussian.cov_y)).reshape(future, -1)[::-1].ravel()
        self._white_y = learning.whitener(gaussian.cov_y[np.ix_(order, order)])
        explained = gaussian.cov_xy[:, order] @ self._white_y.T
        self.regression = explained @ self._white_y
        self._conditional = gaussian.cov_x - explained @ explained.T
        self._penalty = smoothness * _differences(shape, self._cov_x) if smoothness else None

    def starts(self, count: int, tries: int, **target: float) -> list[tuple[Array, float]]:
        """Filters and β of the Gaussian solution on the `count` leading modes, and then of those
        with each further mode in place of the last."""
        correlations = self._gaussian.correlations[: count + tries - 1]
        vectors = self._gaussian.leading_vectors(len(correlations))
        starts = []
        for last in range(count - 1, len(correlations)):
            chosen = [*range(count - 1), last]
            unit = np.eye(count)
            encoder = solve(unit, unit, np.diag(correlations[chosen])).encoder(**target)
            gains = np.full(count, _PROBE)
            gains[: encoder.dimension] = encoder.alphas
            starts.append((gains[:, None] * vectors[chosen], encoder.beta))
        return starts

    def chart(self, filters: Array, predictor: Array, rate_weight: float, frozen: bool) -> Chart:
        """Whitens each row by the Gaussian loss's curvature, Σx|y / Var(T|Y) + Σx / (β Var T)."""
        from scipy.linalg import solve_triangular

        code = 1 + _variances(filters, self._cov_x)
        residual = 1 + np.maximum(_variances(filters, self._conditional), 0)
        white = self._white_x[:0] if frozen else self._white_x
        conditional = white @ self._conditional @ white.T
        stiffness = max(rate_weight, 1e-4) * np.eye(len(white))
        if self._penalty is not None:
            stiffness += 2 * math.log(2) * white @ self._penalty @ white.T
        axes = np.empty((len(filters), *white.shape))
        for row in range(0 if frozen else len(filters)):
            curvature = conditional / residual[row] + stiffness / code[row]
            axes[row] = solve_triangular(np.linalg.cholesky(curvature), white, lower=True)
        predictor_axes = np.sqrt(residual)[:, None, None] * self._white_y
        return Chart(filters, predictor, axes, predictor_axes, self.regression)

    def roughness(self, filters: Array) -> tuple[float, Array | float]:
        """tr(ΣT⁻¹ W Ω Wᵀ) and its gradient. It depends on the filters' shape, not their gain."""
        if self._penalty is None:
            return 0.0, 0.0
        bent, spread = (np.einsum("kn,nj->kj", filters, a) for a in (self._penalty, self._cov_x))
        inverse = np.linalg.inv(np.eye(len(filters)) + spread @ filters.T)
        ratio = inverse @ bent @ filters.T
        return float(np.trace(ratio)), 2 * (inverse @ bent - ratio @ inverse @ spread)

    def rotation(self, filters: Array, silent: float = -math.inf) -> Array:
        """Turning the code changes no information. This turn makes its entries uncorrelated, orders
        them by variance and gives them the library's sign. It drops variances below `silent`."""
        variances, axes = np.linalg.eigh(filters @ self._cov_x @ filters.T)
        turn = axes.T[::-1]
        turned = turn @ filters
        is_kept = (learning.oriented(turned, np.diag(self._cov_x)) == turned).all(axis=1)
        signed: Array = turn * (np.where(is_kept, 1, -1) * (variances[::-1] > silent))[:, None]
        return signed


def _variances(filters: Array, cov: Array) -> Array:
    variances: Array = np.sum(filters @ cov * filters, axis=1)
    return variances


def _differences(shape: tuple[int, ...], cov: Array) -> Array:
    """Ω: w Ω wᵀ sums the squared steps between neighbouring weights, in standard deviations, along
    lag and across a patch. Channels without a layout have no neighbours."""
    places = np.arange(len(cov)).reshape(shape)
    penalty = np.zeros_like(cov)
    for axis in range(len(shape) if len(shape) > 2 else 1):
        line = np.moveaxis(places, axis, 0)
        a, b = line[:-1].ravel(), line[1:].ravel()
        variance = (cov[a, a] + cov[b, b]) / 2
        penalty[a, a] += variance
        penalty[b, b] += variance
        penalty[a, b] = penalty[b, a] = -variance
    return penalty
