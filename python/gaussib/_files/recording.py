"""From a file to the trials that `fit` takes, with an account of every column."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from gaussib._arguments import Array
from gaussib._display import counted, listed
from gaussib._files.arrays import read_array_table
from gaussib._files.arrow import read_parquet
from gaussib._files.cells import Kind
from gaussib._files.columns import Column, complaint, parse_columns
from gaussib._files.guards import naming
from gaussib._files.table import Cells, ReadOptions, Table, tidy
from gaussib._files.text import read_text
from gaussib._files.time_axis import TimeAxis, find_time_axis
from gaussib._files.workbook import read_workbook

_READERS: dict[str, Callable[[Path, ReadOptions], Table]] = {
    **dict.fromkeys((".npy", ".npz", ".mat"), read_array_table),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
}
_SUMMARY = re.compile(r"(?:grand )?(?:total|sum|mean|average)s?:?", re.IGNORECASE)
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
    notes: list[str]


def read_table(path: Path, options: ReadOptions) -> Table:
    read = _READERS.get(path.suffix.lower(), read_text)
    if options.transpose and read is not read_array_table:
        raise ValueError("--transpose is for .npy, .npz and .mat; a table has a row for each time")
    table = read(path, options)
    if not table.columns or not len(table.columns[0]):
        raise ValueError("it has no rows of numbers")
    return table


def read_recording(
    path: Path, options: ReadOptions | None = None, selection: Selection | None = None
) -> Recording:
    with naming(path):
        table = read_table(path, options or ReadOptions())
        if table.is_plain:
            _trim_end(table)
        return _recording(path, table, selection or Selection())


def _recording(path: Path, table: Table, selection: Selection) -> Recording:
    columns = parse_columns(table)
    axis = TimeAxis([], np.empty(0, int))
    if not table.has_trials:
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
    names = [[column.name for column in chosen] for chosen in (source, target)]
    time = axis.columns[0] if axis.columns else None
    return Recording(path, names[0], names[1], trials, targets, rows, time, notes)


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


def _without_spacers(table: Table, columns: list[Column]) -> Table | None:
    """A table that tells its time has no need of empty rows to mark its gaps."""
    if not table.is_plain:
        return None
    values = [column.values for column in columns if column.values is not None]
    kept = np.flatnonzero(~np.isnan(values).all(axis=0)).tolist()
    if len(kept) == len(table.columns[0]):
        return None
    cells: list[Cells] = [
        c[kept] if isinstance(c, np.ndarray) else [c[i] for i in kept] for c in table.columns
    ]
    return replace(
        table, columns=cells, in_block=False, row_number=lambda i: table.row_number(kept[i])
    )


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
    axis = find_time_axis([c for c in columns if c not in asked or c.kind == Kind.TIME], chosen)
    if ignored:
        return TimeAxis(axis.columns, np.empty(0, int))
    if axis.disorder is not None:
        raise complaint(axis.disorder, table, "give --time none to take the rows as evenly spaced")
    return axis


def _channels(
    columns: list[Column], axis: TimeAxis, table: Table, selection: Selection
) -> tuple[list[Column], list[Column]]:
    target = _chosen(selection.target, columns, "--target")
    excluded = _chosen(selection.exclude, columns, "--exclude")
    source = _chosen(selection.columns, columns, "--columns")
    if not source:
        index = columns[:1] if columns[0].unnamed and not all(c.unnamed for c in columns) else []
        taken = {*axis.columns, *index, *target}
        source = [c for c in columns if c.kind == Kind.NUMBER and c not in taken] or target
    source = [column for column in source if column not in excluded]
    if not source:
        kinds = [f"{column.name} ({_role(column, axis)})" for column in columns]
        raise ValueError(f"no column is left to be a channel; it has {listed(kinds)}")
    for column in (*source, *target):
        if column.kind != Kind.NUMBER:
            raise ValueError(f"column {column.name!r} cannot be a channel: {_role(column, axis)}")
        if column.fault is None and table.is_plain:
            infinite = np.isinf(np.asarray(column.values))
            if infinite.any():
                column.fault = int(np.argmax(infinite)), "is infinite"
        if column.fault is not None:
            remedy = "correct or empty the cell, or leave the column out with --exclude"
            raise complaint(column, table, remedy)
    return source, target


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
    if chosen == columns[span]:
        if table.array is not None:
            return table.array[..., span]
        block: Any = getattr(chosen[0].values, "base", None)
        shared = all(getattr(column.values, "base", None) is block for column in chosen)
        if table.in_block and shared and block is not None:
            rows: Array = block[span, : len(chosen[0].cells)].T
            return rows
    return np.moveaxis(np.array([column.values for column in chosen]), 0, -1)


def _stretches(axis: TimeAxis, length: int) -> list[range]:
    spans = [range(*ends) for ends in pairwise([0, *axis.jumps.tolist(), length])]
    return [span[::-1] for span in reversed(spans)] if axis.falling else spans


def _take(series: Array, span: range) -> Array:
    return series[span.start : span.stop if span.stop >= 0 else None : span.step]


def _role(column: Column, axis: TimeAxis) -> str:
    if column in axis.columns or column.kind == Kind.TIME:
        return "time"
    if column.kind == Kind.NUMBER:
        return "index" if column.unnamed else "not chosen"
    return column.kind.name.lower()


def _account(columns: list[Column], used: list[Column], axis: TimeAxis, table: Table) -> list[str]:
    notes = []
    if axis.columns:
        order = ", newest first, so read in reverse" if axis.falling else ""
        notes.append(f"time axis: {listed([column.name for column in axis.columns])}{order}")
    known = {*used, *axis.columns}
    unused = [c for c in columns if c not in known and not (c.unnamed and c.kind == Kind.EMPTY)]
    if unused:
        notes.append(f"left out: {listed([f'{c.name} ({_role(c, axis)})' for c in unused])}")
    if axis.jumps.size:
        first = table.row_number(int(axis.jumps[0]))
        notes.append(f"gaps: {counted(axis.jumps.size, 'jump')} in time, first at row {first}")
    if table.is_plain:
        gaps = {c.name: np.flatnonzero(np.isnan(np.asarray(c.values))) for c in used}
        if count := sum(map(len, gaps.values())):
            index, name = min((int(rows[0]), name) for name, rows in gaps.items() if rows.size)
            place = f"row {table.row_number(index)}, column {name!r}"
            notes.append(f"gaps: {counted(count, 'cell')} without a value, first at {place}")
    return notes
