"""Measured filters and measured points on a stimulus' information plane."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import Array, common_shape, integer, real_array, unwrapped
from gaussib._bottleneck import Bottleneck, batch_of, one_problem, unstacked
from gaussib._core import require_memory
from gaussib._learning.apply import filter_stack
from gaussib._learning.limits import non_negative
from gaussib._points import Score, as_score


class Placement(NamedTuple):
    """Outside points against the bound. Errors are propagated to first order, as independent."""

    bound: Any
    """The optimal relevance at each point's rate."""
    efficiency: Any
    """The relevance over the bound. Where that is zero it is infinite, or 1 for no relevance."""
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
    past, *shape = unstacked(one_problem(stimulus, "stimulus"), stimulus.cov_x[0]).shape
    filters = filter_stack("filter", filter, tuple(shape))
    if filters.shape[1] > past:
        raise ValueError(
            f"filter must have at most the stimulus' past of {past} samples; found "
            f"{filters.shape[1]}. Lengthen the past, or resample the filter"
        )
    matrix = np.zeros((len(filters), len(stimulus.cov_x)))
    matrix[:, : filters[0].size] = filters.reshape(len(filters), -1)
    rates = checked_rates(rate, len(matrix))
    return as_score(
        batch_of(stimulus).score_at_rates(matrix / (np.abs(matrix).max(initial=0) or 1), rates)
    )


def checked_rates(rate: ArrayLike, filters: int) -> Array:
    rates = real_array("rate", rate)
    if not ((rates >= 0) & (rates <= 40 * filters)).all():
        raise ValueError(f"rate must be from 0 to 40 bits a filter; found {rate!s:.60}")
    return rates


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
    with np.errstate(all="ignore"):
        efficiency = np.where(relevances == bound, 1, relevances / bound)
        spread = np.hypot(relevance_errors, np.where(bound_error > 0, efficiency * bound_error, 0))
        fields = (
            bound,
            efficiency,
            np.where(spread > 0, spread / bound, 0),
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
    if not (weights.size and np.isfinite(weights).all()):
        raise ValueError(f"filter must hold finite numbers; found {weights!s:.60}")
    scale, shift = non_negative("time_scale", time_scale), non_negative("latency", latency)
    if scale == 0:
        raise ValueError("time_scale must be positive; found 0")
    spread = interpolation(len(weights), integer("past", past, 1), shift, scale)
    return np.tensordot(spread, weights, axes=(0, 0))


def interpolation(length: int, past: int, latency: Any, time_scale: Any) -> Array:
    """(..., length, past): Catmull-Rom weights that put frame j at latency + j time_scale."""
    with np.errstate(over="ignore"):
        ages = (np.arange(length) - np.asarray(latency)[..., None]) / np.asarray(time_scale)[
            ..., None
        ]
    require_memory(5 * ages.size * past, "resampling the filter", "use a shorter past")
    d = np.minimum(np.abs(ages[..., None] - np.arange(past)), 2)
    weights: Array = np.where(d < 1, 1 + d * d * (1.5 * d - 2.5), 0.5 * (1 - d) * (2 - d) ** 2)
    return weights
