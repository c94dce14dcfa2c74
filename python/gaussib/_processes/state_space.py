"""Linear Gaussian processes with a hidden state."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import (
    Array,
    ErrorPolicy,
    compact_copy,
    matrices,
    real_array,
    tolerates_errors,
)
from gaussib._core import state_space
from gaussib._processes.parameters import covariance, numbers, sensor
from gaussib._processes.process import Process
from gaussib._state import State

_RECIPES: dict[str, Callable[..., state_space.StateSpace]] = {
    "discrete": state_space.discrete,
    "sde": state_space.sde,
    "oscillator_state": lambda a, b, c, d, _: state_space.oscillator(a, b, c, d, False),
    "oscillator_position": lambda a, b, c, d, _: state_space.oscillator(a, b, c, d, True),
    "ornstein_uhlenbeck": lambda a, b, c, d, _: state_space.ornstein_uhlenbeck(a, b, c, d),
    "autoregression": state_space.autoregression,
}


class Kalman(NamedTuple):
    """The steady-state filter: estimate[t] = feedback estimate[t-1] + gain z[t]."""

    gain: Array
    """(states, channels)"""
    feedback: Array
    """(states, states)"""
    estimate_cov: Array
    """The covariance of the estimate, E[x[t] | z[t], z[t-1], ...]."""
    error_cov: Array
    """The covariance of x[t] given those samples."""


class StateSpace(Process, kind="state_space"):
    """The process x[t+1] = transition x[t] + η, observed as z[t] = observation x[t] + ε.

    η and ε are white, with the covariances `process_cov` and `sensor_cov`: each a matrix, one
    variance per variable, or one for all. By default z = x. Leading axes of the matrices form a
    batch, and broadcast. With `errors="nan"`, a process of the batch that is unstable or has a bad
    parameter is not refused, and its results are NaN.
    """

    _core: state_space.StateSpace

    def __init__(
        self,
        transition: ArrayLike,
        process_cov: ArrayLike,
        observation: ArrayLike | None = None,
        sensor_cov: ArrayLike | None = None,
        *,
        errors: ErrorPolicy = "raise",
    ) -> None:
        matrix = matrices("transition", transition)
        states = matrix.shape[-1]
        noise = covariance("process_cov", process_cov, states)
        self._make(
            "discrete", matrix, noise, *sensor(observation, sensor_cov, states), errors=errors
        )

    @classmethod
    def from_sde(
        cls,
        drift: ArrayLike,
        diffusion_cov: ArrayLike,
        dt: ArrayLike,
        observation: ArrayLike | None = None,
        sensor_cov: ArrayLike | None = None,
        *,
        errors: ErrorPolicy = "raise",
    ) -> "StateSpace":
        """The exact samples, `dt` apart, of dx = drift x dt + noise of covariance diffusion_cov dt.

        `dt` may be an array, which broadcasts with the batch.
        """
        matrix = matrices("drift", drift)
        states = matrix.shape[-1]
        noise = covariance("diffusion_cov", diffusion_cov, states)
        steps = numbers("dt", dt)
        return from_recipe(
            "sde", matrix, noise, steps, *sensor(observation, sensor_cov, states), errors=errors
        )

    @property
    def shape(self) -> tuple[int, ...]:
        """The batch's shape; () for one process."""
        return self.transition.shape[:-2]

    @property
    def transition(self) -> Array:
        """A, (..., states, states)."""
        return self._core.matrices()[0]

    @property
    def process_cov(self) -> Array:
        """Q = Cov η, (..., states, states)."""
        return self._core.matrices()[1]

    @property
    def observation(self) -> Array:
        """C, (..., channels, states)."""
        return self._core.matrices()[2]

    @property
    def sensor_cov(self) -> Array:
        """R = Cov ε, (..., channels, channels)."""
        return self._core.matrices()[3]

    @property
    def state_cov(self) -> Array:
        """The stationary covariance P = A P Aᵀ + Q, (..., states, states)."""
        return self._core.matrices()[4]

    def kalman(self) -> Kalman:
        """The steady-state Kalman filter, whose estimate holds all that the past says of x."""
        channels, states = self.observation.shape[-2:]
        return Kalman(*np.split(self._core.kalman(), channels + states * np.arange(3), axis=-1))

    def __repr__(self) -> str:
        channels, states = self.observation.shape[-2:]
        batch = f" batch of shape {self.shape}" if self.shape else ""
        return f"<StateSpace{batch}: states {states}, channels {channels}>"

    def _make(self, recipe: str, *arguments: Array, errors: ErrorPolicy) -> None:
        self._core = _RECIPES[recipe](*arguments, tolerates_errors(errors))
        # The arguments, not the matrices: A and Q alone would lose digits of a slow process's P.
        arrays = {f"argument_{i}": compact_copy(array) for i, array in enumerate(arguments)}
        self._saved: State = {"recipe": recipe, **arrays}
        if errors == "nan":
            self._saved["tolerant"] = True

    def _state(self) -> State:
        return dict(self._saved)

    @classmethod
    def _from_state(cls, state: State) -> "StateSpace":
        names = sorted(name for name in state if name.startswith("argument_"))
        arguments = (real_array(name, state[name]) for name in names)
        errors: ErrorPolicy = "nan" if "tolerant" in state else "raise"
        return from_recipe(str(state["recipe"]), *arguments, errors=errors)


def from_recipe(recipe: str, *arguments: Array, errors: ErrorPolicy = "raise") -> StateSpace:
    process = object.__new__(StateSpace)
    process._make(recipe, *arguments, errors=errors)
    return process
