"""From a file to the trials that `fit` takes, with an account of every column."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile
from pathlib import Path

import numpy as np

from gaussib._arguments import Array
from gaussib._display import counted, listed
from gaussib._files.arrays import read_array_table
from gaussib._files.arrow import read_parquet
from gaussib._files.cells import Kind
from gaussib._files.columns import Column, complaint, numbers_of, parse_columns
from gaussib._files.guards import naming, require_file
from gaussib._files.table import Cells, ReadOptions, Table, numbered, require_time_first, tidy
from gaussib._files.text import read_text
from gaussib._files.time_axis import TimeAxis, find_time_axis
from gaussib._files.workbook import read_workbook

_READERS: dict[str, Callable[[Path, ReadOptions], Table]] = {
    **dict.fromkeys((".npy", ".npz", ".mat"), read_array_table),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
}
_SUMMARY = re.compile(
    r"(?:(?:grand )?total|sum|mean|average|median|min|max|sd|std|stdev|sem)s?:?", re.IGNORECASE
)
_REMEDY = "correct or empty the cell, or leave the column out with --exclude"
NO_TIME = "none"


@dataclass(frozen=True)
class Selection:
    """Columns by name, or by number from 1."""

    columns: Sequence[str] = ()
    target: Sequence[str] = ()
    exclude: Sequence[str] = ()
    time: str | None = None
    paired: bool = False
    """Each row is a sample of its own, so their order means nothing."""


@dataclass
class Recording:
    path: Path
    channels: list[str]
    target_channels: list[str]
    trials: list[Array]
    """Stretches of (time, channels) without a jump in time, oldest first."""
    targets: list[Array] | None
    rows: list[range]
    """Each trial's indices among the file's rows of data."""
    time: Column | None
    step: float
    """Between rows, in the unit of `time`; 0 if there is none."""
    notes: list[str]
    place: Callable[[int, int], str]
    """From a trial and a sample of it, both from 0, to the file's own row."""


def read_table(path: Path, options: ReadOptions) -> Table:
    require_file(path)
    read = _READERS.get(path.suffix.lower(), read_text)
    table = read(path, options)
    if not table.columns or not np.size(table.columns[0][:1]):
        raise ValueError("it has no rows of numbers")
    if options.transpose and read is not read_array_table:
        matrix, labels = numbers_of(table)
        names = list(map(str, labels[0].cells)) if labels else numbered(len(matrix))
        return Table(names, list(matrix), table.notes, array=matrix.T)
    return table


def read_recording(
    path: Path, options: ReadOptions | None = None, selection: Selection | None = None
) -> Recording:
    with naming(path):
        options = options or ReadOptions()
        table = read_table(path, options)
        if table.names == numbered(len(table.names)) and not table.has_trials:
            require_time_first((len(table.columns[0]), len(table.names)), options)
        if table.is_plain:
            _trim_end(table)
        return _recording(path, table, selection or Selection())


def _recording(path: Path, table: Table, selection: Selection) -> Recording:
    columns = parse_columns(table)
    axis = _time_axis(columns, table, selection)
    if axis.jumps.size and (dense := _without_spacers(table, columns)) is not None:
        return _recording(path, dense, selection)
    source, target = _channels(columns, axis, table, selection)
    series = _gathered(source, columns, table)
    goal = _gathered(target, columns, table) if target else None
    if table.has_trials:
        rows = [range(series.shape[1])] * len(series)
        trials, targets = list(series), None if goal is None else list(goal)
    else:
        rows = _stretches(axis, len(series))
        trials = [_take(series, span) for span in rows]
        targets = None if goal is None else [_take(goal, span) for span in rows]
    notes = table.notes + _account(columns, [*source, *target], axis, table)
    if table.is_plain and not all(np.isfinite(a).all() for a in (series, goal) if a is not None):
        notes += _gaps(list(dict.fromkeys([*source, *target])), table)
    names = [[column.name for column in chosen] for chosen in (source, target)]
    time = axis.columns[0] if axis.columns and not table.has_trials else None

    def place(trial: int, sample: int) -> str:
        row = table.row_number(rows[trial][sample])
        return f"{row} of trial {trial + 1}" if table.has_trials else str(row)

    step = abs(axis.step)
    return Recording(path, names[0], names[1], trials, targets, rows, time, step, notes, place)


def _trim_end(table: Table) -> None:
    """Drops empty rows from the end, and a last row that is labelled as a total."""

    def words(index: int) -> list[str]:
        cells = (str(column[index]) for column in table.columns)
        return [cell for cell in cells if cell not in ("", "nan", "NaT")]

    end = length = len(table.columns[0])
    while end > 1:
        last = words(end - 1)
        label = next(filter(_SUMMARY.fullmatch, last), None)
        if last and (label is None or any(label in column[: end - 1] for column in _texts(table))):
            break
        if last:
            table.notes.append(f"left out row {table.row_number(end - 1)}, labelled {label!r}")
        end -= 1
    if end < length:
        table.columns = [column[:end] for column in table.columns]
        table.array = None if table.array is None else table.array[:end]


def _without_spacers(table: Table, columns: list[Column]) -> Table | None:
    """A table that tells its time has no need of empty rows to mark its gaps."""
    if not table.is_plain:
        return None
    values = [column.values for column in columns if column.values is not None]
    kept = np.flatnonzero(~np.isnan(values).all(axis=0)).tolist()
    if len(kept) in (0, len(table.columns[0])):
        return None
    cells: list[Cells] = [
        c[kept] if isinstance(c, np.ndarray) else [c[i] for i in kept] for c in table.columns
    ]
    return replace(table, columns=cells, array=None, row_number=lambda i: table.row_number(kept[i]))


def _texts(table: Table) -> list[Sequence[object]]:
    return [column for column in table.columns if not isinstance(column, np.ndarray)]


def _time_axis(columns: list[Column], table: Table, selection: Selection) -> TimeAxis:
    ignored = selection.paired or selection.time == NO_TIME
    chosen = None
    if selection.time not in (None, NO_TIME):
        chosen = _column(selection.time or "", columns, "--time")
        if chosen.values is None:
            raise ValueError(f"--time must name numbers or dates; {chosen.name!r} holds text")
    asked = _chosen([*selection.columns, *selection.target], columns, "--columns or --target")
    candidates = [c for c in columns if c not in asked or c.kind == Kind.TIME]
    if table.has_trials:
        starts = [(c, np.asarray(c.values)[0]) for c in candidates]
        firsts = [replace(column, cells=values, values=values) for column, values in starts]
        names = {column.name for column in find_time_axis(firsts).columns}
        return TimeAxis([c for c in columns if c.name in names or c is chosen])
    axis = find_time_axis(candidates, chosen)
    if ignored:
        return TimeAxis(axis.columns)
    if axis.disorder is not None:
        remedy = "correct it, or give --time none to take the rows as evenly spaced"
        raise complaint(axis.disorder, table, remedy)
    return axis


def _channels(
    columns: list[Column], axis: TimeAxis, table: Table, selection: Selection
) -> tuple[list[Column], list[Column]]:
    target = _chosen(selection.target, columns, "--target")
    excluded = _chosen(selection.exclude, columns, "--exclude")
    source = _chosen(selection.columns, columns, "--columns")
    if not source:
        taken = {*axis.columns, *_margins(columns), *target}
        source = [c for c in columns if c.kind == Kind.NUMBER and c not in taken] or target
    source = [column for column in source if column not in excluded]
    if not source:
        kinds = [f"{column.name} ({_role(column, axis)})" for column in columns]
        raise ValueError(f"no column is left to be a channel; it has {listed(kinds)}")
    for column in (*source, *target):
        if column.kind != Kind.NUMBER:
            raise ValueError(f"column {column.name!r} cannot be a channel: {_role(column, axis)}")
        if column.fault is not None:
            raise complaint(column, table, _REMEDY)
    return source, target


def _margins(columns: list[Column]) -> list[Column]:
    """Columns without a name beside named ones: an index in front, and stray cells."""
    if all(column.unnamed for column in columns):
        return []
    stray = [
        c for c in columns if c.unnamed and c.values is not None and np.isnan(c.values).mean() > 0.5
    ]
    return [*takewhile(lambda column: column.unnamed, columns), *stray]


def _chosen(keys: Sequence[str], columns: list[Column], option: str) -> list[Column]:
    """Each key is a column, or several with commas between them."""
    names = {column.name for column in columns}
    parts = [part for key in keys for part in ([key] if tidy(key) in names else key.split(","))]
    return list(dict.fromkeys(_column(part, columns, option) for part in parts))


def _column(key: str, columns: list[Column], option: str) -> Column:
    key = tidy(key)
    for spelling in (str, str.casefold):
        matches = [column for column in columns if spelling(column.name) == spelling(key)]
        if len(matches) == 1:
            return matches[0]
    if key.isdecimal() and 1 <= int(key) <= len(columns):
        return columns[int(key) - 1]
    names = listed([column.name for column in columns])
    raise ValueError(f"{option} names {key!r}, but the columns are {names}")


def _gathered(chosen: list[Column], columns: list[Column], table: Table) -> Array:
    """(..., time, channels); a view if the columns are neighbours."""
    first = columns.index(chosen[0])
    span = slice(first, first + len(chosen))
    unparsed = all(column.values is column.cells for column in chosen)
    if table.array is not None and unparsed and chosen == columns[span]:
        return table.array[..., span]
    return np.moveaxis(np.array([column.values for column in chosen]), 0, -1)


def _stretches(axis: TimeAxis, length: int) -> list[range]:
    spans = [range(*ends) for ends in pairwise([0, *axis.jumps.tolist(), length])]
    return [span[::-1] for span in reversed(spans)] if axis.step < 0 else spans


def _take(series: Array, span: range) -> Array:
    return series[span.start : span.stop if span.stop >= 0 else None : span.step]


def _role(column: Column, axis: TimeAxis) -> str:
    if column in axis.columns or column.kind == Kind.TIME:
        return "time"
    if column.kind == Kind.NUMBER:
        return "unnamed" if column.unnamed else "not chosen"
    return column.kind.name.lower()


def _account(columns: list[Column], used: list[Column], axis: TimeAxis, table: Table) -> list[str]:
    notes = []
    if axis.columns:
        order = ", newest first, so read in reverse" if axis.step < 0 else ""
        notes.append(f"time axis: {listed([column.name for column in axis.columns])}{order}")
    known = {*used, *axis.columns}
    unused = [c for c in columns if c not in known and not (c.unnamed and c.kind == Kind.EMPTY)]
    if unused:
        notes.append(f"left out: {listed([f'{c.name} ({_role(c, axis)})' for c in unused])}")
    if axis.jumps.size:
        first = table.row_number(int(axis.jumps[0]))
        notes.append(f"gaps: {counted(axis.jumps.size, 'jump')} in time, first at row {first}")
    return notes


def _gaps(used: list[Column], table: Table) -> list[str]:
    """A note of the cells without a value. An infinite one is refused."""
    gaps = []
    for column in used:
        values = np.asarray(column.values)
        rows = np.flatnonzero(~np.isfinite(values))
        if (infinite := rows[np.isinf(values[rows])]).size:
            column.fault = int(infinite[0]), "is infinite"
            raise complaint(column, table, _REMEDY)
        if rows.size:
            gaps.append((int(rows[0]), column.name, rows.size))
    if not gaps:
        return []
    index, name, _ = min(gaps)
    cells = counted(sum(count for *_, count in gaps), "cell")
    return [
        f"gaps: {cells} without a value, first at row {table.row_number(index)}, column {name!r}"
    ]
