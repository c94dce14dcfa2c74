"""Learning a recursive filter, at one trade-off or along a path."""

import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import AXES, Seed, curve_target, integer, thread_count
from gaussib._core import recursive, with_serial_blas
from gaussib._processes import Process
from gaussib._processes.process import Horizon, Predicted
from gaussib._recursive.descent import Descent
from gaussib._recursive.model import Model, model_of, problem_of
from gaussib._recursive.scored import LearnedRecursiveFilter, ScoredRecursiveFilter
from gaussib._recursive.starts import NO_MEAN, Starts
from gaussib._series.trials import Series

MOST_RESTARTS = 10_000
SCORABLE_RATE = 14  # Rounding keeps no filter below this many bits.


def learn_recursive(
    process: Process | Series,
    *,
    states: int = 2,
    beta: ArrayLike | None = None,
    rate: ArrayLike | None = None,
    future: float = 10,
    lag: int = 1,
    past: float = math.inf,
    outputs: int = 1,
    target: Predicted = None,
    order: int | None = None,
    restarts: int = 8,
    rng: Seed = 0,
    max_iterations: int = 10_000,
    threads: int | None = None,
) -> Any:
    """The stable filter y[t] = C z[t] + D y[t-1] + ξ[t] that minimises rate - β relevance.

    Returns a `LearnedRecursiveFilter`; or for a sequence of `beta` or `rate`, a list of them, each
    started also from the one below it. A search that does not converge gives a `RuntimeWarning`.

    Args:
        process: A `StateSpace`; or a `Stationary` or a recording, through an autoregression.
        states: The length of y.
        beta: The trade-off.
        rate: Instead of `beta`: the most relevant filter of this rate, in bits. Against a finite
            `past` it has a lower rate, and an infinite β, if more would not help.
        future: The samples to predict, from z[t + lag] on; or `math.inf`.
        lag: At least 1.
        past: The rate is counted against this many inputs. What the code holds of older ones
            counts as noise, in the relevance too.
        outputs: The code is this many of the latest values of y.
        target: What the future holds, as for `Process.bottleneck`.
        order: That of the autoregression. By default it is chosen from the data.
        restarts: Random starts, besides two from the closed-form bottleneck. Until this many have
            ended at the best value, as many again are tried, up to five times in all.
        rng: Their seed or generator.
        max_iterations: For each descent.
        threads: By default, the CPUs that the process may use.
    """
    axis, values = curve_target(beta, rate)
    if values.ndim > 1:
        raise ValueError(f"{AXES[axis]} must be a number or a sequence; found shape {values.shape}")
    states, outputs = integer("states", states, 1), integer("outputs", outputs, 1)
    restarts = integer("restarts", restarts, 0)
    if restarts > MOST_RESTARTS:
        raise ValueError(f"restarts must be at most {MOST_RESTARTS}; found {restarts}")
    workers = thread_count(threads)
    max_iterations = integer("max_iterations", max_iterations, 1)
    horizon = Horizon.of(past, future, lag, target, None)
    model = model_of(process, order, horizon)
    learner = _Learner(model, horizon, states, outputs, np.random.default_rng(rng), max_iterations)

    points = values.astype(np.float64).ravel().tolist()
    learner.bound._core.curve(axis, values)  # It refuses bad values before any work.
    path: dict[float, LearnedRecursiveFilter] = {}
    warm = None
    for value in sorted(set(points)):
        path[value] = learner.learn(axis, value, restarts, warm, workers)
        warm = path[value] if path[value].rate > 0 else None
    if failed := [f"{value:g}" for value, found in path.items() if not found.converged]:
        warnings.warn(
            f"the search did not converge at {AXES[axis]} = {', '.join(failed)}, so a better "
            f"filter may be near; raise max_iterations, or ask for fewer states or bits",
            RuntimeWarning,
            stacklevel=2,
        )
    return [path[value] for value in points] if values.ndim else path[points[0]]


class _Learner:
    def __init__(
        self,
        model: Model,
        horizon: Horizon,
        states: int,
        outputs: int,
        rng: np.random.Generator,
        max_iterations: int,
    ) -> None:
        self.bound = model.process._solve(horizon)
        self._problem = problem_of(self.bound, outputs)
        self._problem.require_size(states)
        self._starts = Starts(self.bound, states, rng)
        self._model = model
        self._states = states
        self._outputs = outputs
        self._max_iterations = max_iterations

    def learn(
        self,
        axis: int,
        value: float,
        restarts: int,
        warm: LearnedRecursiveFilter | None,
        threads: int,
    ) -> LearnedRecursiveFilter:
        best = self.bound.encoder(**{AXES[axis]: value})
        at_beta = AXES[axis] == "beta"
        if best.dimension == 0 or best.relevance == 0:
            return self._result(self._silent(), best.beta, True)
        unit = math.sqrt(np.expm1(np.mean(np.log1p(best.alphas[: self._states] ** 2))))
        search = recursive.Search(self._problem, self._states, axis, value, unit)
        # The core's objective is in bits of relevance.
        scale = min(1 / best.beta, best.relevance - at_beta * best.rate / best.beta)
        descent = Descent(search, scale, self._max_iterations)

        rate = 0.5 * np.log2(1 + best.alphas[: self._states * self._outputs] ** 2).sum()
        starts = self._starts.closed_form(best.alphas)
        starts += [] if warm is None else [warm._core]
        given = [search.point_of(start, rate) for start in starts]
        rough = descent.screen(
            given, lambda: search.point_of(self._starts.random(), rate), restarts, threads
        )
        place, converged = with_serial_blas(lambda: descent.polish(rough))
        # A start that could not be scored may have been the one to lead to the optimum.
        converged &= all(search.evaluate(point)[0] < recursive.WALL for point in given)
        if 0 <= place.objective < recursive.WALL:
            # So few states may need a larger β than the bound does to be of any use.
            return self._result(self._silent(), best.beta, converged)
        try:
            core = search.filter(place.point)
            if at_beta:
                return self._result(core, value, converged)
            beta = search.beta(place.point)
            # Against a window the rate has a ceiling, and that of the best filter may be lower.
            if not (beta == math.inf and value <= SCORABLE_RATE):
                core = self._problem.at_rate(core, value)
            return self._result(core, beta, converged)
        except ValueError as error:
            raise ValueError(
                f"{AXES[axis]} = {value:g} asks for a sharper code than double precision can "
                f"score; ask for less, or give the process sensor noise or a longer time step"
            ) from error

    def _silent(self) -> recursive.Filter:
        k, channels = self._states, len(self._model.process.observation)
        return recursive.Filter(np.zeros((k, channels)), np.zeros((k, k)), NO_MEAN)

    def _result(
        self, core: recursive.Filter, beta: float, converged: bool
    ) -> LearnedRecursiveFilter:
        plain = self._model.filter(core)
        scored = ScoredRecursiveFilter(plain, self.bound, self._outputs, self._problem)
        return LearnedRecursiveFilter(scored, beta, converged)
