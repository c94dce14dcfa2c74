"""A table once it is understood, and how two of them are brought onto one clock."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from gaussib._arguments import Array
from gaussib._series.cells import Kind
from gaussib._series.dates import DAY, seconds
from gaussib._series.patterns import is_near
from gaussib._series.table import Table
from gaussib._series.timeline import Timeline, is_row_number

_UNIT = re.compile(r"(?<=[(\[])[^()\[\]]+(?=[)\]]$)|(?<=[ _.])[mµun]?s$")
_SAME_STEP = 0.85  # February is 0.9 of January.


class Clock(NamedTuple):
    """The step between samples, or 0 if one sample cannot tell, and the first and last times."""

    dt: float
    unit: str
    start: float = np.nan
    end: float = np.nan

    def is_continued_by(self, other: "Clock") -> bool:
        gap = self._gap(other)
        return bool(np.isnan(gap) or is_near(gap, self.dt or other.dt or abs(gap)))

    def _gap(self, other: "Clock") -> float:
        """From Friday to Monday is one working day. The year 1970 began on a Thursday."""
        gap, is_monday = other.start - self.end, np.rint(other.start / DAY) % 7 == 4
        is_weekend = is_monday and abs(gap / DAY - 3) < 0.1 and is_near(self.dt or DAY, DAY)
        return DAY if is_weekend else gap

    def then(self, other: "Clock") -> "Clock":
        """The clock of both, in this order."""
        least, most = sorted((self.dt, other.dt))
        if self.unit == other.unit and 0 < least < _SAME_STEP * most:
            raise ValueError(
                f"found a time step of {other.dt:.4g} after one of {self.dt:.4g} ({self.unit}); "
                f"resample them alike, or read them with time=False"
            )
        dt = self.dt or other.dt or float(np.fmax(self._gap(other), 0))
        return self._replace(dt=dt, end=other.end)


@dataclass(eq=False, repr=False)
class Recording:
    """A series for any call, from `gaussib.read`, with its `channels`, `notes` and any `target`."""

    values: Any
    """(rows, channels) in the table's own order, or (trials, rows, channels)."""
    channels: tuple[str, ...]
    named: bool = field(default=True, repr=False)
    """Whether the names are the table's own, rather than "column 1" and so on."""
    timeline: Timeline = field(default_factory=Timeline)
    index: Any = field(default=None, repr=False)
    """pandas' index, by which rows are matched with a target's."""
    notes: list[str] = field(default_factory=list)
    """What was decided, in words."""
    row_numbers: Sequence[int] = field(default=Table.row_numbers, repr=False)
    target: "Recording | None" = field(default=None, repr=False)
    """The columns that were chosen as the target."""
    unchosen: Sequence[str] = field(default=(), repr=False)
    """The channels that the user did not ask for by name."""

    @property
    def trials(self) -> Any:
        """The stretches without a jump in time, each (time, channels) and oldest first."""
        rows, cuts, stacked = self.timeline.rows, self.timeline.cuts, len(self.values.shape) > 2
        whole = isinstance(rows, slice) and rows == slice(None)
        ordered = self.values if whole else self.values[:, rows] if stacked else self.values[rows]
        if not cuts.size:
            return ordered if stacked else [ordered]
        spans = list(pairwise([0, *cuts.tolist(), None]))
        return [trial[a:b] for trial in (ordered if stacked else [ordered]) for a, b in spans]

    @property
    def rows(self) -> list[Array]:
        """For each of `trials`, its rows in the table, from 0."""
        *trials, length = self.values.shape[: 1 + (len(self.values.shape) > 2)]
        return np.split(np.arange(length)[self.timeline.rows], self.timeline.cuts) * sum(
            trials or [1]
        )

    @property
    def is_first(self) -> Array:
        """For each of `trials`, whether it starts a trial, rather than follows a gap in one."""
        firsts = np.append(True, np.isin(self.timeline.cuts, self.timeline.starts))
        return np.tile(firsts, self.values.shape[0] if len(self.values.shape) > 2 else 1)

    @property
    def times(self) -> Array | None:
        """The time of each row of the table, if it tells any: numbers, or NumPy's dates in UTC."""
        column = self.timeline.clock
        return None if column is None or is_row_number(column) else column.values

    @property
    def clock(self) -> Clock | None:
        """The step `dt` and its `unit`, which is "s" for dates."""
        column, dt, times = self.timeline.clock, self.timeline.dt, self.times
        if column is None or times is None:
            return Clock(dt, "s") if dt and column is None else None
        ends = times[self.timeline.rows][[0, -1]]
        if column.kind == Kind.TIME:
            return Clock(dt, "s", *seconds(np.append(np.zeros(1, ends.dtype), ends))[1:].tolist())
        unit = _UNIT.search(column.name)
        name = "units of time" if column.unnamed else unit[0] if unit else column.name
        return Clock(dt, name, *map(float, ends))

    def flattened(self) -> "Recording":
        """The columns of each row as consecutive samples of one channel."""
        width, line = len(self.channels), self.timeline
        values = np.reshape(np.concatenate(list(self.trials)), (-1, 1))
        firsts = np.concatenate(self.rows)
        return Recording(
            values,
            ("value",),
            timeline=Timeline(cuts=width * line.cuts, starts=width * line.starts),
            notes=[*self.notes, f"took each row as {width} samples of one channel"],
            row_numbers=[self.row_numbers[row] for row in firsts for _ in range(width)],
        )

    def __repr__(self) -> str:
        return "\n".join([f"<Recording of shape {self.values.shape}>", *self.notes])


def aligned(x: Any, y: Any) -> tuple[Any, Any]:
    """A series and its target, each a Recording or an array, with matching rows."""
    both = [side for side in (x, y) if isinstance(side, Recording)]
    timed = [side.times for side in both if side.times is not None]
    if len(timed) == 2 and not _are_equal(*timed):
        return _at_common_times(x, y)
    indexes = [side.index for side in both if side.index is not None]
    if len(indexes) == 2 and not indexes[0].equals(indexes[1]):
        # Rows that are only numbered from 0 pair with an index of times as they stand.
        is_default = any(type(index).__name__ == "RangeIndex" and 0 in index for index in indexes)
        is_dated = any(index.dtype.kind not in "iu" for index in indexes)
        by_time = len(timed) == 2 and not any(side.timeline.starts.size for side in both)
        if not (by_time or (timed and is_default and is_dated)):
            raise _unmatched("have different indexes")
    line = max((side.timeline for side in both), key=_detail, default=None)
    shapes = [getattr(getattr(side, "values", side), "shape", ()) for side in (x, y)]
    axes = 1 + (len(shapes[0]) > 2)
    if line is None or not any(_detail(line)) or shapes[0][:axes] != shapes[1][:axes]:
        return x, y
    x, y = (s if isinstance(s, Recording) else Recording(s, (), False) for s in (x, y))
    return replace(x, timeline=line), replace(y, timeline=line)


def _detail(line: Timeline) -> tuple[bool, int]:
    return line.clock is not None and not is_row_number(line.clock), line.cuts.size


def _are_equal(a: Array, b: Array) -> bool:
    return a.dtype.kind == b.dtype.kind and np.array_equal(a, b, equal_nan=True)


def _unmatched(problem: str) -> ValueError:
    return ValueError(
        f"series and target {problem}; give them one index, as "
        f'series.align(target, join="inner", axis=0) does, or pass arrays to pair their rows as '
        f"they stand"
    )


def _at_common_times(x: Recording, y: Recording) -> tuple[Recording, Recording]:
    lines = x.timeline, y.timeline
    a, b = (np.asarray(side.times)[side.timeline.rows] for side in (x, y))
    least, most = sorted(line.dt for line in lines)
    if (
        a.dtype.kind != b.dtype.kind and {a.dtype.kind, b.dtype.kind} & {*"Mm"}
    ) or 0 < least < _SAME_STEP * most:
        raise _unmatched("have different clocks")
    if most:  # Times that differ by rounding are the same.
        a, b = np.split(np.rint(seconds(np.concatenate([a, b])) * 20 / most), [len(a)])
    common, *places = np.intersect1d(a, b, return_indices=True)
    if not common.size or any(len(np.unique(t)) < len(t) for t in (a, b)):
        raise _unmatched("have different times, which do not match one to one")
    apart = np.zeros(len(common) - 1, bool)
    for line, place in zip(lines, places, strict=True) if most else ():
        apart |= (np.diff(place) != 1) | (np.diff(np.searchsorted(line.cuts, place, "right")) != 0)
    cuts = 1 + np.flatnonzero(apart)
    x, y = (
        replace(
            side,
            timeline=line._replace(
                rows=np.concatenate(side.rows[: len(line.cuts) + 1])[place],
                cuts=cuts,
                starts=cuts[:0],
            ),
        )
        for side, line, place in zip((x, y), lines, places, strict=True)
    )
    return x, y
