"""Other libraries' tables and labelled arrays as a `Table`. None of the libraries is imported."""

import re
from functools import lru_cache
from typing import Any

import numpy as np

from gaussib._arguments import Array
from gaussib._series import patterns
from gaussib._series.columns import NO_NAME
from gaussib._series.interpret import interpret
from gaussib._series.recording import Recording
from gaussib._series.table import Choice, Table

_SHORT_TABLE = 10_000  # rows
_CHANNEL_AXIS = re.compile(r"ch(an(nel)?)?s?|variables?|sensors?|features?", re.IGNORECASE)


def library_of(value: Any) -> str | None:
    """Which one the value belongs to, if it is a table or a labelled array."""
    return _library(type(value))  # type: ignore[arg-type]


@lru_cache(maxsize=256)
def _library(kind: type) -> str | None:
    homes = {base.__module__.partition(".")[0] for base in kind.__mro__}
    if "xarray" in homes and hasattr(kind, "coords"):
        return "xarray"
    if "mne" in homes and hasattr(kind, "get_data"):
        return "mne"
    if hasattr(kind, "iloc") or (hasattr(kind, "npartitions") and hasattr(kind, "loc")):
        return "pandas" if "pandas" in homes else "dask"
    return "arrow" if hasattr(kind, "__arrow_c_stream__") else None


def recording_of(value: Any, choice: Choice, known: tuple[str, ...] | None = None) -> Recording:
    """The columns that are `known` to be channels are not put in doubt."""
    if library_of(value) == "pandas" and _has_default_index(value):
        # The usual table, of measurements alone, needs no more thought.
        names, array = _names(value), _floats(value)
        if array is not None and (
            names == known or value.ndim == 1 or (_are_plain(names) and patterns.wanders(array))
        ):
            return Recording(array, names, any(names), index=value.index)
    table = table_of(value)
    return interpret(table, choice._replace(keep=[n for n in known or () if n in table.names]))


def table_of(value: Any) -> Table:
    adapters = {"pandas": _of_pandas, "arrow": _of_arrow, "xarray": of_xarray, "mne": of_mne}
    library = str(library_of(value))
    return _of_pandas(value.compute()) if library == "dask" else adapters[library](value)


def _has_default_index(frame: Any) -> bool:
    return type(frame.index).__name__ == "RangeIndex" and frame.index.name is None


@lru_cache(maxsize=64)
def _are_plain(names: tuple[str, ...]) -> bool:
    telling = patterns.TIME_NAME, patterns.TRIAL_NAME, patterns.ID_NAME, NO_NAME
    return not any(pattern.fullmatch(name) for name in filter(None, names) for pattern in telling)


def _names(frame: Any) -> tuple[str, ...]:
    labels = frame.columns.tolist() if frame.ndim == 2 else [frame.name or 0]
    return ("",) * len(labels) if labels == list(range(len(labels))) else tuple(map(str, labels))


def _floats(frame: Any) -> Array | None:
    """All columns at once, if they are plain numbers."""
    # Asking a short table for its dtypes takes far longer than to fit it.
    kinds = frame.dtypes if frame.ndim == 2 and len(frame) > _SHORT_TABLE else ()
    if not all(isinstance(kind, np.dtype) and kind.kind in "fiu" for kind in kinds):
        return None
    array: Array = frame.to_numpy()
    return None if array.dtype.kind not in "fiu" else array[:, None] if array.ndim == 1 else array


def _of_pandas(frame: Any) -> Table:
    if (array := _floats(frame)) is not None:
        columns = list(array.T)
    else:
        columns = [_cells(frame)] if frame.ndim == 1 else [_cells(c) for _, c in frame.items()]
    table = Table(list(_names(frame)), columns, array, pandas_index=frame.index)
    if not _has_default_index(frame):
        levels = map(frame.index.get_level_values, range(frame.index.nlevels))
        table.index = [
            ("" if level.name is None else str(level.name), _cells(level)) for level in levels
        ]
    return table


def _cells(column: Any) -> Any:
    """Of a pandas column or index."""
    kind = column.dtype
    if isinstance(kind, np.dtype) and kind.kind in "fiubMm":
        return column.to_numpy()
    if kind.kind in "fiub":
        return column.to_numpy(np.float64, na_value=np.nan)
    if kind.kind == "c":
        raise TypeError(f"a series must hold real numbers; found {kind} in column {column.name!r}")
    if kind.name.startswith("period"):
        return column.array.to_timestamp().to_numpy()
    if kind.kind in "Mm":
        import pyarrow as pa

        return pa.chunked_array([pa.array(column)])
    return column.to_numpy(object, na_value=None).tolist()


def _of_arrow(value: Any) -> Table:
    import pyarrow as pa

    if hasattr(value, "to_frame"):
        value = value.to_frame()
    return Table.of_arrow(pa.table({"": value} if isinstance(value, pa.ChunkedArray) else value))


def of_xarray(data: Any) -> Table:
    """Trials and time are the axes so named, or with dates. The other axes are a sample's."""
    if hasattr(data, "data_vars"):
        return of_xarray(_stacked(data))
    dims = list(data.dims)
    dated = [d for d in dims if data[d].dtype.kind in "Mm"]
    timed = dated or [d for d in dims if patterns.TIME_NAME.fullmatch(str(d))]
    trials = [d for d in dims if patterns.TRIAL_NAME.fullmatch(str(d)) and d not in timed[:1]]
    channels = [d for d in dims if _CHANNEL_AXIS.fullmatch(str(d))]
    others = [d for d in dims if d not in (*timed[:1], *trials, *channels)]
    if not timed and not others:
        raise ValueError(f"a series needs an axis of time; found {tuple(dims)}, so name one 'time'")
    time = timed[0] if timed else others.pop(len(dims) > 2 and len(others) > 1 and not trials)
    if channels or (len(dims) > 2 and time not in (dims[0], dims[-1]) and not trials):
        trials += [d for d in others if channels or dims.index(d) < dims.index(time)]
    sample = [d for d in dims if d != time and d not in trials]
    array = data.transpose(*trials, time, *sample).data
    shape = array.shape[len(trials) + 1 :] or (1,)
    shape = shape if len(shape) < 3 else (int(np.prod(shape)),)
    array = array.reshape(*[-1] * bool(trials or shape[1:]), data.sizes[time], *shape)
    names = [""] * shape[-1] if sample else [str(data.name or "")]
    if len(sample) == 1 and sample[0] in data.coords:
        names = list(map(str, data[sample[0]].values.tolist()))
    table = Table.of_channels(names, array)
    if time in data.coords and data[time].dtype.kind in "fiuMm":
        unit = data[time].attrs.get("units")
        table.index = [(f"{time} ({unit})" if unit else str(time), data[time].values)]
    return table


def _stacked(dataset: Any) -> Any:
    """A Dataset's variables as the channels of one array."""
    arrays = {k: v for k, v in dataset.data_vars.items() if v.ndim and v.dtype.kind in "fiub"}
    arrays = {k: v for k, v in arrays.items() if not re.search("_b(ou)?nds$", str(k))}
    if len({frozenset(array.dims) for array in arrays.values()}) != 1:
        found = ", ".join(f"{name} {array.dims}" for name, array in arrays.items())
        raise ValueError(f"its variables differ in their axes; choose with variable= among {found}")
    return next(iter(arrays.values())) if len(arrays) == 1 else dataset[[*arrays]].to_array()


def of_mne(data: Any) -> Table:
    """Raw, Epochs or Evoked, without trigger channels and what is marked as bad."""
    kinds = dict(zip(data.ch_names, data.get_channel_types(), strict=True))
    names = [name for name in kinds if kinds[name] != "stim" and name not in data.info["bads"]]
    picks, is_raw = [data.ch_names.index(name) for name in names], hasattr(data, "n_times")
    options = {"reject_by_annotation": "NaN", "verbose": False} if is_raw else {}
    array = data.get_data(picks, **options).swapaxes(-1, -2)
    table = Table.of_channels(names, array, 1 / data.info["sfreq"])
    if left := [name for name in kinds if name not in names]:
        table.notes.append(f"left out triggers and bad channels: {', '.join(left)}")
    marks = (
        [m["onset"] for m in data.annotations if "boundary" in m["description"]] if is_raw else []
    )
    if marks:  # where recordings were joined
        joins = data.time_as_index(np.subtract(marks, data.first_time), use_rounding=True)
        table.index = [("run", np.searchsorted(joins, np.arange(len(array)), "right"))]
    return table
