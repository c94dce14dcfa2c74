"""`missing=` and `outliers=`: glitches and fill values become gaps. The rule is the core's."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import Array, real_array
from gaussib._core import screening as core
from gaussib._series.outliers import NO_OUTLIERS, Outliers, joined, outliers_of
from gaussib._series.pieces import require_equal_lengths, require_paired
from gaussib._series.trials import Trials

Missing: TypeAlias = ArrayLike | None
OutlierPolicy: TypeAlias = Literal["gap", "keep"]


@dataclass(frozen=True)
class Screening:
    """The two options, checked."""

    missing: tuple[float, ...] = ()
    keeps_outliers: bool = False
    has_pixels: bool = False

    @classmethod
    def of(cls, missing: Missing = None, outliers: OutlierPolicy = "gap") -> "Screening":
        if not isinstance(outliers, str) or outliers not in ("gap", "keep"):
            raise ValueError(f'outliers must be "gap" or "keep"; found {outliers!r}')
        if missing is None:
            return cls((), outliers == "keep")
        values = real_array("missing", [*missing] if isinstance(missing, set) else missing)
        return cls(tuple(np.unique(values[~np.isnan(values)]).tolist()), outliers == "keep")

    def suited_to(self, series: Trials) -> "Screening":
        """Images are judged as pixels, and a movie's patches only by `missing`."""
        if series.sample_shape is None and series.redundancy is None:
            return self
        keeps = self.keeps_outliers or series.redundancy is not None
        return replace(self, keeps_outliers=keeps, has_pixels=True)

    @property
    def is_idle(self) -> bool:
        return self.keeps_outliers and not self.missing

    @property
    def core(self) -> core.Screening:
        return core.Screening(self.missing, self.keeps_outliers, self.has_pixels)


def screened(
    series: Trials, target: Trials | None, screening: Screening, threads: int = 0
) -> tuple[Trials, Trials | None, Outliers]:
    """The same trials in memory, with NaN for what is rejected. Only those trials are copied."""
    screening = screening.suited_to(series)
    if screening.is_idle:
        return series, target, NO_OUTLIERS
    require_paired(series, target)
    xs: list[Array] = [*series.arrays()]
    ys: list[Array | None] = [None] * len(xs) if target is None else [*target.arrays()]
    found = NO_OUTLIERS
    for i, (x, y) in enumerate(zip(xs, ys, strict=True)):
        require_equal_lengths(len(x), len(x if y is None else y), i)
        xs[i], ys[i], more = screen_rows(x, y, range(len(x)), screening, threads)
        found = joined(found, more, trial=i)
    return holding(series, xs), None if target is None else holding(target, ys), found


def holding(original: Trials, arrays: Iterable[Any]) -> Trials:
    """Other samples, as (time, channels) arrays, for trials that are otherwise the same."""
    trials = copy.copy(original)
    trials.items = _InMemory(arrays, original)
    trials.owners, trials.parts = original.owners, []
    return trials


class _InMemory(list[Array]):
    """Keeps what the original trials said of their shape and their independence."""

    def __init__(self, arrays: Iterable[Array], original: Trials) -> None:
        super().__init__(arrays)
        self.sample_shape = original.sample_shape or ()
        self.simultaneous = original.redundancy is not None
        self.redundancy = original.redundancy


def screen_rows(
    series: Array, target: Array | None, rows: range, screening: Screening, threads: int = 0
) -> tuple[Array, Array | None, Outliers]:
    """Some rows of a (time, channels) trial, with NaN for what is rejected; views if nothing is.

    They must start at a page, and end at one or with the trial.
    """
    both, found = core.screen(series, target, rows.start, rows.stop, screening.core, threads)
    if both is None:
        part = slice(rows.start, rows.stop)
        return series[part], None if target is None else target[part], outliers_of(found)
    x, y = np.split(both, [series.shape[1]], axis=1)
    rest = None if target is None else y.astype(target.dtype, copy=False)
    return x.astype(series.dtype, copy=False), rest, outliers_of(found)
