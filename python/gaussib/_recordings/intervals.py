"""Confidence intervals from a block bootstrap."""

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import Array
from gaussib._bottleneck import Bottleneck
from gaussib._cached import cached_property
from gaussib._points import Curve
from gaussib._recordings.result import Fit
from gaussib._solve import solve
from gaussib._state import State, Stateful, require_finite


class Intervals(Stateful, kind="intervals"):
    """Each interval has (lower, upper) on its first axis, and holds at one point at a time.

    It is the corrected estimate, give or take Student's t times the bootstrap's standard error.
    Modes that could not be told from noise have no part in it.
    """

    def __init__(self, fit: Fit, eigenvalues: Array, blocks: int, level: float) -> None:
        self.fit = fit
        """The corrected estimate."""
        self.blocks = blocks
        """The number of stretches of the recording that were resampled."""
        self.level = level
        self._eigenvalues = eigenvalues  # (resamples, modes), not corrected

    @cached_property
    def correlations(self) -> Array:
        """(2, modes)"""
        return np.tanh(self._around(_fisher(self.fit.eigenvalues), self._resampled))

    @cached_property
    def information(self) -> Array:
        """(2,), in bits."""
        bits = np.log2(np.cosh(self._resampled)).sum(axis=1)
        return self._around(self.fit.information, bits)

    def curve(self, *, beta: ArrayLike | None = None, rate: ArrayLike | None = None) -> Curve:
        """The bounds on each of the curve's arrays, at the given β or rates."""
        if beta is None and rate is None:
            rate = self.fit.curve().rate
        centre, others = (each.curve(beta=beta, rate=rate) for each in (self.fit, self._problems))
        outside = 50 * (1 - self.level)
        # β and the dimension leap where a mode sets in, so they get plain percentiles.
        betas, dimensions = (
            np.percentile(values, [outside, 100 - outside], axis=0, method="nearest")
            for values in (others.beta, others.dimension)
        )
        rates = self._around(centre.rate, others.rate)
        return Curve(betas, rates, self._around(centre.relevance, others.relevance), dimensions)

    @cached_property
    def _resampled(self) -> Array:
        """Fisher's z of each resample. Resampling inflates them, so they are centred on the fit."""
        z = _fisher(self._eigenvalues)
        centred: Array = np.maximum(z - z.mean(axis=0) + _fisher(self.fit.eigenvalues), 0)
        return centred

    @cached_property
    def _problems(self) -> Bottleneck:
        correlations = np.pad(np.tanh(self._resampled), [(0, 0), (0, 1)])  # at least one variable
        identity = np.eye(correlations.shape[1])
        return solve(identity, identity, correlations[:, None] * identity)

    def _around(self, centre: ArrayLike, resampled: Array) -> Array:
        from scipy.special import stdtrit

        factor = stdtrit(self.blocks - 1, (1 + self.level) / 2) / np.sqrt(1 - 1 / self.blocks)
        finite = np.where(np.isfinite(resampled).all(axis=0), resampled, 0)
        reach = factor * finite.std(axis=0, ddof=1)
        bounds: Array = np.maximum([np.subtract(centre, reach), np.add(centre, reach)], 0)
        return bounds

    def __repr__(self) -> str:
        low, high = self.information
        return f"<Intervals at {100 * self.level:g}%: {low:.4g} to {high:.4g} bits>"

    def _state(self) -> State:
        names = ("fit", "blocks", "level")
        return {**{name: getattr(self, name) for name in names}, "eigenvalues": self._eigenvalues}

    @classmethod
    def _from_state(cls, state: State) -> "Intervals":
        require_finite(state, "eigenvalues", "level")
        return cls(state["fit"], state["eigenvalues"], int(state["blocks"]), float(state["level"]))


def _fisher(eigenvalues: Array) -> Array:
    """atanh ρ, from λ = 1 - ρ²; large but finite at λ = 0."""
    z: Array = np.arccosh(np.maximum(eigenvalues, 1e-100) ** -0.5)
    return z
