"""From many starts to one minimum: the core screens them, and SciPy follows the best."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gaussib._arguments import Array
from gaussib._core import recursive

# In units of the search's `scale`.
ROUGH_GAIN = 3e-6  # A start is screened until a few iterations gain less,
FINALISTS_GAIN = 1e-8  # and the best few until they gain less than this.
SAME_VALUE = 1e-3  # Screened starts that end this close agree.
LEAST_GAIN = 1e-9  # A descent ends at an iteration that gains less.
SETTLED_GAIN = 1e-6  # A descent that starts afresh and gains less than this has converged,
NUDGE = 1e-3  # unless a step this long down the gradient reaches filters that cannot be scored.

MOST_BATCHES = 5
FINALISTS = 4
MOST_ROUGH_STEPS = 300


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

    def screen(
        self, given: list[Array], draw: Callable[[], Array], restarts: int, threads: int
    ) -> Place:
        """The best end of rough descents from the given starts and from drawn ones, which are
        added `restarts` at a time until as many have ended at the best value."""
        points, objectives = np.empty((0, len(given[0]))), np.empty(0)
        for _ in range(MOST_BATCHES):
            starts = np.array(given + [draw() for _ in range(restarts)])
            ends, values = self._rough(starts, ROUGH_GAIN, threads)
            points, objectives, given = np.vstack([points, ends]), np.append(objectives, values), []
            if np.sum(objectives <= objectives.min() + SAME_VALUE * self._scale) >= restarts:
                break
        # On a plateau, a rough descent ends before it is clear which way is best.
        finalists = points[np.argsort(objectives)[:FINALISTS]]
        points, objectives = self._rough(finalists, FINALISTS_GAIN, threads)
        return Place(objectives.min(), points[objectives.argmin()], 0)

    def polish(self, place: Place) -> tuple[Place, bool]:
        """The place at which fresh descents stall, and whether that is a minimum."""
        while place.iterations < self._max_iterations:
            before, place = place, self._run(place, self._max_iterations - place.iterations)
            rounding = 1e-12 * abs(place.objective)
            if before.objective - place.objective <= SETTLED_GAIN * self._scale + rounding:
                return place, not self._is_blocked(place.point)
        return place, False

    def _rough(self, starts: Array, gain: float, threads: int) -> tuple[Array, Array]:
        budget = min(MOST_ROUGH_STEPS, self._max_iterations)
        return self._search.screen(starts, gain * self._scale, budget, threads)

    def _is_blocked(self, point: Array) -> bool:
        objective, gradient = self._search.evaluate(point)
        step = NUDGE * np.linalg.norm(point) * gradient / (np.linalg.norm(gradient) or 1)
        return max(objective, self._search.evaluate(point - step)[0]) >= recursive.WALL

    def _run(self, start: Place, budget: int) -> Place:
        import scipy.optimize

        # SciPy's own cache for an objective with its gradient costs half as much as the objective.
        @functools.lru_cache(maxsize=1)
        def evaluate(point: bytes) -> tuple[float, Array]:
            return self._search.evaluate(np.frombuffer(point))

        # factr is in units of rounding, and is relative for an objective above 1.
        factr = LEAST_GAIN * self._scale / max(1, abs(start.objective)) / np.finfo(float).eps
        point, _, report = scipy.optimize.fmin_l_bfgs_b(
            lambda point: evaluate(point.tobytes())[0],
            start.point,
            lambda point: evaluate(point.tobytes())[1],
            m=20,
            factr=factr,
            pgtol=0,
            maxls=40,
            maxiter=budget,
            maxfun=40 * budget,
        )
        return Place(evaluate(point.tobytes())[0], point, start.iterations + max(report["nit"], 1))
