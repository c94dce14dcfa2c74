"""Coding hypotheses side by side, at equal rate."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gaussib._arguments import Array, integer
from gaussib._bottleneck import Bottleneck, batch_of, one_problem, unstacked
from gaussib._core import learning
from gaussib._learning.limits import non_negative
from gaussib.retina._plane import checked_rates


class Code(NamedTuple):
    """The filters that a hypothesis prescribes, with unit noise on each, and their score."""

    rate: float
    """I(X;T)"""
    relevance: float
    """I(T;Y)"""
    efficiency: float
    """The relevance over the predictive bottleneck's."""
    filters: Array
    """(count, past, channels), newest sample first."""


def hypotheses(
    stimulus: Bottleneck, *, rate: float, sensor_var: float | None = None, slow: int | None = None
) -> dict[str, Code]:
    """The codes of five hypotheses for a Gaussian stimulus, each with the same rate.

    - "predictive bottleneck" keeps the most information on the future.
    - "efficient coding" keeps the most on the past before its sensor noise, for its output power.
      It whitens where the signal is strong, and drops what the noise drowns.
    - "principal components" reconstructs the past with the least squared error.
    - "slow features" are the outputs of unit variance that change least from step to step.
    - "prediction error" is the newest sample less its best linear prediction from the others.

    Args:
        stimulus: The stimulus' bottleneck, with a past of at least 2.
        rate: In bits.
        sensor_var: The variance of the white noise that the past is taken to hold. By default all
            that it can hold: the least eigenvalue of its covariance.
        slow: How many slow features. By default as many as the bottleneck has filters.
    """
    if one_problem(stimulus, "stimulus").past < 2:
        raise ValueError("stimulus must have a past of at least 2, for slowness and prediction")
    if (rate := non_negative("rate", rate)) == 0:
        raise ValueError("rate must be positive; found 0")
    cov = stimulus.cov_x
    channels = len(cov) // stimulus.past
    powers, axes = np.linalg.eigh(cov)
    rank = min(stimulus.rank_x, np.linalg.matrix_rank(cov, hermitian=True))
    powers, components = powers[::-1][:rank], axes.T[::-1][:rank]
    noise = powers[-1] if sensor_var is None else non_negative("sensor_var", sensor_var)
    if noise > powers[0] * (1 - 1e-9):
        raise ValueError(
            f"sensor_var must be below {powers[0]:.6g}, the variance of the strongest component, "
            f"or nothing is signal; found {noise:.6g}"
        )
    optimal = stimulus.encoder(rate=rate).matrix
    features = max(len(optimal), 1) if slow is None else integer("slow", slow, 1)

    def on_components(outputs: Callable[[float], Array]) -> Array:
        variances = _water_filled(outputs, rate)
        rows = np.sqrt(variances / powers)[:, None] * components
        return learning.oriented(rows[variances > 0], np.diag(cov))

    def at_rate(matrix: Array) -> Array:
        checked_rates(rate, len(matrix))
        return learning.gain_for_rate(batch_of(stimulus), matrix, rate) * matrix

    matrices = {
        "predictive bottleneck": optimal,
        "efficient coding": on_components(lambda level: _infomax(noise / powers, level)),
        "principal components": on_components(lambda level: level * (powers / powers[0]) - 1),
        "slow features": at_rate(_slow_features(cov, channels)[:features]),
        "prediction error": at_rate(_prediction_errors(cov, channels)),
    }
    return {
        name: Code(*stimulus.score(matrix), unstacked(stimulus, matrix))
        for name, matrix in matrices.items()
    }


def _water_filled(outputs: Callable[[float], Array], rate: float) -> Array:
    """The output variances at the level, from 1 up, at which they have the rate."""
    from scipy.optimize import brentq

    def variances(log_level: float) -> Array:
        return np.maximum(outputs(math.exp(log_level)), 0)

    def excess(log_level: float) -> float:
        return float(np.log1p(variances(log_level)).sum()) / (2 * math.log(2)) - rate

    return variances(brentq(excess, 0, 600, xtol=1e-14))


def _infomax(noise_shares: Array, level: float) -> Array:
    """The output variance p of each component that maximises ½ log((1 + p)/(1 + q p)) - p/(2 level)
    when the share q of its input is noise: (1 + p)(1 + q p) = level (1 - q)."""
    q = np.minimum(noise_shares, 1)
    surplus = level * (1 - q) - 1
    root: Array = 2 * surplus / (1 + q + np.sqrt((1 - q) ** 2 + 4 * q * level * (1 - q)))
    return root


def _slow_features(cov: Array, channels: int) -> Array:
    """The window holds two shifts of all but one of its samples, so the oldest gets no weight."""
    new, old = slice(None, -channels), slice(channels, None)
    white = learning.whitener(cov[new, new])
    change = cov[new, new] + cov[old, old] - cov[new, old] - cov[old, new]
    slowest_first = np.linalg.eigh(white @ change @ white.T)[1].T @ white
    return learning.oriented(np.pad(slowest_first, ((0, 0), (0, channels))), np.diag(cov))


def _prediction_errors(cov: Array, channels: int) -> Array:
    white = learning.whitener(cov[channels:, channels:])
    return np.hstack([np.eye(channels), -(cov[:channels, channels:] @ white.T) @ white])
