"""Where any noisy linear filters lie on the information plane of a recording."""

import math
from typing import Any

import numpy as np

from gaussib._arguments import Array, thread_count
from gaussib._bottleneck import Bottleneck, batch_of
from gaussib._core import learning, with_serial_blas
from gaussib._learning.apply import filter_stack
from gaussib._learning.geometry import Geometry
from gaussib._learning.limits import check_count, check_sampling, non_negative
from gaussib._learning.optimiser import Optimiser
from gaussib._learning.signal import signals
from gaussib._learning.windows import Windows
from gaussib._points import Score
from gaussib._series.screening import Missing, OutlierPolicy, Screening
from gaussib._series.trials import Series, as_trials

_LARGEST_OUTPUT = 1e12


def evaluate_filters(
    filters: Any,
    series: Series,
    target: Series = None,
    *,
    future: int,
    lag: int = 1,
    rate: float | None = None,
    missing: Missing = None,
    outliers: OutlierPolicy = "gap",
    threads: int | None = None,
) -> Score:
    """Scores up to three filters with unit noise on a recording that need not be Gaussian.

    The estimator is that of `learn_filters`. Each half of the recording is scored with the
    predictor that was fitted on the other, so the relevance is a lower bound that overfitting
    does not raise. The efficiency is measured against the Gaussian curve, and can exceed 1.

    Args:
        filters: (count, past, channels) or (count, past, height, width), newest sample first; one
            filter without the first axis; or anything that has `filters`, such as an `Encoder`.
        series, target, future, lag, missing, outliers: As for `fit`.
        rate: First scale the filters to this rate, to compare their shapes.
    """
    trials = as_trials(series, names=getattr(filters, "channels", None))
    x, y, _ = signals(trials, target, Screening.of(missing, outliers))
    stack = filter_stack("filters", getattr(filters, "filters", filters), x.shape)
    windows = Windows.of(x, y, stack.shape[1], future, lag)
    matrix = stack.reshape(len(stack), math.prod(stack.shape[1:]))
    matrix = matrix[matrix.any(axis=1)]
    check_count("filters", len(matrix))
    workers = thread_count(threads)
    return with_serial_blas(lambda: _cross_fitted(windows, matrix, rate, workers))


def _cross_fitted(windows: Windows, matrix: Array, rate: float | None, workers: int) -> Score:
    gaussian = windows.gaussian(workers)
    size = np.abs(matrix).max(initial=0)
    if size:  # Turned to uncorrelated outputs, the code needs a smaller grid.
        matrix = matrix / size
        matrix = np.linalg.eigh(matrix @ gaussian.cov_x @ matrix.T)[1].T @ matrix
    gain = size if rate is None else gain_for_rate(windows, gaussian, matrix, rate, workers)
    if gain == 0:
        return Score(0.0, 0.0, 1.0)
    if float(gain) * deviation(matrix, gaussian) > _LARGEST_OUTPUT:
        raise ValueError(
            f"the filters' output must be below {_LARGEST_OUTPUT:g} noise units; scale them down, "
            "or give a rate"
        )
    matrix = gain * matrix
    halves = windows.split(0.5, apart=False)
    predictors = []
    for half in halves:
        geometry = Geometry(
            half.gaussian(workers), (windows.past, *windows.x.shape), windows.future
        )
        predictors.append(Optimiser(half, geometry, len(matrix), workers).best_predictor(matrix))
    return score(matrix, list(zip(halves, predictors[::-1], strict=True)), gaussian, workers)


def score(
    filters: Array, parts: list[tuple[Windows, Array]], gaussian: Bottleneck, threads: int
) -> Score:
    """Pools the codes of the parts, and the residuals that each part's predictor leaves."""
    if not filters.any():
        return Score(0.0, 0.0, 1.0)
    code = np.concatenate([part.matrices()[0].apply(filters, threads) for part, _ in parts])
    rate = max(learning.blurred_entropy(code, threads), 0.0)
    check_sampling(len(code), rate)
    code -= np.concatenate([part.matrices()[1].apply(b, threads) for part, b in parts])
    relevance = min(max(rate - learning.blurred_entropy(code, threads), 0.0), rate)
    return Score(rate, relevance, learning.efficiency(batch_of(gaussian), rate, relevance))


def deviation(filters: Array, gaussian: Bottleneck) -> float:
    """The root of the summed variances of the filters' outputs."""
    return math.sqrt(max(np.sum(filters @ gaussian.cov_x * filters), 0))


def gain_for_rate(
    windows: Windows, gaussian: Bottleneck, filters: Array, rate: float, threads: int
) -> float:
    from scipy.optimize import brentq

    rate = non_negative("rate", rate)
    if rate == 0:
        return 0.0
    check_sampling(windows.count, rate)
    spread = deviation(filters, gaussian)
    if spread == 0:
        raise ValueError(f"the filters' output is constant, so no gain gives it a rate of {rate}")
    code = windows.matrices()[0].apply(filters, threads)

    def excess(gain: float) -> float:
        return learning.blurred_entropy(gain * code, threads) - rate

    # No code has a higher rate than a white Gaussian one of its variance.
    k = code.shape[1]
    gain = math.sqrt(k * math.expm1(2 * math.log(2) * rate / k)) / spread
    for _ in range(16):
        if excess(gain) > 0:
            return float(brentq(excess, 0, gain, xtol=1e-7 * gain)) if excess(0) < 0 else gain
        gain *= 2
    raise ValueError(f"the filters' output takes too few values to reach a rate of {rate} bits")
