"""A series as one flat array of samples, which is what the core's window matrices view."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import as_strided

from gaussib._arguments import Array
from gaussib._core import learning, require_memory
from gaussib._series.trials import Series, Trials, as_trials
from gaussib.movies import Patches

_LARGEST = 1e150
_PROBES = np.arange(2048) * (math.sqrt(5) - 1) / 2 % 1  # even, and in step with no rhythm


@dataclass(frozen=True)
class Signal:
    """Centred samples, with time running fastest. Trial i is samples[starts[i]:][:lengths[i]]."""

    values: Array
    tamed: Array
    """The same with far outliers clipped, since one of them can ruin a covariance."""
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
        mean, tamed = _centre(values, trials.name)
        strides = tuple(values.shape[1] * math.prod(shape[i + 1 :]) for i in range(len(shape)))
        starts = np.cumsum(lengths) - lengths
        movie = trials.items if isinstance(trials.items, Patches) else None
        return cls(
            values.ravel(),
            tamed.ravel(),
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
        level, tamed = _centre(values, "frames")
        mean = np.full(patches.sample_shape, level.item())
        rows, columns = patches.stride * np.indices(patches.positions).reshape(2, -1)
        first, after = np.transpose(patches.shots)
        starts = np.add.outer(first, (rows * width + columns) * time).ravel()
        lengths = np.repeat(after - first, len(rows))
        strides = (width * time, time)
        return cls(
            values.ravel(), tamed.ravel(), mean.shape, strides, starts, lengths, mean, None, patches
        )

    @property
    def offsets(self) -> list[int]:
        places = np.indices(self.shape).reshape(len(self.shape), -1)
        return list((self.strides @ places).tolist())

    @property
    def tamed_samples(self) -> Array:
        """A view of all trials and what lies between them, (time, *shape)."""
        shape = (len(self.values) - self.offsets[-1], *self.shape)
        return as_strided(self.tamed, shape, [8 * s for s in (1, *self.strides)], writeable=False)

    @cached_property
    def bounded(self) -> Array:
        """The values, with only glitches clipped. A lone point has the same entropy wherever it
        lies, but the error of its gradient grows with its distance."""
        if np.may_share_memory(self.values, self.tamed):
            return self.values
        return self.values.clip(-200 * np.abs(self.tamed), 200 * np.abs(self.tamed))

    def matrix(
        self, taps: int, starts: Array, counts: Array, bounded: bool = False
    ) -> learning.WindowMatrix:
        values = self.bounded if bounded else self.values
        return learning.WindowMatrix(values, self.offsets, taps, starts, counts)


def signals(series: Series, target: Series) -> tuple[Signal, Signal]:
    """The input and the target, with each trial in the same place in both."""
    if target is None:
        signal = Signal.of(as_trials(series))
        return signal, signal
    return Signal.of_trials(as_trials(series)), Signal.of_trials(as_trials(target, "target"))


def _require_room(values: int) -> None:
    require_memory(values, "a float64 copy of the series", "use a part of it")


def _centre(values: Array, name: str) -> tuple[Array, Array]:
    """Centres each row in place. Returns the means, and the rows with outliers clipped."""
    lowest, highest = (extreme.reduce(values, axis=1) for extreme in (np.fmin, np.fmax))
    if np.isinf(lowest).any() or np.isinf(highest).any():
        raise ValueError(f"{name} holds infinity; mark missing samples with NaN")
    if (lowest < -_LARGEST).any() or (highest > _LARGEST).any():
        raise ValueError(f"{name} holds samples beyond {_LARGEST:g}, whose squares overflow")
    low, high = _fences(values)
    tamed = values
    if (lowest < low).any() or (highest > high).any():
        tamed = values.clip(low[:, None], high[:, None])
    mean: Array = tamed.mean(axis=1)
    for row in np.flatnonzero(np.isnan(mean)):
        mean[row] = 0 if np.isnan(lowest[row]) else np.nanmean(tamed[row])
    values -= mean[:, None]
    if tamed is not values:
        tamed -= mean[:, None]
    return mean, tamed


def _fences(values: Array) -> tuple[Array, Array]:
    """The central 98% of each row, widened by five times itself on each side."""
    length = values.shape[1]
    probes = values if length <= len(_PROBES) else values[:, (_PROBES * length).astype(np.intp)]
    ordered = np.sort(probes, axis=1)  # NaN comes last.
    last = np.maximum(np.isfinite(ordered).sum(axis=1) - 1, 0)
    rows, tail = np.arange(len(values)), (last + 99) // 100
    low, high = ordered[rows, tail], ordered[rows, last - tail]
    margin = np.where(high > low, 5 * (high - low), np.inf)
    return np.fmax(low - margin, -np.inf), np.fmin(high + margin, np.inf)
