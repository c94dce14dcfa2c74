"""Given filters: their shape, and their output on a series."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gaussib._arguments import Array, real_array
from gaussib._core import learning
from gaussib._learning.signal import Signal, blanked
from gaussib._series.coding import code_series
from gaussib._series.fills import FillValues
from gaussib._series.trials import Names, Series
from gaussib.movies import Patches


def filter_stack(name: str, filters: Any, shape: tuple[int, ...]) -> Array:
    """(count, past, *shape), from that or one filter. One channel needs no axes."""
    given = real_array(name, filters)
    if not np.isfinite(given).all():
        raise ValueError(f"{name} holds NaN or infinity")
    pixels = math.prod(shape)
    for sample in (shape, (pixels,), *([(1, 1), ()] if pixels == 1 else [])):
        axes = given.ndim - len(sample)
        if axes in (1, 2) and given.shape[axes:] == sample and given.shape[axes - 1]:
            count = len(given) if axes == 2 else 1
            return given.reshape(count, given.shape[axes - 1], *shape).astype(np.float64)
    raise ValueError(
        f"{name} must be shaped (past, {', '.join(map(str, shape))}), as the series' samples, "
        f"with an axis before that for several; found {given.shape}"
    )


def filter_samples(name: str, samples: Array, filters: Array, mean: Array) -> Array:
    """filters (window - mean), from (..., time, channels) to (..., whole windows, count)."""
    count, past = filters.shape[:2]
    if np.isinf(samples).any():
        raise ValueError(f"{name} holds infinity; mark missing samples with NaN")
    means = mean.reshape(1, -1).repeat(past, axis=0)
    return learning.filter_trials(samples, filters.reshape(count, -1), means, past)


def filter_series(
    series: Series,
    filters: Array,
    mean: Array,
    names: Names,
    fills: FillValues,
    finish: Callable[[Array], Array],
) -> Any:
    """`filter_samples` and then `finish`, on every kind of series."""
    count, past = filters.shape[:2]
    if not (
        isinstance(series, Patches)
        and series.sample_shape == mean.shape
        and not series.cuts
        and len(series.frames) >= past
    ):
        return code_series(
            series,
            lambda samples: finish(filter_samples("series", fills.blanked(samples), filters, mean)),
            filters.shape[1:],
            names,
        )
    signal = Signal.of_patches(blanked(series, fills))  # Overlapping patches share pixels there.
    windows = signal.matrix(past, signal.starts, signal.lengths - past + 1)
    code = windows.apply(filters.reshape(count, -1), 0)
    code += filters.sum(axis=1).reshape(count, -1) @ (signal.mean - mean).ravel()
    return finish(code.reshape(len(series), -1, count))
