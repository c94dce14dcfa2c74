"""Reduces Dask arrays and delayed trials to moments, on the scheduler in use."""

import itertools
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from gaussib._dask import compute, gathered, is_dask_array, is_delayed
from gaussib._extras import require
from gaussib._recordings.sums import Sums
from gaussib._series.groups import Labels
from gaussib._series.pieces import require_equal_lengths, require_paired
from gaussib._series.screening import Cut, cuts_near, screened_cut
from gaussib._series.trials import Trials, as_pair

_MERGED_AT_ONCE = 4


class _Part(NamedTuple):
    """The trials of one task, or a stretch of one trial that starts at `row`."""

    series: Any
    target: Any
    trials: slice
    row: int = 0
    cut: Cut | None = None


def is_remote(series: Trials, target: Trials | None) -> bool:
    if "dask" not in sys.modules:
        return False
    return _is_lazy(series.items) or (target is not None and _is_lazy(target.items))


def reduce(blank: Sums, series: Trials, target: Trials | None, labels: Labels) -> Sums:
    """The moments of all trials, with the settings of `blank`. Only moments cross the network,
    apart from the samples near the edges of chunks, which windows and the screen need."""
    dask = require("dask", "dask")
    if series.single and is_delayed(series.items[0]):  # Only its task can count its trials.
        whole: Any = target
        if target is not None and _is_lazy(target.items):
            whole = target.items[0] if target.single else target.items
        task = dask.delayed(_summarise)(blank, series.items[0], gathered(whole), labels, (0, 0))
        return compute(task, [task], "reading")  # type: ignore[no-any-return]
    if target is not None and target.single:
        series, target = as_pair(series, target.loaded())
        if not is_remote(series, target):
            return _summarise(blank, series, target, labels, (0, 0))
    require_paired(series, target)
    labels = labels.per_stretch(series)
    overlap = blank.settings.span - 1
    parts = list(_parts(series, target, overlap))
    tasks = [
        dask.delayed(_summarise)(
            blank,
            gathered(part.series),
            gathered(part.target),
            labels.of_trials(part.trials),
            (part.trials.start, part.row),
            part.cut,
        )
        for part in parts
    ]
    leaves = tasks
    overlaps = [overlap if part.row else None for part in parts]
    while len(tasks) > 1:
        groups = [slice(i, i + _MERGED_AT_ONCE) for i in range(0, len(tasks), _MERGED_AT_ONCE)]
        tasks = [dask.delayed(_merge)(tasks[group], overlaps[group]) for group in groups]
        overlaps = overlaps[::_MERGED_AT_ONCE]
    return compute(tasks[0], leaves, "reading") if tasks else blank


def _is_lazy(items: Any) -> bool:
    if isinstance(items, list):
        return any(is_delayed(trial) or is_dask_array(trial) for trial in items)
    return is_dask_array(items)


def _parts(series: Trials, target: Trials | None, overlap: int) -> Iterator[_Part]:
    x, y = series.items, None if target is None else target.items
    lazy: Any = x if _is_lazy(x) else y
    if series.is_stacked and (target is None or target.is_stacked) and lazy.numblocks[1] == 1:
        for first, end in itertools.pairwise(np.cumsum([0, *lazy.chunks[0]]).tolist()):
            yield _Part(x[first:end], None if y is None else y[first:end], slice(first, end))
        return
    for i in range(len(series)):
        yield from _stretches(x[i], None if y is None else y[i], i, overlap)


def _stretches(x: Any, y: Any, trial: int, overlap: int) -> Iterator[_Part]:
    """One part for each chunk of time in which a window starts."""
    trials = slice(trial, trial + 1)
    lazy = x if is_dask_array(x) else y
    if is_delayed(x) or is_delayed(y) or not is_dask_array(lazy):
        yield _Part([x], None if y is None else [y], trials)
        return
    length = x.shape[0]
    require_equal_lengths(length, length if y is None else y.shape[0], trial)
    for cut in cuts_near(np.cumsum(lazy.chunks[0]).tolist(), length, overlap):
        rows = slice(cut.start, cut.stop)
        yield _Part([x[rows]], None if y is None else [y[rows]], trials, cut.first, cut)


def _summarise(
    blank: Sums,
    series: Any,
    target: Any,
    labels: Labels,
    start: tuple[int, int],
    cut: Cut | None = None,
) -> Sums:
    sums = blank.blank()
    sums.threads = 1  # The scheduler runs as many tasks as there are cores.
    try:
        x, y = sums.trials_of(series, target)
        if is_remote(x, y):
            return reduce(sums, x, y, labels)
        found = None
        if cut is not None:
            x, y, found = screened_cut(x, y, cut, sums.screening)
        sums.read(x, y, labels.per_stretch(x), found=found)
        return sums
    except ValueError as error:
        raise ValueError(
            "counting from row {1} of trial {0}: ".format(*start) + str(error)
        ) from None


def _merge(parts: list[Sums], overlaps: list[int | None]) -> Sums:
    merged = parts[0].blank().append(parts[0])
    for part, overlap in zip(parts[1:], overlaps[1:], strict=True):
        merged.append(part, overlap)
    return merged
