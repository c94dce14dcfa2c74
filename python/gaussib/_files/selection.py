"""Which columns are the time, the channels and the target."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

import numpy as np

from gaussib._display import listed
from gaussib._files.cells import Kind
from gaussib._files.columns import Column, complaint
from gaussib._files.table import Table, tidy
from gaussib._files.time_axis import TimeAxis, find_time_axis

BAD_CELL_REMEDY = "correct or empty the cell, or leave the column out with --exclude"
_NO_TIME = "none"


@dataclass(frozen=True)
class Selection:
    """Columns by name, or by number from 1."""

    columns: Sequence[str] = ()
    target: Sequence[str] = ()
    exclude: Sequence[str] = ()
    time: str | None = None
    paired: bool = False
    """Each row is a sample of its own, so their order means nothing."""


def chosen_axis(columns: list[Column], table: Table, selection: Selection) -> TimeAxis:
    ignored = selection.paired or selection.time == _NO_TIME
    chosen = None
    if selection.time not in (None, _NO_TIME):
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


def chosen_channels(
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
        kinds = [f"{column.name} ({role(column, axis)})" for column in columns]
        raise ValueError(f"no column is left to be a channel; it has {listed(kinds)}")
    for column in (*source, *target):
        if column.kind != Kind.NUMBER:
            raise ValueError(f"column {column.name!r} cannot be a channel: {role(column, axis)}")
        if column.fault is not None:
            raise complaint(column, table, BAD_CELL_REMEDY)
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


def role(column: Column, axis: TimeAxis) -> str:
    if column in axis.columns or column.kind == Kind.TIME:
        return "time"
    if column.kind == Kind.NUMBER:
        return "unnamed" if column.unnamed else "not chosen"
    return column.kind.name.lower()
