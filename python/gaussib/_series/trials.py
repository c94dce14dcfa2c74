"""Every kind of series as a sequence of trials, which are read only when they are needed."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

from gaussib._arguments import Array, real_array
from gaussib._dask import is_delayed
from gaussib._series.doubt import doubt
from gaussib._series.objects import library_of, recording_of
from gaussib._series.recording import Clock, Recording, aligned
from gaussib._series.table import Choice

Series: TypeAlias = Any
"""(time,), (time, channels), (trials, time, channels), (trials, time, height, width), or a list of
trials; as arrays, tables, labelled arrays, memory maps, Dask arrays or delayed trials."""
Names: TypeAlias = tuple[str, ...] | None

_USUAL = Choice()


class Trials(Sequence[Any]):
    """Each trial has time first, any real type, and is converted by `floats` in slices.

    A sequence from elsewhere counts as trials if it has a `sample_shape`. It may also have
    `simultaneous`, and `batches()`, which yields (trials, time, channels) arrays.
    """

    def __init__(self, items: Any, name: str, names: Names = None, *, single: bool = False) -> None:
        self.items = items
        """A list, an array with trials on its first axis, or a lazy sequence."""
        self.name = name
        self.names = names
        self.single = single
        """Whether one unbroken series was given, rather than a collection of them."""
        self.listed = False
        """Whether a list was given."""
        self.parts: list[Any] = []
        """What was given, if any of it is a table: a Recording, or an array, for each."""
        self.clock: Clock | None = None
        self.partner: Trials | None = None
        """The target that it has been aligned with."""
        self.given_rows: Array | None = None
        """If the rows of one series were put in another order, the user's number for each."""

    @cached_property
    def owners(self) -> Array:
        """For each item, the user's trial that it is part of. A jump in time splits a trial."""
        firsts = [p.is_first if isinstance(p, Recording) else [True] for p in self.parts]
        return np.cumsum(np.concatenate(firsts)) - 1 if firsts else np.arange(len(self))

    def per_stretch(self, name: str, values: Array) -> Array:
        """From a value for each of the user's trials, or one for all, to one for each item."""
        owners = self.owners
        count = int(owners.max(initial=-1)) + 1
        if values.shape not in ((), (count,)):
            raise ValueError(
                f"{name} must have one number for each of the {count} trials; found shape "
                f"{values.shape}"
            )
        return np.broadcast_to(values, count)[owners]

    def loaded(self) -> "Trials":
        """With every delayed trial computed, which may turn out to be several."""
        given = self.parts or self.items
        if not isinstance(given, list) or not any(map(is_delayed, given)):
            return self
        given = [item.compute() if is_delayed(item) else item for item in given]
        return as_trials(given[0] if self.single else given, self.name, self.names)

    @property
    def sample_shape(self) -> tuple[int, ...] | None:
        """(height, width) if samples are known to be images, else None."""
        if hasattr(self.items, "sample_shape"):
            return tuple(self.items.sample_shape) or None
        first = self.items[0] if len(self) and not self.is_stacked else self.items
        shape = () if is_delayed(first) else getattr(first, "shape", ())[1 + self.is_stacked :]
        return shape if len(shape) > 1 else None

    @property
    def simultaneous(self) -> bool:
        """Whether the trials share one clock, as a movie's patches do."""
        return bool(getattr(self.items, "simultaneous", False))

    @property
    def is_stacked(self) -> bool:
        return hasattr(self.items, "dtype")

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: Any) -> Any:
        trial = self.items[index]
        return (
            as_trials([trial.compute()], self.name, self.names)[0] if is_delayed(trial) else trial
        )

    def floats(self, samples: Any, leading: int = 1) -> Array:
        """Part of a trial as (time, channels), or with `leading` = 2 a stack of trials."""
        array = real_array(self.name, samples)
        if array.ndim == leading + 1:
            return array
        return array.reshape(*array.shape[:leading], math.prod(array.shape[leading:]))

    def arrays(self) -> Iterator[Array]:
        """Each trial as a float32 or float64 (time, channels) array, with NaN for gaps."""
        return map(self.floats, self.loaded())

    def pooled(self) -> tuple[Array, list[Array]]:
        """A float64 copy of all samples, to change in place, and each trial's view of it."""
        arrays = list(self.arrays())
        widths = {array.shape[1] for array in arrays if len(array)}
        if len(widths) != 1:
            raise ValueError(
                f"{self.name} must have samples, and the same channels in every trial; found "
                f"{sorted(widths)} channels"
            )
        pooled = np.concatenate([array for array in arrays if len(array)], dtype=np.float64)
        if np.isinf(pooled).any():
            raise ValueError(f"{self.name} holds infinity; mark a missing sample with NaN")
        return pooled, np.split(pooled, np.cumsum([len(array) for array in arrays])[:-1])


def as_trials(
    series: Series, name: str = "series", names: Names = None, choice: Choice = _USUAL
) -> Trials:
    """`name` is the argument's. Tables must have the channels `names`, if given, in any order."""
    if type(series) is np.ndarray and 1 <= series.ndim <= 2 and not series.dtype.hasobject:
        return Trials([series], name, names, single=True)
    if isinstance(series, Trials):
        return series
    if is_delayed(series):  # It claims to have every attribute.
        return Trials([series], name, names, single=True)
    if is_table(series):
        return _of_parts([_part(series, name, names, choice)], name, names, listed=False)
    if hasattr(series, "sample_shape"):
        return Trials(series, name, getattr(series, "names", names))
    if isinstance(series, Iterator) or is_array_of_arrays(series):
        series = list(series.flat if isinstance(series, np.ndarray) else series)
    if isinstance(series, Sequence) and not isinstance(series, str | bytes) and _nests(series):
        parts = []
        for item in series:
            for trial in item if _is_list_of_arrays(item) else [item]:
                parts.append(part := _part(trial, name, names, choice))
                names = names or _names_of(part)
        return _of_parts(parts, name, names, listed=True)
    if getattr(series, "is_movie", False):
        raise ValueError(
            f"{name} is a movie, (time, height, width), whose frames would be taken for trials; "
            f"pass gaussib.movies.patches(frames, size=...), or [frames] to fit whole frames"
        )
    array = _part(series, name, names, choice)
    if len(array.shape) > 4:
        raise ValueError(
            f"{name} must be (time,), (time, channels), (trials, time, channels) or (trials, time, "
            f"height, width); found shape {array.shape}"
        )
    single = len(array.shape) <= 2
    return Trials([array] if single else array, name, names, single=single)


def as_pair(
    series: Series,
    target: Series,
    names: Names = None,
    target_names: Names = None,
    choice: Choice = _USUAL,
) -> tuple[Trials, Trials | None]:
    """A series and its target, if it has one, with their rows matched by time or by index."""
    x = as_trials(series, "series", names, choice)
    if target is None:
        return x, None
    if x.clock and library_of(series) == library_of(target) == "pandas":
        # With one index, the series' clock orders the target too.
        choice = choice._replace(paired=choice.paired or series.index.equals(target.index))
    y = as_trials(target, "target", target_names, choice)
    if not (x.parts or y.parts) or x.partner is y:
        return x, y
    xs, ys = (side.parts or ([side.items] if side.is_stacked else side.items) for side in (x, y))
    if len(xs) != len(ys) or not (isinstance(xs, list) and isinstance(ys, list)):
        return x, y
    matched = zip((x, y), zip(*map(aligned, xs, ys), strict=True), strict=True)
    x, y = (_of_parts(list(new), old.name, old.names, old.listed) for old, new in matched)
    x.partner = y
    return x, y


def loaded_pair(
    series: Series, target: Series, names: Names = None
) -> tuple[Trials, Trials | None]:
    """As `as_pair`, for the calls that hold all samples in memory."""
    x, y = as_pair(series, target, names)
    return as_pair(x.loaded(), None if y is None else y.loaded())


def _of_parts(parts: list[Any], name: str, names: Names, listed: bool) -> Trials:
    trials = Trials([], name, names)
    for part in parts:
        if isinstance(part, Recording):
            trials.parts, trials.names = parts, trials.names or _names_of(part)
            if clock := part.clock:
                trials.clock = trials.clock.then(clock) if trials.clock else clock
            items = part.trials
        else:
            items = [part] if listed or is_delayed(part) or len(part.shape) < 3 else part
        if len(parts) == 1:
            trials.items = items
        else:
            trials.items.extend(items)
    if len(trials) > 1 and isinstance(parts[0], Recording):
        _require_no_id(parts[0], trials)
    trials.listed = listed
    trials.single = not (listed or trials.is_stacked) and len(trials) == 1
    return trials


def _require_no_id(first: Recording, trials: Trials) -> None:
    """A column that is constant in one table shows as an id only beside the others."""
    are_tables = all(
        isinstance(p, Recording) and p.channels == first.channels for p in trials.parts
    )
    for name in first.unchosen if are_tables else ():
        place, levels = first.channels.index(name), set()
        for column in (t[:, place] for t in trials.items if len(t)):
            if column[0] != column[-1] or (column != column[0]).any():
                break
            levels.add(float(column[0]))
        else:
            if len(levels) > 1:
                raise doubt(name, "is constant within each trial, as an id would be")


def is_table(value: Any) -> bool:
    return isinstance(value, Recording) or library_of(value) is not None


def _names_of(part: Any) -> Names:
    return part.channels if isinstance(part, Recording) and part.named else None


def _is_list_of_arrays(item: Any) -> bool:
    """Of trials, and not of the rows of one."""
    return isinstance(item, list | tuple) and any(
        len(getattr(i, "shape", ())) > 1 for i in item[:1] if not is_delayed(i)
    )


def is_array_of_arrays(series: Any) -> bool:
    """As MATLAB's cells are, in a row or a column."""
    is_of_objects = isinstance(series, np.ndarray) and series.dtype.hasobject and series.ndim > 0
    return is_of_objects and 0 < series.size == max(series.shape) and np.ndim(series.flat[0]) > 0


def _nests(items: Sequence[Any]) -> bool:
    """Whether these are trials. Nested lists of equal lengths are the rows of one array instead."""
    if not items or is_delayed(items[0]) or is_table(items[0]) or _is_list_of_arrays(items[0]):
        return True
    if isinstance(items[0], list | tuple):
        return any(not isinstance(i, list | tuple) or len(i) != len(items[0]) for i in items)
    return len(getattr(items[0], "shape", ())) > 0


def _part(trial: Any, name: str, names: Names, choice: Choice) -> Any:
    if is_delayed(trial):
        return trial
    if is_table(trial):
        return _matched(trial, name, names, choice)
    if not (hasattr(trial, "shape") and hasattr(trial, "dtype")):
        trial = real_array(name, trial)
    if len(trial.shape) == 0:
        raise ValueError(f"{name} must have time as its first axis; found the one value {trial}")
    if math.isnan(sum(trial.shape)):
        raise ValueError(f"{name} has chunks of unknown size; call its compute_chunk_sizes() first")
    return trial


def _matched(table: Any, name: str, expected: Names, choice: Choice) -> Recording:
    try:
        found = table if isinstance(table, Recording) else recording_of(table, choice, expected)
    except ValueError as error:
        hint = f". Pass gaussib.read({name}, ...) with that option" if "=" in str(error) else ""
        raise ValueError(f"{name}: {error}{hint}") from None
    names = _names_of(found)
    if expected is None or names is None or names == expected:
        return found
    if sorted(names) != sorted(expected) or len(set(names)) < len(names):
        raise ValueError(f"{name} must have the columns {list(expected)}; found {list(names)}")
    order = [names.index(each) for each in expected]
    return replace(found, values=found.values[..., order], channels=expected)
