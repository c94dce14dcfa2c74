"""Ready-made state-space processes. Their parameters broadcast to a batch."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import ErrorPolicy, real_array
from gaussib._processes.parameters import covariance, numbers
from gaussib._processes.state_space import StateSpace, from_recipe


def oscillator(
    damping: ArrayLike,
    dt: ArrayLike,
    frequency: ArrayLike = 1,
    observe: Literal["state", "position"] = "state",
    sensor_var: ArrayLike = 0,
) -> StateSpace:
    """The stochastically driven damped oscillator, x″ + 2ζω x′ + ω² x = white noise, Var x = 1.

    Args:
        damping: ζ; 1 is critical.
        dt: The time between samples.
        frequency: ω, in radians per unit of time.
        observe: The whole state (x, x′), or the position x alone.
        sensor_var: The variance of the white noise on each observed channel.
    """
    if observe not in ("state", "position"):
        raise ValueError(f'observe must be "state" or "position"; found {observe!r}')
    return from_recipe(
        f"oscillator_{observe}",
        numbers("damping", damping),
        numbers("dt", dt),
        numbers("frequency", frequency),
        numbers("sensor_var", sensor_var),
    )


def ornstein_uhlenbeck(
    timescale: ArrayLike, dt: ArrayLike, *, variance: ArrayLike = 1, sensor_var: ArrayLike = 0
) -> StateSpace:
    """The process with the autocovariance variance · exp(-|t| / timescale), sampled every `dt`."""
    return from_recipe(
        "ornstein_uhlenbeck",
        numbers("timescale", timescale),
        numbers("dt", dt),
        numbers("variance", variance),
        numbers("sensor_var", sensor_var),
    )


def autoregression(
    coefficients: ArrayLike,
    noise_cov: ArrayLike = 1,
    *,
    sensor_cov: ArrayLike | None = None,
    errors: ErrorPolicy = "raise",
) -> StateSpace:
    """The vector autoregression s[t] = A₁ s[t-1] + ... + Aₚ s[t-p] + noise.

    `coefficients` is (..., p, d, d); or (d, d) for p = 1; or (p,) for one channel. The state is the
    last p values of s, newest first. With `errors="nan"`, an unstable process of a batch gives NaN.
    """
    given = real_array("coefficients", coefficients)
    blocks = (
        given.reshape(-1, 1, 1) if given.ndim < 2 else given[None] if given.ndim == 2 else given
    )
    *batch, order, d, columns = blocks.shape
    if d != columns or order * d == 0:
        raise ValueError(f"coefficients must be square matrices; found shape {given.shape}")
    return from_recipe(
        "autoregression",
        np.swapaxes(blocks, -3, -2).reshape(*batch, d, order * d),
        covariance("noise_cov", noise_cov, d),
        covariance("sensor_cov", sensor_cov, d),
        errors=errors,
    )
