"""Predictive filters for the real distribution of a recording."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from gaussib._arguments import AXES, Array, curve_target, integer, thread_count
from gaussib._core import with_serial_blas
from gaussib._learning.evaluate import gain_for_rate, score
from gaussib._learning.geometry import Geometry
from gaussib._learning.limits import check_count, check_sampling, measurable_rate, non_negative
from gaussib._learning.optimiser import FINE, ROUGH, Optimiser, Point
from gaussib._learning.result import LearnedFilters
from gaussib._learning.signal import signals
from gaussib._learning.windows import Windows
from gaussib._series.fills import FillValues
from gaussib._series.outliers import Outliers
from gaussib._series.screening import Missing, OutlierPolicy, Screening
from gaussib._series.trials import Series

_SILENT = 1e-3  # a filter whose output has less variance than this is switched off
_MOST_SMOOTHNESS = 1000


def learn_filters(
    series: Series,
    target: Series = None,
    *,
    past: int,
    future: int,
    lag: int = 1,
    beta: float | None = None,
    rate: float | None = None,
    count: int = 1,
    smoothness: float = 0,
    holdout: float = 0.25,
    starts: int = 3,
    missing: Missing = None,
    outliers: OutlierPolicy = "gap",
    threads: int | None = None,
) -> LearnedFilters:
    """Learns noisy linear filters, T = W X + ξ, on a recording that need not be Gaussian.

    It minimises rate - β relevance, where the relevance is the lower bound h(T) - h(T - B Y), over
    W and the predictor B. The search starts from the Gaussian solution and finds a local optimum.

    Args:
        series, target, past, future, lag, missing, outliers: As for `fit`.
        beta: The trade-off.
        rate: Instead of `beta`, the rate in bits that the filters have on the held-out data.
        count: How many filters, from 1 to 3. Those that are not worth their rate are zero.
        smoothness: The bits of relevance that one unit of roughness costs. Roughness is the sum of
            squared steps between neighbouring weights, for input and output of unit variance.
        holdout: The fraction of the recording, at its end, on which the filters are scored.
        starts: How many Gaussian modes are tried as the start of the last filter.
    """
    axis, value = curve_target(beta, rate)
    if value.ndim:
        raise ValueError(f"{AXES[axis]} must be one number; learn_filter_path takes several")
    screening = Screening.of(missing, outliers)
    x, y, found = signals(series, target, screening)
    options = screening, found, count, smoothness, holdout, starts, threads
    return _path(Windows.of(x, y, past, future, lag), AXES[axis], [value], *options)[0]


def learn_filter_path(
    series: Series,
    target: Series = None,
    *,
    past: int,
    future: int,
    lag: int = 1,
    beta: Sequence[float] | Array | None = None,
    rate: Sequence[float] | Array | None = None,
    count: int = 1,
    smoothness: float = 0,
    holdout: float = 0.25,
    starts: int = 3,
    missing: Missing = None,
    outliers: OutlierPolicy = "gap",
    threads: int | None = None,
) -> list[LearnedFilters]:
    """`learn_filters` at each β or rate, in the order given.

    The path is walked upward, and each point's filters are the first start of the next.
    """
    axis, values = curve_target(beta, rate)
    if values.ndim != 1:
        raise ValueError(f"{AXES[axis]} must be a list of numbers; found shape {values.shape}")
    screening = Screening.of(missing, outliers)
    x, y, found = signals(series, target, screening)
    options = screening, found, count, smoothness, holdout, starts, threads
    return _path(Windows.of(x, y, past, future, lag), AXES[axis], list(values), *options)


def _path(windows: Windows, axis: str, values: list[Array], *options: Any) -> list[LearnedFilters]:
    return with_serial_blas(lambda: _Learner(windows, *options).path(axis, values))


class _Learner:
    def __init__(
        self,
        windows: Windows,
        screening: Screening,
        outliers: Outliers,
        count: int,
        smoothness: float,
        holdout: float,
        starts: int,
        threads: int | None,
    ) -> None:
        self._count, self._starts = integer("count", count, 1), integer("starts", starts, 1)
        check_count("count", self._count)
        smoothness = non_negative("smoothness", smoothness)
        if smoothness > _MOST_SMOOTHNESS:
            raise ValueError(f"smoothness must be at most {_MOST_SMOOTHNESS}; found {smoothness:g}")
        if not 0 < non_negative("holdout", holdout) < 1:
            raise ValueError(f"holdout must lie between 0 and 1; found {holdout}")
        self._threads = thread_count(threads)
        self._training, self._heldout = windows.split(holdout, apart=True)
        self._training_gaussian = self._training.gaussian(self._threads)
        self._heldout_gaussian = self._heldout.gaussian(self._threads)
        modes = len(self._training_gaussian.correlations)
        if count > modes:
            raise ValueError(
                f"count must be at most {modes}, the number of independent values in the smaller "
                f"of the past and future windows; found {count}"
            )
        self._shape = (windows.past, *windows.x.shape)
        variances = np.diag(self._training_gaussian.cov_x)[: windows.x.mean.size]
        self._fill_values = FillValues.of(screening, outliers, windows.x.mean, variances)
        self._outliers = outliers
        self._geometry = Geometry(self._training_gaussian, self._shape, windows.future, smoothness)
        self._optimiser = Optimiser(self._training, self._geometry, self._count, self._threads)

    def path(self, axis: str, given: list[Array]) -> list[LearnedFilters]:
        values = [non_negative(axis, value.item()) for value in given]
        if axis == "rate":
            check_sampling(self._heldout.count, max(values, default=0))
        results, previous = {}, None
        for value in sorted(set(values)):
            previous = self._optimum(axis, value, previous)
            results[value] = self._result(axis, value, previous)
        return [results[value] for value in values]

    def _optimum(self, axis: str, value: float, previous: Point | None) -> Point:
        geometry = self._geometry
        zeros = np.zeros((self._count, len(geometry.regression)))
        silence = Point(zeros, zeros @ geometry.regression, 1.0, 0.0, 0.0, converged=True)
        if value <= (1 if axis == "beta" else 0):
            return silence

        def improve(start: Point, tolerance: float) -> Point:
            if axis == "beta":
                return self._optimiser.at_beta(start, tolerance)
            return self._optimiser.at_rate(start, value, tolerance)

        starts = [
            Point(filters, filters @ geometry.regression, 1 / beta)
            for filters, beta in geometry.starts(self._count, self._starts, **{axis: value})
        ]
        if previous is not None and previous.filters.any(axis=1).all():
            starts[0] = previous._replace(rate_weight=starts[0].rate_weight)
        best = min((improve(start, ROUGH) for start in starts), key=lambda point: point.loss)
        best = improve(best, FINE)
        if axis == "beta" and (best.loss > 0 or self._chases_noise(best)):
            return silence
        return best.turned(geometry.rotation(best.filters, _SILENT * min(value, 1)))

    def _chases_noise(self, point: Point) -> bool:
        """At a high β, chance structure pays for a rate that the held-out data cannot measure."""
        if point.rate < measurable_rate(self._heldout.count) - 0.5:
            return False
        return not self._training.gaussian(self._threads, correct=True).information > 0

    def _result(self, axis: str, value: float, point: Point) -> LearnedFilters:
        filters, predictor, beta = point.filters, point.predictor, value
        if axis == "rate":
            gain = gain_for_rate(
                self._heldout, self._heldout_gaussian, filters, value, self._threads
            )
            filters, predictor = gain * filters, gain * predictor
            beta = 1 / point.rate_weight if point.rate_weight > 0 else math.inf
        heldout, training = self._heldout, self._training
        return LearnedFilters(
            filters=filters.reshape(self._count, *self._shape),
            predictor=predictor.reshape(self._count, heldout.future, *heldout.y.shape)[:, ::-1],
            mean=heldout.x.mean,
            lag=heldout.lag,
            beta=beta,
            heldout=score(filters, [(heldout, predictor)], self._heldout_gaussian, self._threads),
            training=score(
                filters, [(training, predictor)], self._training_gaussian, self._threads
            ),
            converged=point.converged,
            channels=heldout.x.names,
            outliers=self._outliers,
            _fill_values=self._fill_values,
        )
