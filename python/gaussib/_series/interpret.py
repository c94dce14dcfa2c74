"""From a table to channels, a clock and trials: the one interpreter."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gaussib._display import counted, listed
from gaussib._series.cells import Kind
from gaussib._series.columns import Column, complaint, parse_columns, tidy
from gaussib._series.doubt import doubt, require_no_wraps, roles_of
from gaussib._series.recording import Recording
from gaussib._series.table import Choice, Key, Table
from gaussib._series.timeline import (
    Timeline,
    clocks,
    find_timeline,
    is_label,
    is_time,
)

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")


def interpret(table: Table, choice: Choice) -> Recording:
    columns = parse_columns(table)
    source, target, kept, excluded = (
        _chosen(getattr(choice, option), columns, option)
        for option in ("columns", "target", "keep", "exclude")
    )
    numbers = [c for c in columns if c.kind == Kind.NUMBER and not c.is_index]
    if table.labelled or len(numbers) == 1:
        kept += numbers
    keys = [] if choice.time is None or choice.time is False else [choice.time]
    time = _chosen(keys, columns, "time")
    trials = _chosen(choice.trial or (), columns, "trial")
    sure = {*source, *target, *kept} - {*time, *trials}
    # In a stack of trials, the first speaks for all.
    seen = {c: replace(c, values=c.values[0]) if np.ndim(c.values) > 1 else c for c in columns}
    free = [c for c in columns if c not in sure and c.kind != Kind.EMPTY]
    free = [seen[c] for c in free if c not in excluded or is_time(seen[c]) or is_label(c)]
    line = _timeline(table, choice, free, [seen[c] for c in time], [seen[c] for c in trials])
    roles = {c: "trial" for c in trials}
    roles |= {c: "time" for c in columns if line.clock and c.name == line.clock.name}
    rest = {c: seen[c] for c in columns if c not in sure and c not in roles}
    line, found = roles_of(rest, line, set(rest) if source else set(excluded))
    roles |= found
    source = source or [c for c in numbers if c not in roles and c not in target] or target
    if not (source := [column for column in source if column not in excluded]):
        kinds = [f"{column.name} ({roles.get(column, 'not chosen')})" for column in columns]
        raise ValueError(f"no column is left to be a channel; it has {listed(kinds)}")
    months = [] if choice.paired or choice.flatten is False else _months(source, line)
    if months and choice.flatten is None:
        raise ValueError(
            "it has a year and 12 columns in each row; give flatten=True if they are the months "
            "of one series, or flatten=False if they are channels"
        )
    source = months or source
    notes = table.notes + _account(columns, {*source, *target}, roles, line, table)
    recording = _recording(table, columns, source, line, notes)
    recording.unchosen = [] if choice.columns else [c.name for c in source if c not in sure]
    recording.index = None if choice.time is False else table.pandas_index
    if target:
        recording.target = _recording(table, columns, target, line, [])
    return recording.flattened() if choice.flatten else recording


def _timeline(
    table: Table, choice: Choice, free: list[Column], time: list[Column], trials: list[Column]
) -> Timeline:
    """`free` are the columns that may be the clock or tell the trials, unless those are chosen."""
    for column in (*time, *trials):
        if column.values is None or (column in time and column.kind in (Kind.TEXT, Kind.EMPTY)):
            raise ValueError(f"column {column.name!r} holds no times or trials")
    times = [] if choice.time is False else clocks([c for c in free if c not in trials])
    if time:
        times = [c for c in times if c.name == time[0].name] or time
    if choice.paired:
        clock = next((c for c in times if not c.fault), None)
        if clock and not (time or clock.is_index or clock.unnamed or is_time(clock)):
            raise doubt(clock.name, "might be a clock or a counter", "time")
        return Timeline(clock=clock)
    labels = trials if trials or choice.trial is False else None
    line = find_timeline(table, free, times, labels, choice.dt)
    if not time and line.clock and (line.cuts.size or not isinstance(line.rows, slice)):
        require_no_wraps(line.clock, trials or list(filter(is_label, free)))
    return line


def _months(channels: list[Column], line: Timeline) -> list[Column]:
    """The columns that may be the months, if there is a row for each year."""
    if line.dt != 1 or line.clock is None or line.clock.kind != Kind.NUMBER:
        return []
    named = [column for column in channels if column.name[:3].lower() in _MONTHS]
    months = named or [c for c in channels if c.unnamed or c.name.isdecimal()]
    return months if len(months) == 12 and 1000 < line.clock.values[0] < 2200 else []


def _recording(
    table: Table, columns: list[Column], chosen: list[Column], line: Timeline, notes: list[str]
) -> Recording:
    for column in chosen:
        name = column.name
        if column.kind not in (Kind.NUMBER, Kind.EMPTY) or column.is_index:
            kind = "the index" if column.is_index else column.kind.name.lower()
            raise ValueError(f"column {name!r} cannot be a channel: it is {kind}")
        if column.fault is not None:
            gap = f"missing={column.fault[1]!r:.50} if it marks a gap, or "
            gap *= column.fault[2] == "is not a number"
            remedy = f"correct it, or give {gap}exclude={name!r} to leave the column out"
            raise complaint(column, table, remedy)
    first = columns.index(chosen[0])
    values: Any = table.array
    if values is None or any(column.values is not column.cells for column in chosen):
        values = np.moveaxis(np.array([column.values for column in chosen]), 0, -1)
    elif chosen != columns[first : first + len(chosen)]:
        values = values[..., [columns.index(column) for column in chosen]]
    elif len(values.shape) < 4:
        values = values[..., first : first + len(chosen)]
    names = tuple(column.name for column in chosen)
    named = not all(column.unnamed for column in chosen)
    line = line._replace(dt=line.dt or table.dt)
    return Recording(values, names, named, line, None, notes, table.row_numbers)


def _chosen(keys: Sequence[Key], columns: list[Column], option: str) -> list[Column]:
    """Each key is a column, or several with commas between them."""
    by_name = {column.name: column for column in columns} if keys else {}
    found = []
    for key in keys:
        for part in map(tidy, [str(key)] if tidy(str(key)) in by_name else str(key).split(",")):
            alike = [by_name[part]] if part in by_name else []
            alike = alike or [c for c in columns if c.name.casefold() == part.casefold()]
            place = int(part) - isinstance(key, str) if part.isdecimal() else -1
            if len(alike) != 1 and not 0 <= place < len(columns):
                names = listed(list(by_name))
                raise ValueError(f"{option}={part!r} names no column; the columns are {names}")
            found.append(alike[0] if len(alike) == 1 else columns[place])
    return list(dict.fromkeys(found))


def _account(
    columns: list[Column], used: set[Column], roles: dict[Column, str], line: Timeline, table: Table
) -> list[str]:
    notes = []
    if axis := [column.name for column in columns if roles.get(column) == "time"]:
        is_slice = isinstance(line.rows, slice)
        in_order = line.rows.step is None if is_slice else (np.diff(line.rows) > 0).all()
        notes.append(f"time axis: {listed(axis)}{'' if in_order else ', read oldest first'}")
    others = [c for c in columns if c not in used and c.name not in axis]
    unused = [(c, roles.get(c, "not chosen")) for c in others]
    if unused := [(c, role) for c, role in unused if not (c.unnamed and role == "empty")]:
        notes.append(f"left out: {listed([f'{c.name} ({role})' for c, role in unused])}")
    if line.starts.size:
        notes.append(counted(line.starts.size + 1, "trial"))
    if (jumps := np.setdiff1d(line.cuts, line.starts)).size and line.clock is not None:
        first = table.row_numbers[np.arange(len(line.clock.values))[line.rows][jumps[0]]]
        notes.append(f"gaps: {counted(jumps.size, 'jump')} in time, first at row {first}")
    return notes
