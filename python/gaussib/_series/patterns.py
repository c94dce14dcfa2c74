"""What a column's name and numbers say of whether it is a clock, a counter or an id."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np

from gaussib._arguments import Array

TOLERANCE = 0.4
"""Of a step: more than months or rounded times vary by, and less than a missing row makes."""
CYCLE_ENDS = {
    **{"quarter": (4,), "month": (12,), "week": (52, 53), "weekday": (6, 7), "doy": (365, 366)},
    **{
        "day": (28, 29, 30, 31, 365, 366),
    },
    **{"hour": (23, 24), "hr": (23, 24), "minute": (59,), "second": (59,)},
}
_TIME = "(?-i:t)|time|timestamp|date|datetime|year"
_COUNT = "frame|sample|step|tick|index|rownames"
_LIKE_TIME = "yr|sec|ms|milli|micro|ts|clock|utc|unix|posix|elapsed|.*(?:time|date)(?:[ _]?stamp)?"
_TRIAL = "trial|sweep|epoch|session|run|block|subject"
_SUFFIX = r"(?:[ _.]?(?:\(.*\)|\[.*\]|id|no|number|index|[mµun]s|sec|seconds|min)|[ _.][sh])?"
_NAMES = f"{_TIME}|{_COUNT}|{_LIKE_TIME}|{'|'.join(CYCLE_ENDS)}"
SURE_TIME_NAME, TIME_NAME, COUNT_NAME, TRIAL_NAME = (
    re.compile(f"{words}{_SUFFIX}", re.IGNORECASE)
    for words in (f"(?:{_TIME})", f"(?:{_NAMES})s?", f"(?:{_COUNT})s?", f"(?:{_TRIAL})s?")
)
ID_NAME = re.compile(r"(?i:(?:.*[ _.])?id)|.*[a-z]I[dD]")
_GLANCE, _FIRST_LOOK = 32, 1000
_FEWEST_ROWS = 16  # in which a measurement does not look like a counter by chance


def wanders(values: Array) -> bool:
    """Whether the first rows of every column show it to be a measurement, and none of the below.

    It goes both up and down. If it comes back to its first value, it does not repeat itself from
    there; and if it does not, it changes too often to be an id.
    """
    head = values[:_GLANCE]
    rises = np.add.reduce(head[1:] > head[:-1], axis=0, dtype=np.uint8).tobytes()
    if len(head) < _FEWEST_ROWS or not rises:
        return True
    if min(rises) > 4 and max(rises) < len(head) - 5 and not np.count_nonzero(head[1:] == head[0]):
        return True
    head = values[:_FIRST_LOOK].reshape(-1, len(rises))
    ups, downs = (head[1:] > head[:-1]).sum(axis=0), (head[1:] < head[:-1]).sum(axis=0)
    is_first = head == head[0]
    returns = is_first[1:-1] & ~is_first[:-2]
    after = head[2 + returns.argmax(axis=0), np.arange(len(rises))]
    moves = ups + downs
    plain = np.where(
        returns.any(axis=0), (after != head[1]) | (moves < len(head) - 1), 2 * moves > len(head)
    )
    return bool((plain & (3 * np.minimum(ups, downs) > np.maximum(ups, downs))).all())


def shows(pattern: Callable[[Array], Any], values: Array) -> bool:
    """Most columns are ruled out by their first rows."""
    with np.errstate(all="ignore"):
        start = np.asarray(values[:_FIRST_LOOK], dtype=float)
        hopeful = len(values) <= _FIRST_LOOK or np.ptp(start) == 0 or pattern(start)
        return len(values) >= _FEWEST_ROWS and bool(hopeful and pattern(np.asarray(values, float)))


def usual(steps: Array) -> float:
    """The median of a sample of them; the lower, of two."""
    known = np.sort(steps[:: len(steps) // (8 * _FIRST_LOOK) | 1])
    known = known[np.isfinite(known)]
    return float(known[(len(known) - 1) // 2]) if known.size else 0.0


def is_near(steps: Any, step: float) -> Any:
    return abs(steps - step) < TOLERANCE * abs(step)


def keeps_direction(values: Array) -> bool:
    """A column of reaction times is named as a time too, but does not."""
    start = values[:_FIRST_LOOK]
    rises, falls = np.sum(start[1:] > start[:-1]), np.sum(start[1:] < start[:-1])
    return bool(3 * min(rises, falls) <= max(rises, falls))


def is_whole(values: Array) -> bool:
    return not (np.abs(values - np.rint(values)) > 0).any()


def is_counter(values: Array) -> bool:
    """It keeps to an even grid, exactly or but for rounding, which leaves two sizes of step."""
    steps = np.diff(values)
    step = usual(steps)
    even = steps[is_near(steps, step)]
    if len(even) < 0.75 * len(steps) or np.mean(steps * step <= 0) > 0.1:
        return False
    between = np.minimum(even - even.min(), even.max() - even).max() > 1e-3 * abs(step)
    return not between and bool(np.ptp(np.cumsum(even - even.mean())) < TOLERANCE * abs(step))


def only_rises(values: Array) -> bool:
    """It falls only to start again, and is not a smooth curve, whose steps change slowly."""
    steps = np.diff(values)
    rises = steps[steps >= 0]
    if len(rises) < 0.9 * len(steps) or np.any((steps < 0) & (steps > -4 * rises.mean())):
        return False
    rough = np.abs(np.diff(rises)).mean() > np.abs(rises - np.median(rises)).mean()
    return bool(rough and len(values) > _GLANCE and np.mean(rises > 0) > 0.05)


def is_jittered_clock(values: Array) -> bool:
    """Its steps are within a tenth of each other, or it stays within a step of a straight line."""
    steps = np.diff(values)
    step = usual(steps)
    line = np.linspace(values[0], values[-1], len(values))
    return only_rises(values) and (
        usual(abs(steps - step)) < step / 10 or np.ptp(values - line) < step
    )


def is_id(values: Array) -> bool:
    """Runs, of whole numbers or else long ones, whose values do not come back."""
    starts = np.flatnonzero(np.diff(values, prepend=np.nan))
    lengths = np.diff(starts, append=len(values))
    once = 1 < len(starts) == len(np.unique(values[starts]))
    return once and bool(min(usual(lengths), lengths[0]) > (1 if is_whole(values) else _GLANCE))


def is_cycle(values: Array) -> bool:
    """The same whole numbers in turn, as the ids of interleaved trials are."""
    period = 1 + int(np.argmax(values[1:] == values[0]))
    again = 1 < period <= len(values) / 2 and np.mean(values[period:] == values[:-period]) > 0.9
    return bool(again and is_whole(values) and len(np.unique(values[:period])) == period)
