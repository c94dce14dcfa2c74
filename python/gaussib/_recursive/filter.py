"""The filter y[t] = C (z[t] - mean) + D y[t-1] + ξ[t], with ξ of unit covariance."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import Array, Seed, integer, real_array, thread_count
from gaussib._channels import UNNAMED, Channels
from gaussib._core import recursive, require_memory
from gaussib._processes.parameters import number
from gaussib._series.coding import rejoined
from gaussib._series.fills import NO_FILL_VALUES
from gaussib._series.trials import Series, as_trials
from gaussib._state import State, Stateful


class RecursiveFilter(Stateful, kind="recursive_filter"):
    """The stable filter y[t] = gain (z[t] - mean) + feedback y[t-1] + ξ[t].

    `gain` is (states, channels) and `feedback` is (states, states). ξ has unit covariance.
    """

    def __init__(
        self, gain: ArrayLike, feedback: ArrayLike, *, mean: ArrayLike | None = None
    ) -> None:
        d = np.atleast_2d(real_array("feedback", feedback))
        c = real_array("gain", gain)
        if c.ndim < 2:
            c = c.reshape((1, -1) if len(d) == 1 else (-1, 1))
        level = np.atleast_1d(real_array("mean", () if mean is None else mean))
        for name, array, axes in (("gain", c, 2), ("feedback", d, 2), ("mean", level, 1)):
            if array.ndim != axes:
                kind = "matrix" if axes == 2 else "vector"
                raise ValueError(f"{name} must be one {kind}; found shape {array.shape}")
        self._core = recursive.Filter(c, d, level)
        self._channels = UNNAMED
        self._fill_values = NO_FILL_VALUES

    @property
    def gain(self) -> Array:
        """C, (states, channels)."""
        return self._core.gain()

    @property
    def feedback(self) -> Array:
        """D, (states, states)."""
        return self._core.feedback()

    @property
    def mean(self) -> Array:
        """What is subtracted from each sample, (channels,)."""
        return self._core.mean()

    @property
    def states(self) -> int:
        """The length of y."""
        return len(self.feedback)

    @property
    def channels(self) -> tuple[str, ...] | None:
        """The names of the input's channels, if they have any."""
        return self._channels.names

    def run(self, series: Series, rng: Seed | None = None, *, threads: int | None = None) -> Any:
        """The outputs from rest: (..., time, channels) to (..., time, states).

        Noise is added only with an `rng`. A sample with NaN is a gap: its output is NaN, and the
        filter starts anew after it. A list of trials gives a list.
        """
        trials = as_trials(series, "series", self._channels.names).loaded()
        normal = None if rng is None else np.random.default_rng(rng).standard_normal
        workers, blanked = thread_count(threads), self._fill_values.blanked
        if trials.is_stacked:
            return self._core.run(blanked(trials.floats(trials.items, 2)), normal, workers)
        outputs = [self._core.run(blanked(trial), normal, workers) for trial in trials.arrays()]
        return rejoined(trials, outputs)

    def impulse_response(self, length: int) -> Array:
        """Dʲ C for each age j, (length, states, channels)."""
        return self._core.impulse_response(integer("length", length, 0)).swapaxes(1, 2)

    def frequency_response(self, frequencies: ArrayLike, *, dt: float = 1) -> Array:
        """(I - D exp(-2πi f dt))⁻¹ C, shaped frequencies + (states, channels).

        Frequencies are in cycles per sample, or per unit of the sampling interval `dt`.
        """
        given = real_array("frequencies", frequencies)
        if not np.isfinite(given).all():
            raise ValueError("frequencies holds NaN or infinity")
        values = 4 * (self.gain.size + self.feedback.size)
        require_memory(given.size * values, "the response", "ask for less")
        turns = np.multiply(given, _interval(dt), dtype=float) % 1
        delayed = np.exp(-2j * np.pi * turns)[..., None, None] * self.feedback
        gains = np.broadcast_to(self.gain, given.shape + self.gain.shape)
        return np.linalg.solve(np.eye(self.states) - delayed, gains)

    def to_scipy(self, *, dt: float = 1) -> Any:
        """The `scipy.signal.StateSpace` from z - mean to y without noise. Its state is y[t-1]."""
        import scipy.signal

        matrices = map(np.array, (self.feedback, self.gain) * 2)
        return scipy.signal.StateSpace(*matrices, dt=_interval(dt))

    def to_text(self) -> str:
        """The coefficients to the last bit, as C++'s `RecursiveFilter::read` takes them."""
        return self._core.to_text()

    def __repr__(self) -> str:
        return f"<RecursiveFilter with gain of shape {self.gain.shape}>"

    def _state(self) -> State:
        coefficients = {"gain": self.gain, "feedback": self.feedback, "mean": self.mean}
        return {**coefficients, **self._channels.state(), **self._fill_values.state()}

    @classmethod
    def _from_state(cls, state: State) -> "RecursiveFilter":
        result = RecursiveFilter(state["gain"], state["feedback"], mean=state["mean"])
        result._channels = Channels.from_state(state)
        return result


def _interval(dt: float) -> float:
    interval = number("dt", dt)
    if not 0 < interval < np.inf:
        raise ValueError(f"dt must be a positive number; found {dt!r}")
    return interval
