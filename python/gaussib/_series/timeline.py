"""Finds a table's clock and trials, and from them the order of its rows and the jumps in time."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gaussib._arguments import Array
from gaussib._series import patterns
from gaussib._series.cells import Kind
from gaussib._series.columns import Column, complaint
from gaussib._series.dates import DAY, calendar_dates, packed_dates, seconds
from gaussib._series.patterns import is_near, keeps_direction, shows, usual
from gaussib._series.table import Table

_NONE = np.empty(0, int)
_EVENLY = "time=False to take the rows as evenly spaced"
_MOST_IDS = 32  # columns that are tried as the ids of interleaved trials
_FEW_ROWS = 16  # too few to show the step of a stream


class Timeline(NamedTuple):
    rows: Any = slice(None)
    """The table's rows, trial by trial and oldest first: a slice or indices."""
    cuts: Array = _NONE
    """The places in that order that do not follow on from the place before."""
    starts: Array = _NONE
    """Those of them at which a new trial starts."""
    clock: Column | None = None
    dt: float = 0
    """In seconds if the clock holds dates or durations, and else in its own unit; 0 if unknown."""


def is_time(column: Column) -> bool:
    """Dates, or numbers that are named as a time and mostly keep one direction."""
    named = column.kind == Kind.NUMBER and patterns.TIME_NAME.fullmatch(column.name)
    return column.kind == Kind.TIME or bool(named and keeps_direction(column.values))


def is_count(column: Column) -> bool:
    """Of a clock: whether it may only number the samples."""
    named = column.kind == Kind.NUMBER and patterns.COUNT_NAME.fullmatch(column.name)
    return bool(named) or not is_time(column)


def is_row_number(column: Column) -> bool:
    numbers = column.is_index and column.unnamed and column.kind == Kind.NUMBER
    return numbers and patterns.is_whole(column.values)


def is_label(column: Column) -> bool:
    named = column.kind != Kind.EMPTY and patterns.TRIAL_NAME.fullmatch(column.name)
    return bool(named or column.is_index) and not is_time(column)


def changes(values: Array) -> Array:
    """For each step, whether the value changes. Empty cells are alike."""
    before, after = values[:-1], values[1:]
    changed: Array = (before != after) & ((before == before) | (after == after))
    return changed


def clocks(columns: list[Column]) -> list[Column]:
    """The columns that may be the clock, likeliest first."""
    found = [_in_full(c, columns) for c in columns if c.kind in (Kind.TIME, Kind.NUMBER)]
    named = sorted(filter(is_time, found), key=lambda c: (c.kind != Kind.TIME, is_count(c)))
    named = named or [c for c in found if patterns.SURE_TIME_NAME.fullmatch(c.name)]
    if named := [c for c in named if c.fault or len(c.values) < 2 or changes(c.values).any()]:
        return named
    index = [c for c in found if c.is_index][-1:]
    counters = [c for c in found if not (c.is_index or patterns.wanders(c.values))]
    counters = [c for c in counters if shows(patterns.is_counter, c.values)]
    counters.sort(key=lambda column: wraps(column.values).any())
    index = [c for c in index if len(c.values) < 2 or changes(c.values).mean() > 0.5]
    return counters + index if all(map(is_row_number, index)) else index + counters


def find_timeline(
    table: Table, columns: list[Column], times: list[Column], trials: list[Column] | None, dt: float
) -> Timeline:
    """Uses the first of `times` that is even. `trials` are None unless the user has chosen."""
    labels = list(filter(is_label, columns)) if trials is None else trials
    in_runs = [c for c in labels if 2 * changes(c.values).sum() < len(c.values) - 1]
    by_runs = bool(in_runs) and (trials is None or in_runs == trials)
    runs = np.cumsum([0, *np.any([changes(c.values) for c in in_runs], 0)]) if by_runs else None
    trial = _codes(trials) if trials and not by_runs else runs
    if not times:
        return Timeline() if trial is None else _along(None, np.arange(len(trial)), trial)
    suspect: Any = None
    for clock in times:
        if clock.fault is not None:
            raise complaint(clock, table, f"correct it, or give {_EVENLY}")
        found = _even(clock, trial, dt)
        if found is None or 4 * found.cuts.size > len(clock.values):
            ids, interleaved = _interleaved(clock, labels, columns, found)
            found = found if not ids else interleaved if ids[0] in labels else None
            suspect = suspect or (ids and (clock.name, ids[0].name))
        if found:
            return found
    if not suspect:
        raise _uneven(table, times[0])
    raise ValueError(
        "column {0!r} has each time once for each {1!r}; give trial={1!r} if those are trials, or "
        "pivot the table if they are channels".format(*suspect)
    )


def wraps(values: Array) -> Array:
    """For each step, whether a counter of whole numbers goes round from its top to its bottom."""
    ends: Array = (values[:-1] == np.nanmax(values)) & (values[1:] == np.nanmin(values))
    steps = np.diff(values.astype(float))
    return ends & bool(usual(steps) == 1 and 2 * ends.sum() >= np.sum(steps < 0))


def ticks(column: Column) -> Any:
    """Numbers that rise evenly with time, over midnight, weekends and the turn of the year."""
    values, times = column.values, seconds(column.values)
    if values.dtype.kind == "m" and np.nanmax(abs(times)) < DAY:
        turns = np.rint(np.nan_to_num(np.diff(times, prepend=0)) / DAY)
        return times - DAY * np.cumsum(turns) if abs(turns).mean() < 0.05 else times
    if values.dtype.kind == "M" and is_near(usual(np.diff(np.unique(times[:5000]))), DAY):
        known = ~np.isnat(values)
        for east in (0, 14):  # A midnight east of Greenwich falls on the day before in UTC.
            days = (values[known] + np.timedelta64(east, "h")).astype("M8[D]")
            if np.is_busday(days).all() and is_near(np.diff(np.unique(times)).min(), DAY):
                times[known] = DAY * np.busday_count(days.min(), days)
                break
    elif ends := patterns.CYCLE_ENDS.get(column.name.lower().removesuffix("s")):
        turns = np.isin(times[:-1], ends) & np.isin(times[1:], (0, 1))
        return times + np.cumsum([0, *np.where(turns, 1 - np.diff(times), 0)])
    return times


def repeats(column: Column) -> bool:
    return 4 * len(np.unique(column.values)) <= len(column.values)


def _codes(labels: list[Column]) -> Any:
    each = [np.unique(column.values, return_inverse=True)[1] for column in labels]
    return np.unique(each, axis=1, return_inverse=True)[1].ravel() if each[1:] else each[0]


def _in_full(column: Column, columns: list[Column]) -> Column:
    """With the parts of its date that other columns hold: 2024 | 1 | 31 | 13, or a time of day."""
    values, name = column.values, column.name.lower()
    if column.fault:
        return column
    dates = None
    if values.dtype.kind == "m" and np.nanmax(abs(seconds(values))) < DAY:
        days = (c.values.astype("M8[D]") for c in columns if c.values.dtype.kind == "M")
        dates = next((day + values for day in days), None)
    elif column.kind == Kind.NUMBER and name == "year":
        parts = {c.name.lower(): 1.0 * c.values for c in columns if c.kind == Kind.NUMBER}
        if "month" in parts:
            dates = calendar_dates(*(parts[k] for k in ("year", "month", "day") if k in parts))
        for key, unit in {"hour": 3600, "minute": 60, "second": 1}.items():
            if dates is not None and key in parts:
                dates = dates + (1e3 * unit * parts[key].clip(-DAY, DAY)).astype("m8[ms]")
    if dates is not None:
        return replace(column, kind=Kind.TIME, values=dates, cells=dates)
    if column.kind == Kind.NUMBER and (dates := packed_dates(values)) is not None:
        return replace(column, kind=Kind.TIME, values=dates) if keeps_direction(values) else column
    return column


def _even(clock: Column, trial: Array | None, dt: float) -> Timeline | None:
    """None if most steps are uneven, in the table's order and in that of time."""
    times, few = ticks(clock), len(clock.values) < _FEW_ROWS
    if trial is None and len(times) > 1 and not (few and dt):
        steps, step = np.diff(times), (times[-1] - times[0]) / (len(times) - 1)
        if step > 0 and is_near(steps.min(), step) and is_near(steps.max(), step):
            return Timeline(clock=clock, dt=float(step))
    trial = np.zeros(len(times), int) if trial is None else trial
    rows = np.flatnonzero(np.isfinite(times))
    rows = rows[np.argsort(trial[rows], kind="stable")]

    def within(rows: Array) -> Any:
        return np.diff(times[rows])[np.diff(trial[rows]) == 0]

    steps = within(rows)
    step = usual(steps)
    if is_row_number(clock):  # They show gaps, but the owner may have had reason to reorder them.
        times = times * np.sign(step)
    elif (steps < 0).any():
        ordered = rows[np.lexsort((times[rows], trial[rows]))]
        overlap = within(ordered).min() < (1 - patterns.TOLERANCE) * abs(step)
        restarts = overlap and is_near(steps, step).mean() >= 0.5
        rows = rows[:: 1 if step > 0 else -1] if restarts else ordered
    steps = within(rows)
    step = dt if few and dt else usual(steps)
    even = steps[is_near(steps, step)]
    uneven = 2 * len(even) < len(steps) or 4 * np.sum(steps == 0) > len(steps)
    if not rows.size or (uneven and not (few and dt)):
        return None
    found = _along(times, rows, trial, step)
    return found._replace(clock=clock, dt=step if few or not even.size else float(even.mean()))


def _along(times: Array | None, rows: Array, trial: Array, step: float = 1) -> Timeline:
    if times is None:
        rows = np.argsort(trial, kind="stable")
    new = np.diff(trial[rows]) != 0
    steps = np.ones(len(new)) if times is None else np.diff(times[rows])
    cuts, starts = (1 + np.flatnonzero(new | m) for m in (~is_near(steps, step), steps < 0))
    for view in (slice(None), slice(None, None, -1)):
        if np.array_equal(rows, np.arange(len(trial))[view]):
            return Timeline(view, cuts, starts)
    return Timeline(rows, cuts, starts)


def _interleaved(
    clock: Column, labels: list[Column], columns: list[Column], rival: Timeline | None
) -> tuple[list[Column], Timeline | None]:
    """The labels, or else a column, within whose values the clock is far more even."""
    most = rival.cuts.size / 2 if rival else np.inf
    ids = [c for c in columns if c.name != clock.name and repeats(c)]
    for tried in filter(None, [[c for c in ids if c in labels], *([c] for c in ids[:_MOST_IDS])]):
        if (found := _even(clock, _codes(tried), 0)) and found.cuts.size < most:
            return tried, found
    return [], None


def _uneven(table: Table, clock: Column) -> ValueError:
    steps = np.diff(ticks(clock))
    index = int(np.argmax([False, *~is_near(steps, usual(steps))]))
    problem = "is one of many times that do not follow evenly on the row before"
    remedy = f"resample the table, or give {_EVENLY}"
    if clock.kind == Kind.NUMBER and not clock.is_index:
        remedy += f", or keep={clock.name!r} if it is a measurement"
    fault = index, str(clock.cells[index]), problem
    return complaint(replace(clock, fault=fault), table, remedy)
