"""A series as one flat array of samples, which is what the core's window matrices view."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import as_strided

from gaussib._arguments import Array, real_array
from gaussib._core import learning, require_memory
from gaussib._series.fills import FillValues
from gaussib._series.outliers import NO_OUTLIERS, Outliers, channel_names, warn_of
from gaussib._series.screening import Screening, located, screened
from gaussib._series.trials import Series, Trials, loaded_pair
from gaussib.movies import Patches

_LARGEST = 1e150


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
        _require_room(math.prod(shape) * int(lengths.sum()))
        values = np.empty((math.prod(shape), lengths.sum()))
        np.concatenate([array.T for array in arrays if len(array)], axis=1, out=values)
        mean = _centre(values, trials.name)
        strides = tuple(values.shape[1] * math.prod(shape[i + 1 :]) for i in range(len(shape)))
        starts = np.cumsum(lengths) - lengths
        movie = trials.items if isinstance(trials.items, Patches) else None
        return cls(
            values.ravel(),
            shape,
            strides,
            starts,
            lengths,
            mean.reshape(shape),
            trials.names,
            movie,
        )

    @classmethod
    def of_patches(cls, patches: Patches) -> "Signal":
        """Pixel after pixel, so that patches share them."""
        time, _, width = patches.frames.shape
        _require_room(patches.frames.size)
        values = np.array(np.moveaxis(patches.frames, 0, -1), np.float64, order="C").reshape(1, -1)
        level = _centre(values, "frames")
        mean = np.full(patches.sample_shape, level.item())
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

    def gaps(self) -> Array:
        """For each place, a number that is NaN if the sample there has a missing value."""
        return np.asarray(self.samples.max(axis=tuple(range(1, 1 + len(self.shape)))))

    def matrix(self, taps: int, starts: Array, counts: Array) -> learning.WindowMatrix:
        return learning.WindowMatrix(self.values, self.offsets, taps, starts, counts)


class Signals(NamedTuple):
    """The input and the target, with each trial in the same place in both."""

    x: Signal
    y: Signal
    outliers: Outliers


def signals(series: Series, target: Series, screening: Screening) -> Signals:
    """Warns the caller's caller of outliers."""
    x, y = loaded_pair(series, target)
    if isinstance(x.items, Patches):  # Their pixels are shared, and should not be copied for each.
        declared = screening.suited_to(x)
        x = Trials(blanked(x.items, FillValues(declared.missing)), x.name)
        y, found = None if y is None else screened(y, None, declared)[0], NO_OUTLIERS
    else:
        given = x
        x, y, found = screened(x, y, screening)
        found = located(found, given)
    warn_of(found, channel_names(x.names, None if y is None else y.names), stacklevel=3)
    if y is None:
        signal = Signal.of(x)
        return Signals(signal, signal, found)
    return Signals(Signal.of_trials(x), Signal.of_trials(y), found)


def blanked(patches: Patches, fills: FillValues) -> Patches:
    """With NaN for the declared values."""
    if not fills.missing:
        return patches
    frames = FillValues(fills.missing).blanked(real_array("frames", patches.frames))
    return Patches(frames, patches.sample_shape, patches.stride, patches.cuts)


def _require_room(values: int) -> None:
    require_memory(values, "a float64 copy of the series", "use a part of it")


def _centre(values: Array, name: str) -> Array:
    """Centres each row in place, and returns the means."""
    lowest, highest = (extreme.reduce(values, axis=1) for extreme in (np.fmin, np.fmax))
    if np.isinf(lowest).any() or np.isinf(highest).any():
        raise ValueError(f"{name} holds infinity; mark missing samples with NaN")
    if (lowest < -_LARGEST).any() or (highest > _LARGEST).any():
        raise ValueError(f"{name} holds samples beyond {_LARGEST:g}, whose squares overflow")
    mean: Array = values.mean(axis=1)
    for row in np.flatnonzero(np.isnan(mean)):
        mean[row] = 0 if np.isnan(lowest[row]) else np.nanmean(values[row])
    values -= mean[:, None]
    return mean
