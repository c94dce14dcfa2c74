"""From a file to the trials that `fit` takes, with an account of every column."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from gaussib._arguments import Array
from gaussib._display import counted, listed
from gaussib._files.arrays import read_array_table
from gaussib._files.arrow import read_parquet
from gaussib._files.cells import Kind
from gaussib._files.columns import Column, complaint, numbers_of, parse_columns
from gaussib._files.selection import BAD_CELL_REMEDY, Selection, chosen_axis, chosen_channels, role
from gaussib._files.table import Cells, ReadOptions, Table, numbered, require_time_first
from gaussib._files.text import read_text
from gaussib._files.time_axis import TimeAxis
from gaussib._files.workbook import read_workbook
from gaussib._io.guards import naming, require_file

_READERS: dict[str, Callable[[Path, ReadOptions], Table]] = {
    **dict.fromkeys((".npy", ".npz", ".mat"), read_array_table),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), read_parquet),
}
_SUMMARY = re.compile(
    r"(?:(?:grand )?total|sum|mean|average|median|min|max|sd|std|stdev|sem)s?:?", re.IGNORECASE
)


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
    axis = chosen_axis(columns, table, selection)
    if axis.jumps.size and (dense := _without_spacers(table, columns)) is not None:
        return _recording(path, dense, selection)
    source, target = chosen_channels(columns, axis, table, selection)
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
    """Drops empty rows from the end, and last rows that are labelled as totals and the like."""
    texts = [column for column in table.columns if not isinstance(column, np.ndarray)]
    while (end := max(map(_filled_length, table.columns))) > 1:
        labels = (column[end - 1] for column in texts if _SUMMARY.fullmatch(str(column[end - 1])))
        label = next(labels, None)
        is_summary = label is not None and not any(label in column[: end - 1] for column in texts)
        if is_summary:
            table.notes.append(f"left out row {table.row_number(end - 1)}, labelled {label!r}")
        elif end == len(table.columns[0]):
            return
        table.columns = [column[: end - is_summary] for column in table.columns]
        table.array = None if table.array is None else table.array[: end - is_summary]


def _filled_length(column: Cells) -> int:
    if not isinstance(column, np.ndarray):
        return next((i for i in range(len(column), 0, -1) if column[i - 1] != ""), 0)
    if not np.isnan(column[-1]):
        return len(column)
    return 1 + int(np.flatnonzero(~np.isnan(column)).max(initial=-1))


def _without_spacers(table: Table, columns: list[Column]) -> Table | None:
    """A table that tells its time has no need of empty rows to mark its gaps."""
    if not table.is_plain:
        return None
    empty = np.all([np.isnan(c.values) for c in columns if c.values is not None], axis=0)
    if empty.all() or not empty.any():
        return None
    kept = np.flatnonzero(~empty).tolist()
    cells: list[Cells] = [
        c[kept] if isinstance(c, np.ndarray) else [c[i] for i in kept] for c in table.columns
    ]
    return replace(table, columns=cells, array=None, row_number=lambda i: table.row_number(kept[i]))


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


def _account(columns: list[Column], used: list[Column], axis: TimeAxis, table: Table) -> list[str]:
    notes = []
    if axis.columns:
        order = ", newest first, so read in reverse" if axis.step < 0 else ""
        notes.append(f"time axis: {listed([column.name for column in axis.columns])}{order}")
    known = {*used, *axis.columns}
    unused = [c for c in columns if c not in known and not (c.unnamed and c.kind == Kind.EMPTY)]
    if unused:
        notes.append(f"left out: {listed([f'{c.name} ({role(c, axis)})' for c in unused])}")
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
            raise complaint(column, table, BAD_CELL_REMEDY)
        if rows.size:
            gaps.append((int(rows[0]), column.name, rows.size))
    if not gaps:
        return []
    index, name, _ = min(gaps)
    cells = counted(sum(count for *_, count in gaps), "cell")
    return [
        f"gaps: {cells} without a value, first at row {table.row_number(index)}, column {name!r}"
    ]
