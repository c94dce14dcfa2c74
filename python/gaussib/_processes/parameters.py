"""The short forms in which users may give a model's matrices and windows."""

import math
import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import Array, integer, real_array

ABSENT = np.empty((0, 0))
FOREVER = sys.maxsize


def rows(name: str, value: ArrayLike | None) -> Array:
    """(..., rows, columns), where a vector is one row."""
    if value is None:
        return ABSENT
    array = np.atleast_2d(real_array(name, value))
    if 0 in array.shape[-2:]:
        raise ValueError(f"{name} must not be empty; found shape {array.shape}")
    return array


def covariance(name: str, value: ArrayLike | None, size: int) -> Array:
    """(..., size, size), from that, from one variance per variable, or from one for all."""
    if value is None:
        return ABSENT
    array = real_array(name, value)
    if array.ndim == 0:
        array = np.full(size, array)
    if array.shape[-1] != size:
        raise ValueError(
            f"{name} must be {size} x {size}, or {size} variances, or one; found {array.shape}"
        )
    return np.diag(array) if array.ndim == 1 else array


def sensor(
    observation: ArrayLike | None, sensor_cov: ArrayLike | None, hidden: int
) -> tuple[Array, Array]:
    weights = rows("observation", observation)
    return weights, covariance("sensor_cov", sensor_cov, weights.shape[-2] or hidden)


def numbers(name: str, value: ArrayLike) -> Array:
    """Each number as a 1 x 1 matrix."""
    return real_array(name, value)[..., None, None]


def number(name: str, value: float) -> float:
    array = real_array(name, value)
    if array.ndim:
        raise ValueError(f"{name} must be one number; found shape {array.shape}")
    return float(array)


def window(name: str, length: Any) -> int:
    if isinstance(length, float | np.floating) and length == math.inf:
        return FOREVER
    return integer(name, length, 1)
