"""SciPy's L-BFGS on the core's objective, and the judgement of whether it has converged."""

from typing import NamedTuple

import numpy as np

from gaussib._arguments import Array
from gaussib._core import recursive

# In units of the search's `scale`.
SCREENING_GAIN = 1e-7  # A start is left once an iteration gains less.
POLISHING_GAIN = 1e-11
SETTLED_GAIN = 1e-6  # A descent that starts afresh and gains less than this has converged,
NUDGE = 1e-3  # unless a step this long down the gradient reaches filters that cannot be scored.


class Place(NamedTuple):
    objective: float
    point: Array
    iterations: int


class Descent:
    """`scale` is the objective's unit: a bit of rate - β relevance, or less if all of it is."""

    def __init__(self, search: recursive.Search, scale: float, max_iterations: int) -> None:
        self._search = search
        self._scale = scale
        self._max_iterations = max_iterations

    def screen(self, point: Array) -> Place:
        return self._run(point, SCREENING_GAIN, 0)

    def polish(self, place: Place) -> tuple[Place, bool]:
        """The place at which fresh descents stall, and whether that is a minimum."""
        while place.iterations < self._max_iterations:
            before, place = place, self._run(place.point, POLISHING_GAIN, place.iterations)
            rounding = 1e-12 * abs(place.objective)
            if before.objective - place.objective <= SETTLED_GAIN * self._scale + rounding:
                return place, not self._is_blocked(place.point)
        return place, False

    def _is_blocked(self, point: Array) -> bool:
        objective, gradient = self._search.evaluate(point)
        step = NUDGE * np.linalg.norm(point) * gradient / (np.linalg.norm(gradient) or 1)
        return max(objective, self._search.evaluate(point - step)[0]) >= recursive.WALL

    def _run(self, point: Array, least_gain: float, spent: int) -> Place:
        import scipy.optimize

        budget = self._max_iterations - spent
        size = max(1, abs(self._search.evaluate(point)[0]))  # SciPy's ftol is relative above 1.
        options = {
            "ftol": least_gain * self._scale / size,
            "gtol": 0,
            "maxcor": 30,
            "maxls": 40,
            "maxiter": budget,
            "maxfun": 40 * budget,
        }
        found = scipy.optimize.minimize(
            self._search.evaluate, point, jac=True, method="L-BFGS-B", options=options
        )
        return Place(self._search.evaluate(found.x)[0], found.x, spent + max(found.nit, 1))
