"""From a table to channels, a clock and trials.

The rule for doubt: a column that might be a clock, a counter or an id is never fitted and never
dropped on a guess. Either it is plain what it is, or the table is refused with the options that
settle it. Messages spell them as `gaussib.read` does.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gaussib._arguments import Array
from gaussib._display import counted, listed
from gaussib._series import patterns
from gaussib._series.cells import Kind
from gaussib._series.columns import Column, complaint, parse_columns, tidy
from gaussib._series.patterns import is_near, shows, usual
from gaussib._series.recording import Recording
from gaussib._series.table import Choice, Key, Table
from gaussib._series.timeline import (
    Timeline,
    changes,
    clocks,
    find_timeline,
    is_count,
    is_label,
    is_time,
    repeats,
    ticks,
    wraps,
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
    time = _chosen(
        [] if choice.time is None or choice.time is False else [choice.time], columns, "time"
    )
    trials = _chosen(choice.trial or (), columns, "trial")
    if time and time[0].kind not in (Kind.NUMBER, Kind.TIME):
        raise ValueError(f"time must be numbers or dates; {time[0].name!r} holds text")
    if unread := [column.name for column in (*time, *trials) if column.values is None]:
        raise ValueError(f"{unread[0]!r} is a channel, and cannot be the time or the trial")
    sure = {*source, *target, *kept} - {*time, *trials}
    # In a stack of trials, the first speaks for all.
    seen = {c: replace(c, values=c.values[0]) if np.ndim(c.values) > 1 else c for c in columns}
    free = [seen[c] for c in columns if c not in sure and c.kind != Kind.EMPTY]
    if choice.time is False:
        times, table.pandas_index = [], None
    elif time:
        times = [c for c in clocks(free) if c.name == time[0].name] or [seen[time[0]]]
    else:
        times = clocks([c for c in free if c not in trials and (c not in excluded or is_time(c))])
    if choice.paired:
        line = Timeline(clock=times[0] if times and not times[0].fault else None)
    else:
        labels = [seen[c] for c in trials] if trials or choice.trial is False else None
        line = find_timeline(table, free, times, labels, choice.dt)
        if not time and line.clock and (line.cuts.size or not isinstance(line.rows, slice)):
            _require_no_wraps(line.clock, labels or list(filter(is_label, free)))
    roles = {c: "trial" for c in trials}
    roles |= {c: "time" for c in columns if line.clock and c.name == line.clock.name}
    rest = {c: seen[c] for c in columns if c not in sure and c not in roles}
    line, found = _roles(rest, line, set(rest) if source else set(excluded))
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
    if target:
        recording.target = _recording(table, columns, target, line, [])
    return recording.flattened() if choice.flatten else recording


def _require_no_wraps(clock: Column, labels: list[Column]) -> None:
    """A count of samples that starts again may mark trials, or only have run out of digits."""
    if not is_count(clock) or clock.is_index:
        return
    if (wraps(clock.values) & ~np.any([changes(label.values) for label in labels], axis=0)).any():
        raise ValueError(
            f"column {clock.name!r} counts up to {np.nanmax(clock.values):g} and starts again; "
            f"give time={clock.name!r} if each round is a trial, or time=False if the rows are "
            f"one even recording"
        )


def _roles(
    rest: dict[Column, Column], line: Timeline, settled: set[Column]
) -> tuple[Timeline, dict[Column, str]]:
    """Why each column that is no channel is none, and the timeline with the other clocks' jumps."""
    roles, breaks, regular = {}, line.starts, set()
    for column, seen in rest.items():
        if column.kind == Kind.EMPTY or (column.unnamed and _is_stray(seen)):
            roles[column] = "empty"
            continue
        if column.kind == Kind.TEXT or not patterns.wanders(seen.values[line.rows]):
            regular.add(column)
        if column.is_index:
            roles[column] = "index"
        elif _is_second_clock(seen, line, column in regular, column in settled):
            roles[column] = "time"
            if line.dt and not column.fault:
                times = ticks(seen)[line.rows]
                steps, turns = np.diff(times), wraps(times) & is_count(column)
                jumps = ~is_near(steps, usual(steps)) & ~turns & ~np.isnan(steps)
                breaks = np.union1d(breaks, 1 + np.flatnonzero(turns))
                if 4 * jumps.sum() <= len(jumps):
                    line = line._replace(cuts=np.union1d(line.cuts, 1 + np.flatnonzero(jumps)))
    for column, seen in rest.items():
        if column in roles or column.fault:
            continue
        if breaks.size or is_label(column):
            moves = 1 + np.flatnonzero(changes(seen.values[line.rows]))
            in_runs = is_label(column) and 2 * moves.size < len(seen.values)
            if in_runs or (0 < moves.size <= breaks.size and np.isin(moves, breaks).all()):
                roles[column] = "trial"
                continue
        is_id = column.kind == Kind.NUMBER and patterns.ID_NAME.fullmatch(column.name)
        if is_id and column not in settled and patterns.is_whole(seen.values):
            raise _doubt(column, "is named as an id", "trial" if repeats(seen) else "")
        if column in regular and column not in settled:
            _require_plain(column, seen.values[line.rows], line)
        if column.kind == Kind.TEXT:
            roles[column] = "text"
    return line, roles


def _is_stray(column: Column) -> bool:
    return bool(column.kind == Kind.NUMBER and np.isnan(column.values[:1000]).mean() > 0.9)


def _is_second_clock(column: Column, line: Timeline, regular: bool, settled: bool) -> bool:
    if column.kind != Kind.NUMBER or not (regular or patterns.TIME_NAME.fullmatch(column.name)):
        return column.kind == Kind.TIME
    values = column.values[line.rows]
    if is_time(replace(column, values=values)):
        steps = np.diff(np.asarray(values, float))
        step = usual(steps)
        steady = 2 * np.sum(is_near(steps, step) | (steps == 0)) >= len(steps)
        wavers = np.any((steps * step < 0) & (abs(steps) < 2 * abs(step)))
        if settled or not line.dt or (steady and not wavers):
            return True
        raise _doubt(column, "is named as a time, but does not keep step with the clock", "")
    if not shows(patterns.is_counter, values):
        return False
    if settled or column.unnamed or not line.dt or line.clock is None:
        return True
    if abs(usual(np.diff(values * 1.0))) == 1 and (values.min() in (0, 1) or is_count(line.clock)):
        return True  # It numbers the rows.
    raise _doubt(column, "changes by even steps, as a second clock would", "time")


def _require_plain(column: Column, values: Array, line: Timeline) -> None:
    is_text, timed = column.kind == Kind.TEXT, line.clock is not None and not is_count(line.clock)
    if not (is_text and timed):
        if shows(patterns.is_id, values) and (not timed or patterns.is_whole(values)):
            raise _doubt(column, "keeps each value for one run of rows, as an id would", "trial")
        if shows(patterns.is_cycle, values):
            raise _doubt(column, "repeats its values in turn, as an id would", "trial")
    pattern = patterns.only_rises if column.unnamed else patterns.is_jittered_clock
    if not (is_text or timed) and shows(pattern, values):
        steps = np.diff(values * 1.0)
        role = "time" if is_near(steps, usual(steps)).mean() >= 0.5 else ""
        raise _doubt(column, "keeps rising, as a clock or a counter would", role)


def _doubt(column: Column, reason: str, role: str) -> ValueError:
    """`role` is "trial" or "time", or empty if the column would not do as the clock."""
    name, uses = column.name, {"trial": "it tells the trials apart", "time": "it is the time"}
    options = [f"{role}={name!r} if {uses[role]}"] if role else []
    options += [f"exclude={name!r} to leave it out"]
    options += [f"keep={name!r} if it is a measurement"] * (column.kind == Kind.NUMBER)
    return ValueError(f"column {name!r} {reason}; give {', or '.join(options)}")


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
    return Recording(values, names, named, line, table.pandas_index, notes, table.row_numbers)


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
