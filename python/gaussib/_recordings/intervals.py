"""Confidence intervals, from how an estimate varies between the parts of a recording."""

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

    It is the corrected estimate, give or take Student's t times its standard error. The upper ends
    of the information and the curve also allow for the modes that could not be told from noise.
    """

    def __init__(
        self,
        fit: Fit,
        eigenvalues: Array,
        blocks: int,
        level: float,
        information: Array | None = None,
    ) -> None:
        self.fit = fit
        """The estimate."""
        self.blocks = blocks
        """The number of independent parts that the recording is worth."""
        self.level = level
        self._eigenvalues = eigenvalues  # (resamples, modes)
        self.information = self._of_kept_modes if information is None else information
        """(2,), in bits."""

    @cached_property
    def correlations(self) -> Array:
        """(2, modes). Modes too close to tell apart may all have their common strength."""
        z = _fisher(self.fit.eigenvalues)
        reach = np.maximum(self._reach(self._resampled), self._factor / np.sqrt(self.fit.windows))
        cluster = np.cumsum(np.r_[0, z[:-1] - z[1:] > reach[1:]])[: len(z)]
        common = np.sqrt(np.bincount(cluster, z * z) / np.bincount(cluster))[cluster]
        return np.tanh(
            [np.maximum(np.minimum(z, common) - reach, 0), np.maximum(z, common) + reach]
        )

    def curve(self, *, beta: ArrayLike | None = None, rate: ArrayLike | None = None) -> Curve:
        """The bounds on each of the curve's arrays, at the given β or rates."""
        if beta is None and rate is None:
            rate = self.fit.curve().rate
        centre, others = (each.curve(beta=beta, rate=rate) for each in (self.fit, self._problems))
        most = self._with_left_out_modes.curve(beta=beta, rate=rate)
        outside = 50 * (1 - self.level)
        # β and the dimension leap where a mode sets in, so they get plain percentiles.
        betas, dimensions = (
            np.percentile(values, [outside, 100 - outside], axis=0, method="nearest")
            for values in (others.beta, others.dimension)
        )
        rates = self._around(centre.rate, most.rate, others.rate)
        relevances = self._around(centre.relevance, most.relevance, others.relevance)
        return Curve(betas, rates, relevances, dimensions)

    @cached_property
    def _resampled(self) -> Array:
        """Fisher's z of each resample, centred on the fit."""
        z = _fisher(self._eigenvalues)
        centred: Array = np.maximum(z - z.mean(axis=0) + _fisher(self.fit.eigenvalues), 0)
        return centred

    @cached_property
    def _problems(self) -> Bottleneck:
        return _with_correlations(np.tanh(self._resampled))

    @cached_property
    def _of_kept_modes(self) -> Array:
        bits = np.log2(np.cosh(self._resampled)).sum(axis=1)
        return self._around(self.fit.information, self.fit.information, bits)

    @cached_property
    def _with_left_out_modes(self) -> Bottleneck:
        """The bits that the upper end allows them go to as few modes as the sample permits."""
        if np.isinf(self.information[1]):
            return self.fit
        allowed = max(self.information[1] - self._of_kept_modes[1], 0)
        eigenvalues = 1 - np.delete(self.fit.sample_correlations, self.fit.kept) ** 2
        shown = np.cumsum(np.r_[0, -np.log2(np.maximum(eigenvalues, 1e-100)) / 2])
        bits = np.diff(np.minimum(shown, allowed))
        left_out = np.sqrt(-np.expm1(-2 * np.log(2) * bits[bits > 0]))
        return _with_correlations(np.r_[self.fit.correlations, left_out])

    @cached_property
    def _factor(self) -> float:
        from scipy.special import stdtrit

        return float(stdtrit(self.blocks - 1, (1 + self.level) / 2))

    def _reach(self, resampled: Array) -> Array:
        """A bootstrap of so many blocks is too narrow by √(1 - 1/blocks)."""
        finite = np.where(np.isfinite(resampled).all(axis=0), resampled, 0)
        reach: Array = self._factor / np.sqrt(1 - 1 / self.blocks) * finite.std(axis=0, ddof=1)
        return reach

    def _around(self, low: ArrayLike, high: ArrayLike, resampled: Array) -> Array:
        reach = self._reach(resampled)
        bounds: Array = np.maximum([np.subtract(low, reach), np.add(high, reach)], 0)
        return bounds

    def __repr__(self) -> str:
        low, high = self.information
        return f"<Intervals at {100 * self.level:g}%: {low:.4g} to {high:.4g} bits>"

    def _state(self) -> State:
        names = ("fit", "blocks", "level", "information")
        return {**{name: getattr(self, name) for name in names}, "eigenvalues": self._eigenvalues}

    @classmethod
    def _from_state(cls, state: State) -> "Intervals":
        require_finite(state, "eigenvalues", "level")
        settings = int(state["blocks"]), float(state["level"])
        return cls(state["fit"], state["eigenvalues"], *settings, state.get("information"))


def drawn_eigenvalues(fit: Fit, deviations: Array, normals: Array) -> Array:
    """(resamples, modes), from the parts' deviations of z² and (resamples, parts) normal draws."""
    squares = _fisher(fit.eigenvalues) ** 2 + normals @ deviations[:, fit.kept]
    eigenvalues: Array = np.cosh(np.sqrt(np.clip(squares, 0, _fisher(np.zeros(1)) ** 2))) ** -2.0
    return eigenvalues


def _with_correlations(correlations: Array) -> Bottleneck:
    """The problems that have these modes, along the last axis."""
    padded = np.pad(correlations, [(0, 0)] * (correlations.ndim - 1) + [(0, 1)])  # never empty
    identity = np.eye(padded.shape[-1])
    return solve(identity, identity, padded[..., None] * identity)


def _fisher(eigenvalues: Array) -> Array:
    """atanh ρ, from λ = 1 - ρ²; large but finite at λ = 0."""
    z: Array = np.arccosh(np.maximum(eigenvalues, 1e-100) ** -0.5)
    return z
