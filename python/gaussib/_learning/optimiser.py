"""Minimises rate / β - relevance + roughness over filters W and predictors B."""

import math
from typing import NamedTuple

import numpy as np

from gaussib._arguments import Array
from gaussib._core import learning
from gaussib._learning.geometry import Geometry
from gaussib._learning.windows import Windows

ROUGH, FINE = 1e-4, 1e-7  # the loss's least fall in a step, in bits

_STIFFNESS = 4.0  # well above the information curve's curvature, which is at most ln(2)/2
_RATE_TOLERANCE = 2e-3
_STEPS_PER_CHART = 25
_MOST_CHARTS = 40
_MOST_RATE_WEIGHTS = 8


class Point(NamedTuple):
    """Where a search stands. Rows of both matrices weigh their window's newest sample first."""

    filters: Array
    predictor: Array
    rate_weight: float
    """1/β"""
    loss: float = math.inf
    rate: float = math.nan
    converged: bool = False

    def turned(self, turn: Array) -> "Point":
        return self._replace(filters=turn @ self.filters, predictor=turn @ self.predictor)


class Optimiser:
    """L-BFGS on the sample objective, in coordinates that the Gaussian problem makes round."""

    def __init__(self, windows: Windows, geometry: Geometry, count: int, threads: int) -> None:
        self._geometry = geometry
        self._objective = learning.Objective(*windows.matrices(), count, threads)
        # Near log₂ of their number every window has a code of its own, and entropies saturate.
        self._highest_rate = math.log2(windows.count) - 2

    def at_beta(self, start: Point, tolerance: float) -> Point:
        return self._descend(start, tolerance)

    def at_rate(self, start: Point, rate: float, tolerance: float) -> Point:
        """The method of multipliers. The loss that it returns compares points at that rate."""
        point = start
        for _ in range(_MOST_RATE_WEIGHTS):
            point = self._descend(point, tolerance, goal=rate)
            excess = point.rate - rate
            point = point._replace(
                rate_weight=point.rate_weight + _STIFFNESS * excess,
                loss=point.loss - point.rate_weight * rate,
            )
            if abs(excess) < max(_RATE_TOLERANCE, math.sqrt(tolerance)):
                return point
        return point._replace(converged=False)

    def best_predictor(self, filters: Array) -> Array:
        """The B that makes the bound on the relevance of fixed filters tightest."""
        start = Point(filters, filters @ self._geometry.regression, 1.0)
        return self._descend(start, FINE, frozen=True).predictor

    def _descend(
        self, start: Point, tolerance: float, goal: float | None = None, frozen: bool = False
    ) -> Point:
        """The curvature changes with the filters' gains, so the coordinates are renewed."""
        point = start
        for _ in range(_MOST_CHARTS):
            if not frozen:
                point = point.turned(self._geometry.rotation(point.filters))
            point, has_stopped = self._descend_in_chart(point, tolerance, goal, frozen)
            if has_stopped:
                break
        return point

    def _descend_in_chart(
        self, start: Point, tolerance: float, goal: float | None, frozen: bool
    ) -> tuple[Point, bool]:
        from scipy.optimize import minimize

        geometry = self._geometry
        chart = geometry.chart(start.filters, start.predictor, start.rate_weight, frozen)
        cost = (
            (start.rate_weight, 0.0, 0.0) if goal is None else (start.rate_weight, _STIFFNESS, goal)
        )
        best = start._replace(loss=math.inf)

        def loss_and_gradient(step: Array) -> tuple[float, Array]:
            nonlocal best
            filters, predictor = chart.point(step)
            is_first = best.loss == math.inf
            try:
                loss, rate, _, by_filters, by_predictor = self._objective(filters, predictor, *cost)
            except learning.GridTooLarge:
                if is_first:
                    raise
                rate = math.inf
            if not is_first and rate > max(self._highest_rate, best.rate + 1e-6):
                return best.loss + 1, np.zeros_like(step)  # sends the line search back
            roughness, by_roughness = geometry.roughness(filters)
            loss += roughness
            if loss < best.loss:
                best = Point(filters, predictor, start.rate_weight, loss, rate)
            return loss, chart.gradient(by_filters + by_roughness, by_predictor)

        options = {
            "ftol": tolerance,
            "gtol": 1e-6,
            "maxiter": _STEPS_PER_CHART,
            "maxcor": _STEPS_PER_CHART,
        }
        result = minimize(
            loss_and_gradient, np.zeros(chart.size), jac=True, method="L-BFGS-B", options=options
        )
        converged = bool(result.success or np.abs(result.jac).max() < 1e-3)
        return best._replace(converged=converged), result.nit < _STEPS_PER_CHART
