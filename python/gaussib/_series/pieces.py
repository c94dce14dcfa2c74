"""Trials, cut and grouped into pieces of a few megabytes, so that memory stays level."""

import math
import mmap
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from gaussib._arguments import Array
from gaussib._series.trials import Trials

PIECE_VALUES = 2**21
_FEWEST_ROWS = 8192  # so that wide pieces still hold work for several threads


class Piece(NamedTuple):
    """Whole trials, or a part of one. Arrays are (time, channels) or (trials, time, channels)."""

    series: list[Array]
    targets: list[Array]  # empty without a target
    trial: int  # the number of the first
    trials: int
    row: int  # where in its trial a part starts
    done: float  # trials, with this piece


def pieces(series: Trials, target: Trials | None = None) -> Iterable[Piece]:
    if series.single and (target is None or target.single):  # Small chunks come often.
        x, y = series.items[0], None if target is None else target.items[0]
        if _is_small(x) and target is None:
            return [Piece([series.floats(x)], [], 0, 1, 0, 1)]
        if _is_small(x) and target is not None and _is_small(y):
            return [Piece([series.floats(x)], [target.floats(y)], 0, 1, 0, 1)]
    return _in_turn(series, target)


def _is_small(trial: Any) -> bool:
    return type(trial) is np.ndarray and 0 < 2 * trial.size <= PIECE_VALUES


def _in_turn(series: Trials, target: Trials | None) -> Iterator[Piece]:
    require_paired(series, target)
    if target is None and hasattr(series.items, "batches"):
        first = 0
        for batch in series.items.batches():
            yield Piece([series.floats(batch, 2)], [], first, len(batch), 0, first + len(batch))
            first += len(batch)
    elif series.is_stacked and (target is None or target.is_stacked):
        yield from _of_stacks(series, target)
    else:
        yield from _of_each_trial(series, target)


def require_paired(series: Trials, target: Trials | None) -> None:
    if target is not None and len(target) != len(series):
        raise ValueError(
            f"target must have as many trials as series; found {len(target)} and {len(series)}. "
            f"Trials of one channel are shaped (trials, time, 1)"
        )


def require_equal_lengths(length: int, target_length: int, trial: int) -> None:
    if target_length != length:
        raise ValueError(
            f"target must have as many samples as series; found {target_length} and {length} in "
            f"trial {trial}"
        )


def release(*arrays: Any) -> None:
    """Lets the system take back the pages of memory-mapped files that have been read."""
    files = {}
    for array in arrays:
        # A copy-on-write map would lose its changes.
        if isinstance(array, np.memmap) and array.mode in ("r", "r+", "w+"):
            while isinstance(array, np.ndarray):
                array = array.base
            files[id(array)] = array
    for file in files.values() if hasattr(mmap, "MADV_DONTNEED") else ():
        file.madvise(mmap.MADV_DONTNEED)


def _of_stacks(series: Trials, target: Trials | None) -> Iterator[Piece]:
    sides = [series] if target is None else [series, target]
    step = PIECE_VALUES // max(sum(math.prod(side.items.shape[1:]) for side in sides), 1)
    if step == 0:
        yield from _of_each_trial(series, target)
        return
    for first in range(0, len(series), step):
        x, *y = (side.floats(side.items[first : first + step], 2) for side in sides)
        yield Piece([x], y, first, len(x), 0, first + len(x))
        release(*(side.items for side in sides))


def _of_each_trial(series: Trials, target: Trials | None) -> Iterator[Piece]:
    xs: list[Array] = []
    ys: list[Array] = []
    originals: list[Any] = []
    held = 0
    count = len(series)
    for i in range(count):
        x, y = series[i], None if target is None else target[i]
        length, values = x.shape[0], math.prod(x.shape)
        if y is not None:
            require_equal_lengths(length, y.shape[0], i)
            values += math.prod(y.shape)
        # The first stretch of a table goes alone, since it may continue a stream.
        if xs and (held + values > PIECE_VALUES or (i == 1 and series.parts)):
            yield Piece(xs, ys, i - len(xs), len(xs), 0, i)
            release(*originals)
            xs, ys, originals, held = [], [], [], 0
        if values <= PIECE_VALUES:
            xs.append(series.floats(x))
            if target is not None:
                ys.append(target.floats(y))
            originals += x, y
            held += values
            continue
        step = max(PIECE_VALUES * length // values, _FEWEST_ROWS)
        for row in range(0, length, step):
            part = [] if target is None or y is None else [target.floats(y[row : row + step])]
            done = i + min((row + step) / length, 1)
            yield Piece([series.floats(x[row : row + step])], part, i, 1, row, done)
            release(x, y)
    if xs:
        yield Piece(xs, ys, count - len(xs), len(xs), 0, count)
