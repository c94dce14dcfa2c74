"""Learning a recursive filter, at one trade-off or along a path."""

import math
import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import AXES, Seed, curve_target, integer, thread_count
from gaussib._processes import Process
from gaussib._processes.process import Horizon, Predicted
from gaussib._progress import Progress
from gaussib._recursive.problem import problem_of
from gaussib._recursive.scored import LearnedRecursiveFilter
from gaussib._series.screening import Missing, OutlierPolicy
from gaussib._series.trials import Series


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
    missing: Missing = None,
    outliers: OutlierPolicy = "gap",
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
        missing, outliers: For a recording, as for `gaussib.fit`.
        restarts: Random starts, besides two from the closed-form bottleneck. Until this many have
            ended at the best value, as many again are tried, up to five times in all.
        rng: Their seed or generator.
        max_iterations: For each descent.
        threads: By default, the CPUs that the process may use.
    """
    axis, values = curve_target(beta, rate)
    if values.ndim > 1:
        raise ValueError(f"{AXES[axis]} must be a number or a sequence; found shape {values.shape}")
    states, restarts = integer("states", states, 1), integer("restarts", restarts, 0)
    limits = integer("max_iterations", max_iterations, 1), thread_count(threads)
    horizon = Horizon.of(past, future, lag, target, None)
    problem = problem_of(process, order, horizon, outputs, missing, outliers)
    core, generator = problem.core, np.random.default_rng(rng)
    points = values.astype(np.float64).ravel().tolist()
    if len(points) > 1:  # Bad values are refused before any work.
        problem.bound.curve(**{AXES[axis]: values})
    path: dict[float, LearnedRecursiveFilter] = {}
    found = None
    with Progress("learning", len(set(points))) as progress:
        for value in sorted(set(points)):
            seed = int(generator.integers(2**63))
            found, trade_off, converged = core.learn(
                axis, value, states, restarts, seed, *limits, found
            )
            path[value] = LearnedRecursiveFilter(
                found.gain(), found.feedback(), problem, trade_off, converged
            )
            progress.reach(len(path))
    if failed := [f"{value:g}" for value in path if not path[value].converged]:
        warnings.warn(
            f"the search did not converge at {AXES[axis]} = {', '.join(failed)}, so a better "
            f"filter may be near; raise max_iterations, or ask for fewer states or bits",
            RuntimeWarning,
            stacklevel=2,
        )
    return [path[value] for value in points] if values.ndim else path[points[0]]
