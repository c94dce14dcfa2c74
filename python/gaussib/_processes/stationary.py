"""Processes that are known by their autocovariance or their spectrum."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import Array, PerProblem, integer, real_array
from gaussib._bottleneck import Bottleneck
from gaussib._cached import cached_property
from gaussib._channels import UNNAMED
from gaussib._core import Batch, stationary
from gaussib._processes.catalogue import autoregression
from gaussib._processes.parameters import FOREVER, number, sensor
from gaussib._processes.process import Horizon, Process, ProcessBottleneck, core_of
from gaussib._processes.state_space import StateSpace
from gaussib._state import State

_LONG = 512  # variables in a window


class Stationary(Process, kind="stationary"):
    """The process with autocov[k] = E[x[t+k] x[t]ᵀ], observed as z[t] = observation x[t] + ε.

    `autocov` is (lags,) or (lags, d, d), and starts at lag 0. ε is white with the covariance
    `sensor_cov`: a matrix, one variance per channel, or one for all. By default z = x.
    """

    _core: stationary.Stationary

    def __init__(
        self,
        autocov: ArrayLike,
        *,
        observation: ArrayLike | None = None,
        sensor_cov: ArrayLike | None = None,
    ) -> None:
        blocks = _blocks("autocov", real_array("autocov", autocov))
        weights, noise = sensor(observation, sensor_cov, blocks.shape[-1])
        if weights.ndim > 2 or noise.ndim > 2:
            raise ValueError("a Stationary takes one observation and one sensor_cov, not a batch")
        narrow = np.float32 in (blocks.dtype, noise.dtype)
        self._core = stationary.from_autocov(np.swapaxes(blocks, 1, 2), weights, noise, narrow)
        self._saved: State = {
            "autocov": blocks.copy(),
            "observation": self.observation,
            "sensor_cov": self.sensor_cov.astype(noise.dtype),
        }

    @classmethod
    def from_spectrum(
        cls,
        spectrum: ArrayLike,
        *,
        observation: ArrayLike | None = None,
        sensor_cov: ArrayLike | None = None,
    ) -> "Stationary":
        """The process with the spectrum S(f) = Σₖ autocov[k] exp(-2πi f k), summed over every k.

        `spectrum` is (F,), or (F, d, d) and Hermitian, at f = `np.linspace(0, 0.5, F)` cycles per
        sample. White noise of variance 1 has S = 1. The result knows F lags.
        """
        values = (
            np.asarray(spectrum) if np.iscomplexobj(spectrum) else real_array("spectrum", spectrum)
        )
        narrow = values.real.dtype.itemsize <= 4
        autocov = stationary.autocov_of_spectrum(
            np.swapaxes(_blocks("spectrum", values), 1, 2), narrow
        )
        return cls(
            autocov.astype(np.float32) if narrow else autocov,
            observation=observation,
            sensor_cov=sensor_cov,
        )

    @property
    def lags(self) -> float:
        """How many lags are known: an integer, or `math.inf`."""
        return math.inf if self._core.lags() == FOREVER else self._core.lags()

    @property
    def observation(self) -> Array:
        """C, (channels, d)."""
        return self._core.observation()

    @property
    def sensor_cov(self) -> Array:
        """Cov ε, (channels, channels)."""
        return self._core.sensor_cov()

    def autoregression(self, order: int) -> StateSpace:
        """The vector autoregression that has the autocovariance of z at lags 0 to `order`."""
        return autoregression(*self._core.yule_walker(integer("order", order, 1)))

    def __repr__(self) -> str:
        return f"<Stationary: channels {len(self.observation)}, lags {self.lags}>"

    def _solve(self, horizon: Horizon, threads: int = 0) -> ProcessBottleneck:
        shorter = min(horizon.past, horizon.future) * len(self.observation)
        if horizon.modes != FOREVER or shorter < _LONG:
            return super()._solve(horizon, threads)
        self._core.validate(*horizon[:-1])
        return _SolvedWhenRead(self, horizon, threads)

    def _state(self) -> State:
        return dict(self._saved)

    @classmethod
    def _from_state(cls, state: State) -> "Stationary":
        return fractional_noise(**state) if "hurst" in state else cls(**state)


class _SolvedWhenRead(ProcessBottleneck):
    """Every mode of long windows takes the stacked matrices, so it waits until one is read."""

    def __init__(self, process: Stationary, horizon: Horizon, threads: int) -> None:
        self.process, self.horizon, self._threads = process, horizon, threads
        self._channels, self._chosen = UNNAMED, None

    @cached_property
    def _core(self) -> Batch:  # type: ignore[override]
        batch: Batch = core_of(self.process).bottlenecks(*self.horizon, self._threads)
        return batch

    @cached_property
    def information(self) -> PerProblem:
        leading = self.horizon._replace(modes=4)  # A few cost no more than one.
        return Bottleneck(core_of(self.process).bottlenecks(*leading, self._threads)).information

    @property
    def shape(self) -> tuple[int, ...]:
        return ()

    @property
    def past(self) -> int:
        return self.horizon.past

    def __repr__(self) -> str:
        return (
            f"Bottleneck: {self.information:.4f} bits, between windows of {self.past:,} and "
            f"{self.horizon.future:,} samples; its modes are solved when one is read"
        )

    def _repr_html_(self) -> str:
        return f"<p>{self!r}</p>"

    def _select(self, items: Array) -> Any:
        return ProcessBottleneck(self._core, self.process, self.horizon)._select(items)


def fractional_noise(hurst: float, *, variance: float = 1, sensor_var: float = 0) -> Stationary:
    """Fractional Gaussian noise, whose correlations fall as lag^(2 hurst - 2).

    `hurst` lies between 0 and 1: ½ is white noise, and above that the memory is long.
    """
    given = {"hurst": hurst, "variance": variance, "sensor_var": sensor_var}
    process = object.__new__(Stationary)
    process._saved = {name: number(name, value) for name, value in given.items()}
    process._core = stationary.fractional_noise(*process._saved.values())
    return process


def _blocks(name: str, array: Array) -> Array:
    if array.ndim == 1:
        array = array[:, None, None]
    if array.ndim != 3 or array.shape[1] != array.shape[2] or array.size == 0:
        raise ValueError(
            f"{name} must have shape (count,) or (count, d, d), not empty; found {array.shape}"
        )
    return array
