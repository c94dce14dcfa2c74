"""The state-space model against which a filter is scored, and the horizon put to it."""

import math
from typing import Any, NamedTuple

from gaussib._arguments import Array, integer
from gaussib._channels import UNNAMED, Channels
from gaussib._core import recursive
from gaussib._processes import Process, StateSpace, Stationary, autoregression
from gaussib._processes.process import TARGET_KINDS, Horizon, ProcessBottleneck
from gaussib._recordings import Moments
from gaussib._recursive.filter import RecursiveFilter
from gaussib._series.trials import Series, as_trials
from gaussib._solve import solve

MOST_STATES = 128  # of a model whose order is chosen here
WINDOWS_PER_WEIGHT = 10
NEGLIGIBLE_SHARE = 1e-5  # of the one-step information


class Model(NamedTuple):
    process: StateSpace
    mean: Array | None = None
    channels: Channels = UNNAMED

    def filter(self, core: recursive.Filter) -> RecursiveFilter:
        """The same coefficients, with the recording's mean and channel names."""
        result = RecursiveFilter(core.gain(), core.feedback(), mean=self.mean)
        result._channels = self.channels
        return result


def model_of(process: Process | Series, order: int | None, horizon: Horizon) -> Model:
    """The process itself, or an autoregression that stands in for it."""
    if isinstance(process, StateSpace):
        if order is not None:
            raise ValueError("order is that of a fitted model, and a StateSpace needs none")
        if process.shape:
            raise ValueError(f"process must be one process; found a batch of shape {process.shape}")
        return Model(process)
    if horizon.target_kind not in (
        TARGET_KINDS.index("observation"),
        TARGET_KINDS.index("channel"),
    ):
        raise ValueError("target must be None or a channel, unless the process is a StateSpace")
    if order is not None:
        order = integer("order", order, 1)
    if isinstance(process, Stationary):
        return Model(process.autoregression(order or _sufficient_order(process)))
    return _fitted(process, order)


def problem_of(bound: ProcessBottleneck, outputs: int, **changes: Any) -> recursive.Problem:
    """The bound's horizon. With `changes` to it, efficiencies mean nothing."""
    process = state_space_of(bound)
    horizon = bound.horizon._replace(**changes)
    return recursive.Problem(process._core, bound._core, outputs, *horizon[:-1])


def state_space_of(bound: ProcessBottleneck) -> StateSpace:
    if not (isinstance(bound, ProcessBottleneck) and isinstance(bound.process, StateSpace)):
        raise TypeError("the bound of a recursive filter must be that of a StateSpace")
    return bound.process


def _orders(most: int) -> list[int]:
    """1, 2, 3, 4, 6, 8, 11, 16, ..., most"""
    return sorted({min(round(2 ** (i / 2)), most) for i in range(2 * most.bit_length() + 1)})


def _sufficient_order(process: Stationary) -> int:
    """The lowest order that predicts the next sample about as well as the highest."""
    most = MOST_STATES // len(process.observation)
    orders = _orders(int(max(min(most, process.lags - 1), 1)))
    enough = (1 - NEGLIGIBLE_SHARE) * process.bottleneck(past=orders[-1]).information
    return next(order for order in orders if process.bottleneck(past=order).information >= enough)


def _fitted(series: Series, order: int | None) -> Model:
    """Least squares, with the order that Akaike's criterion prefers on common windows."""
    trials = as_trials(series, "process")
    moments = Moments(past=order or 1, future=1, blocks=1).add(trials)
    if order is None and moments.windows:
        # Long windows must leave most samples usable, in spite of gaps and short trials.
        pairs, channels = moments.windows, len(moments.mean_y)
        most = min(MOST_STATES, pairs // WINDOWS_PER_WEIGHT) // channels
        while most > 1:
            longer = Moments(past=most, future=1, blocks=1).add(trials)
            if 4 * longer.windows >= 3 * pairs:
                moments = longer
                break
            most //= 2
    moments.bottleneck(correct=False, modes=1)  # It refuses, or warns of, a poor recording.
    cov_x, cov_y, cov_xy = moments.cov_x, moments.cov_y, moments.cov_xy
    d = len(cov_y)

    def criterion(p: int) -> float:
        fit = solve(cov_x[: p * d, : p * d], cov_y, cov_xy[: p * d])
        return float(fit.rank_x * fit.rank_y - moments.windows * math.log(2) * fit.information)

    n = d * (order or min(_orders(moments.past), key=criterion))
    vectors = solve(cov_x[:n, :n], cov_y, cov_xy[:n]).vectors
    explained = vectors @ cov_xy[:n]
    coefficients = (explained.T @ vectors).reshape(d, -1, d).swapaxes(0, 1)
    try:
        process = autoregression(coefficients, cov_y - explained.T @ explained)
    except ValueError as error:
        raise ValueError(
            f"no stationary model fits the recording; remove its trend, or any part that has no "
            f"noise. In the fitted model, {error}"
        ) from None
    return Model(process, moments.mean_y, Channels(moments.channels))
