"""Applies a function of windows to every kind of series, a few megabytes at a time."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from gaussib._arguments import Array, real_array
from gaussib._series.pieces import PIECE_VALUES, release
from gaussib._series.trials import Names, Series, Trials, as_trials

Coder = Callable[[Array], Array]
"""From (..., time, channels) to (..., time - past + 1, *code)."""


def code_series(series: Series, code: Coder, window: tuple[int, ...], names: Names) -> Any:
    """`window` is (past, channels) or (past, height, width). A list of trials gives a list."""
    past, *sample = window
    if type(series) is np.ndarray and series.dtype.kind == "f" and series.ndim > 0:
        return code(_flattened(series, sample))
    if getattr(series, "is_movie", False) is True and list(series.shape[1:]) == sample:
        series = np.asarray(series)
    trials = as_trials(series, "series", names).loaded()
    if trials.single:
        return _in_parts(trials[0], code, window, overlap=past - 1)
    if trials.is_stacked:
        is_one_movie = len(sample) > 1 and list(trials.items.shape[1:]) == sample
        return _in_parts(trials.items, code, window, overlap=past - 1 if is_one_movie else 0)
    return rejoined(trials, [_of_trial(trial, code, window) for trial in trials], past - 1)


def rejoined(trials: Trials, outputs: list[Array], lead: int = 0) -> Any:
    """From an output for each item, which lacks its first `lead` rows, to one for each of the
    user's trials, with NaN after a jump in time. One table of one trial gives one array."""
    if not trials.parts:
        return outputs[0] if trials.single else outputs
    groups: dict[int, list[Array]] = {}
    for owner, item, output in zip(trials.owners.tolist(), trials, outputs, strict=True):
        blank = np.full((item.shape[0] - len(output), *output.shape[1:]), np.nan)
        groups.setdefault(owner, []).extend([blank, output])
    joined = [np.concatenate(group)[lead:] for group in groups.values()]
    return joined if trials.listed or len(joined) > 1 else joined[0]


def _flattened(samples: Any, sample: list[int]) -> Array:
    array = real_array("series", samples)
    if array.ndim < 2:
        return array.reshape(-1, 1)
    if len(sample) > 1 and list(array.shape[-len(sample) :]) == sample:
        return array.reshape(*array.shape[: -len(sample)], math.prod(sample))
    return array


def _in_parts(series: Any, code: Coder, window: tuple[int, ...], overlap: int) -> Array:
    """Cuts the first axis: time, with an overlap, or trials, without."""
    count = series.shape[0] - overlap
    step = max(PIECE_VALUES // max(math.prod(series.shape[1:]), 1), 4 * overlap, 1)
    for first in range(0, max(count, 1), step):
        part = code(_flattened(series[first : first + step + overlap], list(window[1:])))
        release(series)
        if count <= step:
            return part
        if first == 0:
            out = np.empty((count, *part.shape[1:]))
        out[first : first + step] = part
    return out


def _of_trial(trial: Any, code: Coder, window: tuple[int, ...]) -> Array:
    past = window[0]
    if trial.shape[0] >= past:
        return _in_parts(trial, code, window, overlap=past - 1)
    return code(np.zeros((past, math.prod(window[1:]))))[:0]
