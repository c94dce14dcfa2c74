"""What every process can do, and the result that remembers its process."""

import math
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import Array, Seed, integer, mode_limit, thread_count
from gaussib._bottleneck import Bottleneck
from gaussib._core import Batch, state_space, stationary
from gaussib._processes.parameters import ABSENT, FOREVER, rows, window
from gaussib._state import State, Stateful

Predicted: TypeAlias = ArrayLike | str | None
_Self = TypeVar("_Self", bound="ProcessBottleneck")
TARGET_KINDS = ("observation", "signal", "state", "channel", "weights")


class Horizon(NamedTuple):
    """The checked arguments of `Process.bottleneck`, in the core's order."""

    past: int
    future: int
    lag: int
    target_kind: int
    target_channel: int
    target_weights: Array
    modes: int

    @classmethod
    def of(
        cls, past: float, future: float, lag: int, target: Predicted, modes: int | None
    ) -> "Horizon":
        windows = window("past", past), window("future", future), integer("lag", lag)
        return cls(*windows, *_target(target), mode_limit(modes))


class Process(Stateful):
    """A stationary Gaussian process z with zero mean: a `StateSpace` or a `Stationary`."""

    _core: state_space.StateSpace | stationary.Stationary

    @property
    def shape(self) -> tuple[int, ...]:
        """The batch's shape; () for one process."""
        return ()

    def bottleneck(
        self,
        *,
        past: float = 1,
        future: float = 1,
        lag: int = 1,
        target: Predicted = None,
        modes: int | None = None,
        threads: int | None = None,
    ) -> Bottleneck:
        """The bottleneck of X = (z[t], ..., z[t-past+1]) and Y = target[t+lag : t+lag+future].

        Args:
            past: Samples in X. A `StateSpace` also takes `math.inf`; the result's `past` is then a
                length beyond which the filters vanish.
            future: Samples in Y; likewise.
            lag: From the newest sample of X to the first of Y. It may be zero or negative.
            target: What Y holds. None is z itself, and an integer is one of its channels. Without
                sensor noise: "signal" is the observation, "state" every hidden variable, and a
                matrix, or a vector for one row, holds weights on the hidden variables.
            modes: Keep only this many leading modes. Long windows of a `Stationary` need it for
                all but `information`.
            threads: By default, the CPUs that the process may use.
        """
        return self._solve(Horizon.of(past, future, lag, target, modes), thread_count(threads))

    def autocov(self, lags: int) -> Array:
        """E[z[t+k] z[t]ᵀ] for k < lags, sensor noise included: (..., lags, channels, channels)."""
        return self._core.autocov(integer("lags", lags, 0))

    def sample(self, length: int, rng: Seed | None = None) -> Array:
        """A path of z, (..., length, channels), that is stationary from its first sample."""
        normal = np.random.default_rng(rng).standard_normal
        return self._core.sample(integer("length", length, 0), normal)

    def _solve(self, horizon: Horizon, threads: int = 0) -> "ProcessBottleneck":
        return ProcessBottleneck(self._core.bottlenecks(*horizon, threads), self, horizon)


def core_of(process: Process) -> Any:
    return process._core


def bottleneck_of(process: Process, horizon: Horizon) -> "ProcessBottleneck":
    return process._solve(horizon)


class ProcessBottleneck(Bottleneck, kind="process_bottleneck"):
    """A `Bottleneck` that is saved as its process and its horizon, not as stacked matrices."""

    def __init__(self, core: Batch, process: Process, horizon: Horizon) -> None:
        super().__init__(core)
        self.process = process
        self.horizon = horizon
        self._chosen: Array | None = None

    def _select(self: _Self, items: Array) -> _Self:
        selection = super()._select(items)
        selection._chosen = np.array(items if self._chosen is None else self._chosen.flat[items])
        return selection

    def _state(self) -> State:
        chosen = {} if self._chosen is None else {"chosen": self._chosen}
        return {"process": self.process, **self.horizon._asdict(), **chosen}

    @classmethod
    def _from_state(cls, state: State) -> "ProcessBottleneck":
        process = state["process"]
        if not isinstance(process, Process):
            raise TypeError(f"process must be a Process; found {type(process).__name__}")
        past, future = (
            math.inf if state[name] == FOREVER else state[name] for name in ("past", "future")
        )
        kind = TARGET_KINDS[int(state["target_kind"])]
        given = {"channel": int(state["target_channel"]), "weights": state["target_weights"]}
        modes = None if state["modes"] == FOREVER else state["modes"]
        whole = process._solve(Horizon.of(past, future, state["lag"], given.get(kind, kind), modes))
        return whole._select(np.asarray(state["chosen"], np.intp)) if "chosen" in state else whole


def _target(target: Any) -> tuple[int, int, Array]:
    if target is None:
        target = "observation"
    if isinstance(target, str):
        if target not in TARGET_KINDS[:3]:
            raise ValueError(
                f'target must be None, "signal", "state", a channel or weights; found {target!r}'
            )
        return TARGET_KINDS.index(target), 0, ABSENT
    if isinstance(target, int | np.integer):
        return TARGET_KINDS.index("channel"), integer("target", target), ABSENT
    weights = np.array(rows("target", target), np.float64)
    if weights.ndim > 2:
        raise ValueError(f"target must be one matrix of weights; found shape {weights.shape}")
    return TARGET_KINDS.index("weights"), 0, weights
