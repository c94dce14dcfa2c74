"""The state-space model against which a filter is scored, and what is asked of it."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

from gaussib._arguments import Array, integer
from gaussib._channels import UNNAMED, Channels
from gaussib._core import recursive
from gaussib._processes import Process, StateSpace, Stationary
from gaussib._processes.parameters import ABSENT
from gaussib._processes.process import (
    TARGET_KINDS,
    Horizon,
    ProcessBottleneck,
    bottleneck_of,
    core_of,
)
from gaussib._processes.state_space import from_recipe
from gaussib._recordings import Moments
from gaussib._series.fills import NO_FILL_VALUES, FillValues
from gaussib._series.screening import Missing, OutlierPolicy, Screening
from gaussib._series.trials import Series, as_trials

MOST_STATES = 128  # of a model whose order is chosen from a recording
WINDOWS_PER_WEIGHT = 10


@dataclass(frozen=True)
class Problem:
    process: StateSpace
    horizon: Horizon
    outputs: int
    mean: Array | None = None
    """That of the recording, if the process stands in for one."""
    channels: Channels = UNNAMED
    fill_values: FillValues = NO_FILL_VALUES

    @cached_property
    def core(self) -> recursive.Problem:
        return recursive.Problem(core_of(self.process), self.outputs, *self.horizon[:-1])

    @cached_property
    def bound(self) -> ProcessBottleneck:
        return bottleneck_of(self.process, self.horizon)

    def against(self, past: int | None) -> recursive.Problem:
        """For the stacked map, on a window that is by default the bound's."""
        length = self.bound.past if past is None else integer("past", past, 1)
        return replace(self, horizon=self.horizon._replace(past=length, future=1, lag=1)).core


def problem_of(
    process: Process | Series,
    order: int | None,
    horizon: Horizon,
    outputs: int,
    missing: Missing,
    outliers: OutlierPolicy,
) -> Problem:
    """On the process itself, or on an autoregression that stands in for it."""
    outputs, screening = integer("outputs", outputs, 1), Screening.of(missing, outliers)
    if isinstance(process, StateSpace):
        if order is not None:
            raise ValueError("order is that of a fitted model, and a StateSpace needs none")
        return Problem(process, horizon, outputs)
    if TARGET_KINDS[horizon.target_kind] not in ("observation", "channel"):
        raise ValueError("target must be None or a channel, unless the process is a StateSpace")
    order = 0 if order is None else integer("order", order, 1)
    if isinstance(process, Stationary):
        fitted = recursive.fit_stationary(core_of(process), order)
        return Problem(from_recipe("autoregression", *fitted, ABSENT), horizon, outputs)
    moments = _moments(
        process, order, partial(Moments, future=1, blocks=1, missing=missing, outliers=outliers)
    )
    covariances = moments.cov_x, moments.cov_y, moments.cov_xy
    model = from_recipe(
        "autoregression", *recursive.fit_recording(*covariances, moments.windows, order), ABSENT
    )
    mean = moments.mean_y
    fills = FillValues.of(screening, moments.outliers, mean, covariances[1].diagonal())
    return Problem(model, horizon, outputs, mean, Channels(moments.channels), fills)


def _moments(series: Series, order: int, blank: Callable[..., Moments]) -> Moments:
    """With a past of `order`, or else the longest that the recording supports."""
    trials = as_trials(series, "process").loaded()
    moments = blank(past=order or 1).add(trials)
    if order == 0 and moments.windows:
        # Long windows must leave most samples usable, in spite of gaps and short trials.
        pairs, channels = moments.windows, len(moments.mean_y)
        most = min(MOST_STATES, pairs // WINDOWS_PER_WEIGHT) // channels
        while most > 1:
            longer = blank(past=most).add(trials)
            if 4 * longer.windows >= 3 * pairs:
                moments = longer
                break
            most //= 2
    moments.bottleneck(correct=False, modes=1)  # It refuses, or warns of, a poor recording.
    return moments
