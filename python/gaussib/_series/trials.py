"""Every kind of series as a sequence of trials, which are read only when they are needed."""

import math
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from gaussib._arguments import Array, real_array
from gaussib._dask import is_delayed

Series: TypeAlias = Any
"""(time,), (time, channels), (trials, time, channels), (trials, time, height, width), or a list of
trials; as arrays, pandas objects, memory maps, Dask arrays or delayed trials."""
Names: TypeAlias = tuple[str, ...] | None

_SHORT_TABLE = 10_000  # rows


class Trials(Sequence[Any]):
    """Each trial has time first, any real type, and is converted by `floats` in slices.

    A sequence from elsewhere counts as trials if it has a `sample_shape`. It may also have
    `simultaneous`, `redundancy`, and `batches()`, which yields (trials, time, channels) arrays.
    """

    def __init__(self, items: Any, name: str, names: Names = None, *, single: bool = False) -> None:
        self.items = items
        """A list, an array with trials on its first axis, or a lazy sequence."""
        self.name = name
        self.names = names
        self.single = single
        """Whether one series was given, rather than a collection of them."""

    @property
    def sample_shape(self) -> tuple[int, ...] | None:
        """(height, width) if samples are images, else None."""
        if hasattr(self.items, "sample_shape"):
            return tuple(self.items.sample_shape) or None
        shape = self[0].shape[1:] if len(self) else ()
        return shape if len(shape) > 1 else None

    @property
    def redundancy(self) -> float | None:
        """If the trials share one clock, about how many of them hold each sample; else None."""
        simultaneous = getattr(self.items, "simultaneous", False)
        return getattr(self.items, "redundancy", 1.0) if simultaneous else None

    @property
    def is_stacked(self) -> bool:
        return hasattr(self.items, "dtype")

    def __len__(self) -> int:
        return len(self.items)

    def __getitem__(self, index: Any) -> Any:
        trial = self.items[index]
        if is_delayed(trial):
            trial, self.names = _read_trial(trial.compute(), self.name, self.names)
        return trial

    def floats(self, samples: Any, leading: int = 1) -> Array:
        """Part of a trial as (time, channels), or with `leading` = 2 a stack of trials."""
        array = real_array(self.name, samples)
        if array.ndim == leading + 1:
            return array
        return array.reshape(*array.shape[:leading], math.prod(array.shape[leading:]))

    def arrays(self) -> Iterator[Array]:
        """Each trial as a float32 or float64 (time, channels) array, with NaN for gaps."""
        return (self.floats(self[i]) for i in range(len(self)))


def as_trials(series: Series, name: str = "series", names: Names = None) -> Trials:
    """`name` is the argument's. Tables must have the columns `names`, if given, in any order."""
    if type(series) is np.ndarray and 1 <= series.ndim <= 2:
        return Trials([series], name, names, single=True)
    if isinstance(series, Trials):
        return series
    if is_delayed(series):  # It claims to have every attribute.
        return Trials([series], name, names, single=True)
    if hasattr(series, "sample_shape"):
        return Trials(series, name, getattr(series, "names", names))
    if isinstance(series, Iterator) or _is_ragged_array(series):
        series = list(series)
    if isinstance(series, Sequence) and not isinstance(series, str | bytes) and _nests(series):
        return _listed(series, name, names)
    array, names = _read_trial(series, name, names)
    if len(array.shape) > 4:
        raise ValueError(
            f"{name} must be (time,), (time, channels), (trials, time, channels) or (trials, time, "
            f"height, width); found shape {array.shape}"
        )
    single = len(array.shape) <= 2
    return Trials([array] if single else array, name, names, single=single)


def _listed(series: Iterable[Any], name: str, names: Names) -> Trials:
    trials = []
    for trial in series:
        if not is_delayed(trial):
            trial, names = _read_trial(trial, name, names)
        trials.append(trial)
    return Trials(trials, name, names)


def _is_ragged_array(series: Any) -> bool:
    is_of_objects = isinstance(series, np.ndarray) and series.dtype.kind == "O"
    return is_of_objects and series.ndim == 1 and len(series) > 0 and np.ndim(series[0]) > 0


def _nests(items: Sequence[Any]) -> bool:
    """Whether these are trials. Nested lists of equal lengths are the rows of one array instead."""
    if not items:
        return True
    if isinstance(items[0], list | tuple):
        return any(not isinstance(i, list | tuple) or len(i) != len(items[0]) for i in items)
    return is_delayed(items[0]) or len(getattr(items[0], "shape", ())) > 0


def _read_trial(trial: Any, name: str, names: Names) -> tuple[Any, Names]:
    pandas, frames = sys.modules.get("pandas"), sys.modules.get("dask.dataframe")
    if frames is not None and isinstance(trial, frames.DataFrame | frames.Series):
        trial = trial.compute()
    if pandas is not None and isinstance(trial, pandas.DataFrame | pandas.Series):
        return _read_table(trial if trial.ndim == 2 else trial.to_frame(), name, names, pandas)
    if not (hasattr(trial, "shape") and hasattr(trial, "dtype")):
        trial = real_array(name, trial)
    if len(trial.shape) == 0:
        raise ValueError(f"{name} must have time as its first axis; found the one value {trial}")
    if math.isnan(sum(trial.shape)):
        raise ValueError(f"{name} has chunks of unknown size; call its compute_chunk_sizes() first")
    return trial, names


def _read_table(table: Any, name: str, expected: Names, pandas: Any) -> tuple[Array, Names]:
    columns = table.columns.tolist()
    names = expected if columns == list(range(len(columns))) else tuple(map(str, columns))
    array = _numbers(table, name, pandas)
    if expected is None or names is None or names == expected:
        return array, names
    if sorted(names) != sorted(expected) or len(set(names)) < len(names):
        raise ValueError(f"{name} must have the columns {list(expected)}; found {list(names)}")
    return array[:, [names.index(each) for each in expected]], expected


def _numbers(table: Any, name: str, pandas: Any) -> Any:
    # Asking a short table for its dtypes takes far longer than to fit it.
    if len(table) <= _SHORT_TABLE and (array := table.to_numpy()).dtype.kind == "f":
        return array
    for column, dtype in table.dtypes.items():
        if dtype.kind not in "fiub" and (dtype != np.dtype(object) or _has_text(table[column])):
            raise TypeError(
                f"{name} must hold real numbers; found {dtype} in column {column!r}, so drop that "
                f"column or make it the index"
            )
    if all(dtype == np.float32 for dtype in table.dtypes):
        return table.to_numpy()
    if any(dtype == np.dtype(object) for dtype in table.dtypes):
        table = table.apply(pandas.to_numeric)
    return table.to_numpy(np.float64, na_value=np.nan)


def _has_text(column: Any) -> bool:
    return any(isinstance(cell, str | bytes) for cell in np.ravel(column))
