"""Finds the columns that tell time, and the rows at which time jumps."""

import operator
import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaussib._arguments import Array
from gaussib._files.cells import Kind
from gaussib._files.columns import Column
from gaussib._files.dates import DAY, packed_dates

_CYCLE_ENDS = {
    "quarter": (4,),
    "month": (12,),
    "week": (52, 53),
    "weekday": (6, 7),
    "day": (28, 29, 30, 31, 365, 366),
    "doy": (365, 366),
    "hour": (23, 24),
    "minute": (59,),
    "second": (59,),
}
_TIME = "t|time|timestamp|date|datetime|year|yr|sec|ms|frame|sample|step|tick|index|rownames"
_TRIAL = "trial|sweep|epoch|session|run|block|subject"
_SUFFIX = r"s?(?:[ _.]?(?:\(.*\)|\[.*\]|id|no|number|index|[mµun]?s|sec|seconds|min|h))?"
_TIME_NAME = re.compile(
    f"(?:{_TIME}|{'|'.join(_CYCLE_ENDS)}|unix|posix|elapsed|.*time(?:[ _]?stamp)?){_SUFFIX}",
    re.IGNORECASE,
)
_TRIAL_NAME = re.compile(f"(?:{_TRIAL}){_SUFFIX}", re.IGNORECASE)
_FIRST_LOOK = 1000
_GLANCE = 16
_FEWEST_ROWS = 6
"""Of a counter that nothing but its numbers tells from a measurement."""
_NO_JUMPS = np.empty(0, int)
_TOLERANCE = 0.4
"""Of a step: more than months or rounded times vary by, and less than a missing row makes."""


class TimeAxis(NamedTuple):
    columns: list[Column]
    """Those that tell the time or the trial, the main one first."""
    jumps: Array = _NO_JUMPS
    """The indices of the rows that do not follow on from the row before."""
    step: float = 0
    """The usual one, in the main column; negative if the newest row is first."""
    disorder: Column | None = None
    """A column of times that are not evenly spaced, with its fault."""


class _Counter(NamedTuple):
    column: Column
    step: float
    jumps: Array
    """For each step, whether it is not the usual one."""


def find_time_axis(columns: list[Column], chosen: Column | None = None) -> TimeAxis:
    """Dates, columns named as times and evenly rising counters; or only the `chosen` column."""
    trials = [column for column in columns if _labels_trials(column)]
    named = [column for column in columns if _tells_time(column)]
    others = [c for c in columns if c.kind == Kind.NUMBER and c not in named]
    counters = [counter for column in others if (counter := _strict_counter(column))]
    found = [*named, *(counter.column for counter in counters), *trials]
    if chosen is not None:
        named, counters, found = [chosen], [], [chosen, *(c for c in found if c is not chosen)]
    faulty = next((column for column in named if column.fault), None)
    if faulty is not None:
        return TimeAxis(found, disorder=faulty)
    running = [(column, times) for column, times in _joined(named) if (times != times[0]).any()]
    clocks = [_counter(column, times) for column, times in running]
    even = [clock for clock in clocks if clock.step and clock.jumps.mean() <= 0.5]
    # A row number says nothing of time that a date beside it does not.
    deciding = even or [c for c in counters if not (clocks and c.column.unnamed)]
    if clocks and not deciding:
        index = 1 + int(np.argmax(clocks[0].jumps))
        fault = index, "is one of many times that do not follow evenly on the row before"
        return TimeAxis(found, disorder=replace(clocks[0].column, fault=fault))
    changes = [np.asarray(c.cells[1:]) != np.asarray(c.cells[:-1]) for c in trials]
    masks = [*(counter.jumps for counter in deciding), *changes]
    jumps = 1 + np.flatnonzero(np.any(masks, axis=0)) if masks else _NO_JUMPS
    if deciding:
        found.sort(key=lambda column: column is not deciding[0].column)
    return TimeAxis(found, jumps, deciding[0].step if deciding else 0)


def _labels_trials(column: Column) -> bool:
    if not _TRIAL_NAME.fullmatch(column.name) or column.kind == Kind.EMPTY:
        return False
    cells = np.asarray(column.cells[:_FIRST_LOOK])
    return len(cells) > 1 and bool(np.mean(cells[1:] == cells[:-1]) > 0.5)


def _tells_time(column: Column) -> bool:
    """A column of reaction times is named as a time too, but it does not keep one direction."""
    if column.kind == Kind.TIME:
        return True
    if column.values is None or len(column.values) < 3:
        return False
    named = _TIME_NAME.fullmatch(column.name)
    if not named and packed_dates(column.values[:_GLANCE]) is None:
        return False
    start = np.asarray(column.values[:_FIRST_LOOK], dtype=float)
    steps = np.diff(start[np.isfinite(start)])
    rises, falls = np.count_nonzero(steps > 0), np.count_nonzero(steps < 0)
    if named:
        return bool(steps.size and 3 * min(rises, falls) <= max(rises, falls))
    return max(rises, falls) == steps.size and packed_dates(column.values) is not None


def _joined(columns: list[Column]) -> list[tuple[Column, Array]]:
    """Each column's times, with a time of day added to the date beside it."""
    dates = [column for column in columns if column.kind == Kind.TIME and not column.clock]
    times = []
    for column in columns:
        values = np.asarray(column.values, dtype=float)
        if column.clock and dates:
            values = values + np.asarray(dates[0].values) // DAY * DAY
        elif column.clock:
            values = values + DAY * np.cumsum(np.diff(values, prepend=values[0]) < -DAY / 2)
        elif column.kind == Kind.NUMBER and (packed := packed_dates(values)) is not None:
            values = packed
        times.append((column, values))
    return times


def _counter(column: Column, times: Array) -> _Counter:
    with np.errstate(invalid="ignore"):
        steps = np.diff(times)
        known = steps[np.isfinite(steps)]
        middle = len(known) // 2
        step = float(np.partition(known, middle)[middle]) if known.size else 0.0
        jumps = ~(np.abs(steps - step) < _TOLERANCE * abs(step))
    cycle = _CYCLE_ENDS.get(column.name.lower().removesuffix("s"))
    if step == 1 and cycle:
        jumps &= ~(np.isin(times[:-1], cycle) & (times[1:] <= 1))  # January follows December.
    return _Counter(column, step, jumps)


def _strict_counter(column: Column) -> _Counter | None:
    """An unnamed counter keeps to its grid, which a smoothly growing measurement does not."""
    if column.values is None or column.fault or len(column.values) < _FEWEST_ROWS:
        return None
    glance = column.values[:_GLANCE].tolist()
    if min(sum(map(turn, glance, glance[1:])) for turn in (operator.le, operator.ge)) > _GLANCE / 4:
        return None
    for rows in (_FIRST_LOOK, None):
        times = np.asarray(column.values[:rows], dtype=float)
        counter = _counter(column, times)
        if not counter.step or counter.jumps.mean() > 0.25:
            return None
        steps = np.diff(times)[~counter.jumps]
        if np.ptp(np.cumsum(steps - steps.mean())) > abs(counter.step) * _TOLERANCE:
            return None
        with np.errstate(invalid="ignore"):
            if np.mean(np.diff(times) * counter.step <= 0) > 0.1:
                return None
    return counter
