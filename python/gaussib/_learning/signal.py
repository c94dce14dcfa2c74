"""A series as one flat array of samples, which is what the core's window matrices view."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import as_strided

from gaussib._arguments import Array, real_array
from gaussib._core import learning
from gaussib._recordings.series import Series, Trials, as_trials
from gaussib.movies import Patches


@dataclass(frozen=True)
class Signal:
    """Centred samples, with time running fastest. Trial i is samples[starts[i]:][:lengths[i]]."""

    values: Array
    shape: tuple[int, ...]
    """Of one sample."""
    strides: tuple[int, ...]
    """Along a sample's axes, in values."""
    starts: Array
    lengths: Array
    mean: Array
    names: tuple[str, ...] | None
    movie: Patches | None
    """The patches that the trials are, if they are any."""

    @classmethod
    def of(cls, trials: Trials) -> "Signal":
        items = trials.items
        return cls.of_patches(items) if isinstance(items, Patches) else cls.of_trials(trials)

    @classmethod
    def of_trials(cls, trials: Trials) -> "Signal":
        """Channel after channel, each with its trials end to end."""
        arrays = list(trials.arrays())
        lengths = np.array([len(array) for array in arrays], np.int64)
        found = {array.shape[1] for array in arrays if len(array)}
        if len(found) != 1 or 0 in found:
            raise ValueError(
                f"{trials.name} must have samples, with the same channels in every trial; found "
                f"{lengths.sum()} samples of {sorted(found)} channels"
            )
        shape = trials.sample_shape or tuple(found)
        values = np.empty((math.prod(shape), lengths.sum()))
        np.concatenate([array.T for array in arrays if len(array)], axis=1, out=values)
        mean = _centre(values, trials.name).reshape(shape)
        strides = tuple(values.shape[1] * math.prod(shape[i + 1 :]) for i in range(len(shape)))
        starts = np.cumsum(lengths) - lengths
        movie = trials.items if isinstance(trials.items, Patches) else None
        return cls(values.ravel(), shape, strides, starts, lengths, mean, trials.names, movie)

    @classmethod
    def of_patches(cls, patches: Patches) -> "Signal":
        """Pixel after pixel, so that patches share them."""
        time, _, width = patches.frames.shape
        values = np.array(np.moveaxis(patches.frames, 0, -1), np.float64, order="C").reshape(1, -1)
        mean = np.full(patches.sample_shape, _centre(values, "frames").item())
        rows, columns = patches.stride * np.indices(patches.positions).reshape(2, -1)
        first, after = np.transpose(patches.shots)
        starts = np.add.outer(first, (rows * width + columns) * time).ravel()
        lengths = np.repeat(after - first, len(rows))
        strides = (width * time, time)
        return cls(values.ravel(), mean.shape, strides, starts, lengths, mean, None, patches)

    @property
    def offsets(self) -> list[int]:
        places = np.indices(self.shape).reshape(len(self.shape), -1)
        return list((self.strides @ places).tolist())

    @property
    def samples(self) -> Array:
        """A view of all trials and what lies between them, (time, *shape)."""
        shape = (len(self.values) - self.offsets[-1], *self.shape)
        return as_strided(self.values, shape, [8 * s for s in (1, *self.strides)], writeable=False)

    def matrix(self, taps: int, starts: Array, counts: Array) -> learning.WindowMatrix:
        return learning.WindowMatrix(self.values, self.offsets, taps, starts, counts)


def signals(series: Series, target: Series) -> tuple[Signal, Signal]:
    """The input and the target, with each trial in the same place in both."""
    if target is None:
        signal = Signal.of(as_trials(series))
        return signal, signal
    return Signal.of_trials(as_trials(series)), Signal.of_trials(as_trials(target, "target"))


def _centre(values: Array, name: str) -> Array:
    """Takes each row's mean off, in place."""
    if np.isinf(values).any():
        raise ValueError(f"{name} holds infinity; mark missing samples with NaN")
    known = ~np.isnan(values)
    mean: Array = values.sum(axis=1, where=known) / np.maximum(known.sum(axis=1), 1)
    values -= mean[:, None]
    return mean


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


def filter_series(
    series: Series, filters: Array, mean: Array, finish: Callable[[Array], Array]
) -> Any:
    """finish(filters (window - mean)) for every whole window of each trial, (windows, count).

    The results are arranged as the trials were: alone, in one array, or in a list.
    """
    trials = as_trials(series)
    signal = Signal.of(trials)
    count, past = filters.shape[:2]
    if signal.mean.size != mean.size:
        raise ValueError(
            f"series must have {mean.size} channels, with time as the first axis; "
            f"found {signal.mean.size}"
        )
    counts = np.maximum(signal.lengths - past + 1, 0)
    if not counts.any():
        raise ValueError(
            f"series must have at least past = {past} samples; found {signal.lengths.max()}"
        )
    windows = signal.matrix(past, signal.starts[counts > 0], counts[counts > 0])
    code = windows.apply(filters.reshape(count, -1), 0)
    code += filters.sum(axis=1).reshape(count, -1) @ (signal.mean.ravel() - mean.ravel())
    code = finish(code)
    if trials.single:
        return code
    if np.all(counts == counts[0]):
        return code.reshape(len(counts), -1, *code.shape[1:])
    return np.split(code, np.cumsum(counts)[:-1])
