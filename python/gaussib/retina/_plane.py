"""Measured filters and measured points on a stimulus' information plane."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import Array, common_shape, integer, real_array, unwrapped
from gaussib._bottleneck import Bottleneck, one_problem
from gaussib._learning.limits import non_negative
from gaussib._learning.signal import filter_stack
from gaussib._points import Score


class Placement(NamedTuple):
    """Outside points against the bound. Errors are propagated to first order, as independent."""

    bound: Any
    """The optimal relevance at each point's rate."""
    efficiency: Any
    """The relevance over the bound."""
    efficiency_error: Any
    """Its standard error."""
    shortfall: Any
    """The bound less the relevance, in bits. Above the bound it is negative."""
    shortfall_error: Any
    """Its standard error."""


def place(filter: ArrayLike, stimulus: Bottleneck, *, rate: ArrayLike) -> Score:
    """The rate, relevance and efficiency of a measured filter on a Gaussian stimulus.

    A measured filter has a shape but no gain or noise, so those are set by the rate.

    Args:
        filter: (past,) or (past, ...) in the stimulus' time steps, newest sample first; see
            `resample`. It may be shorter than the stimulus' past. Several filters, along a first
            axis, are one code with equal noise in each.
        stimulus: The stimulus' bottleneck.
        rate: In bits. An array traces the filter's own curve.
    """
    past, *shape = one_problem(stimulus, "stimulus")._unstack(np.diag(stimulus.cov_x)).shape
    filters = filter_stack("filter", filter, tuple(shape))
    if filters.shape[1] > past:
        raise ValueError(
            f"filter must have at most the stimulus' past of {past} samples; found "
            f"{filters.shape[1]}. Lengthen the past, or resample the filter"
        )
    matrix = np.zeros((len(filters), len(stimulus.cov_x)))
    matrix[:, : filters[0].size] = filters.reshape(len(filters), -1)
    rates = real_array("rate", rate)
    gains = [gain_for_rate(matrix, stimulus.cov_x, bits) for bits in rates.ravel().tolist()]
    return stimulus.score(np.reshape(gains, (*rates.shape, 1, 1)) * matrix)


def gain_for_rate(matrix: Array, cov: Array, rate: float) -> float:
    """The g for which ½ log₂ det(I + g² matrix cov matrixᵀ) is the rate."""
    from scipy.optimize import brentq

    if non_negative("rate", rate) > 40 * len(matrix):
        raise ValueError(f"rate must be at most 40 bits a filter; found {rate}")
    powers = np.maximum(np.linalg.eigvalsh(matrix @ cov @ matrix.T), 0)
    if powers[-1] == 0:
        raise ValueError("the filter has no output on this stimulus, so no gain gives it a rate")
    if rate == 0:
        return 0.0
    nats = 2 * rate * math.log(2)
    shares = powers / powers[-1]
    most = min(nats, 700) + 1  # of the logarithm of the strongest output's variance
    level = brentq(lambda x: np.log1p(math.exp(x) * shares).sum() - nats, -745, most, xtol=1e-14)
    return math.sqrt(math.exp(level) / powers[-1])


def place_points(
    rate: ArrayLike,
    relevance: ArrayLike,
    stimulus: Bottleneck,
    *,
    rate_error: ArrayLike = 0,
    relevance_error: ArrayLike = 0,
) -> Placement:
    """Compares points that were measured elsewhere, in bits, with the stimulus' bound."""
    names = ("rate", "relevance", "rate_error", "relevance_error")
    given = list(map(real_array, names, (rate, relevance, rate_error, relevance_error)))
    for name, values in zip(names, given, strict=True):
        if not np.isfinite(values).all() or (name != "relevance" and (values < 0).any()):
            raise ValueError(f"{name} must be finite and not negative; found {values!s:.60}")
    common_shape("the points and their errors", *(values.shape for values in given))
    rates, relevances, rate_errors, relevance_errors = np.broadcast_arrays(*given)
    curve = one_problem(stimulus, "stimulus").curve(rate=rates)
    bound = np.asarray(curve.relevance)
    bound_error = rate_errors / curve.beta  # The curve's slope is 1/β.
    scale = 1 / np.where(bound > 0, bound, np.nan)
    efficiency = relevances * scale
    fields = (
        bound,
        efficiency,
        np.hypot(relevance_errors, efficiency * bound_error) * scale,
        bound - relevances,
        np.hypot(relevance_errors, bound_error),
    )
    return Placement(*(unwrapped(np.asarray(field)) for field in fields))


def resample(filter: ArrayLike, *, past: int, time_scale: float, latency: float = 0) -> Array:
    """The weights on `past` frames of a filter that has `time_scale` samples to a frame.

    The filter is taken to see the frames smoothly interpolated. Its first `latency` samples are
    counted as a delay after the filter, which the result leaves out.
    """
    weights = np.atleast_1d(real_array("filter", filter))
    if non_negative("time_scale", time_scale) == 0:
        raise ValueError("time_scale must be positive; found 0")
    shift = non_negative("latency", latency)
    spread = interpolation(len(weights), integer("past", past, 1), shift, time_scale)
    return np.tensordot(spread, weights, axes=(0, 0))


def interpolation(length: int, past: int, latency: Any, time_scale: Any) -> Array:
    """(..., length, past): Catmull-Rom weights that put frame j at latency + j time_scale."""
    ages = (np.arange(length) - np.asarray(latency)[..., None]) / np.asarray(time_scale)[..., None]
    d = np.minimum(np.abs(ages[..., None] - np.arange(past)), 2)
    weights: Array = np.where(d < 1, 1 + d * d * (1.5 * d - 2.5), 0.5 * (1 - d) * (2 - d) ** 2)
    return weights
