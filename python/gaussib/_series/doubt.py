"""The rule for doubt: a column that might be a clock, a counter or an id is never fitted and never
dropped on a guess. Either it is plain what it is, or the table is refused with the options that
settle it. Messages spell them as `gaussib.read` does."""

from dataclasses import replace

import numpy as np

from gaussib._arguments import Array
from gaussib._series import patterns
from gaussib._series.cells import Kind
from gaussib._series.columns import Column
from gaussib._series.patterns import is_near, shows, usual
from gaussib._series.timeline import (
    Timeline,
    changes,
    is_count,
    is_label,
    is_time,
    repeats,
    ticks,
    wraps,
)


def require_no_wraps(clock: Column, labels: list[Column]) -> None:
    """A count of samples that starts again may mark trials, or only have run out of digits."""
    if not is_count(clock) or clock.is_index:
        return
    if (wraps(clock.values) & ~np.any([changes(label.values) for label in labels], axis=0)).any():
        raise ValueError(
            f"column {clock.name!r} counts up to {np.nanmax(clock.values):g} and starts again; "
            f"give time={clock.name!r} if each round is a trial, or time=False if the rows are "
            f"one even recording"
        )


def roles_of(
    rest: dict[Column, Column], line: Timeline, settled: set[Column]
) -> tuple[Timeline, dict[Column, str]]:
    """Why each column that is no channel is none, and the timeline with the other clocks' jumps."""
    roles, breaks, regular = {}, line.starts, set()
    for column, seen in rest.items():
        if column.kind == Kind.EMPTY:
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
            raise doubt(column.name, "is named as an id", "trial" if repeats(seen) else "")
        if column in regular and column not in settled:
            _require_plain(column, seen.values[line.rows], line)
        if column.kind == Kind.TEXT:
            roles[column] = "text"
    return line, roles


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
        raise doubt(column.name, "is named as a time, but does not keep step with the clock")
    if not shows(patterns.is_counter, values):
        return False
    if settled or column.unnamed or line.clock is None:
        return True
    if abs(usual(np.diff(values * 1.0))) == 1 and (values.min() in (0, 1) or is_count(line.clock)):
        return True  # It numbers the rows.
    raise doubt(column.name, "changes by even steps, as a second clock would", "time")


def _require_plain(column: Column, values: Array, line: Timeline) -> None:
    is_text, timed = column.kind == Kind.TEXT, line.clock is not None and not is_count(line.clock)
    if not (is_text and timed):
        if shows(patterns.is_id, values) and (not timed or patterns.is_whole(values)):
            raise doubt(
                column.name,
                "keeps each value for one run of rows, as an id would",
                "trial",
                is_text,
            )
        if shows(patterns.is_cycle, values):
            raise doubt(column.name, "repeats its values in turn, as an id would", "trial", is_text)
    pattern = patterns.only_rises if column.unnamed else patterns.is_jittered_clock
    if not (is_text or timed) and shows(pattern, values):
        steps = np.diff(values * 1.0)
        role = "time" if is_near(steps, usual(steps)).mean() >= 0.5 else ""
        raise doubt(column.name, "keeps rising, as a clock or a counter would", role)


def doubt(name: str, reason: str, role: str = "", is_text: bool = False) -> ValueError:
    """`role` is "trial" or "time", or empty if the column would not do as the clock."""
    uses = {"trial": "it tells the trials apart", "time": "it is the time"}
    options = [f"{role}={name!r} if {uses[role]}"] if role else []
    options += [f"exclude={name!r} to leave it out"]
    options += [f"keep={name!r} if it is a measurement"] * (not is_text)
    return ValueError(f"column {name!r} {reason}; give {', or '.join(options)}")
