"""`missing=` and `outliers=`: glitches and fill values become gaps. The rule is the core's."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import Array, real_array
from gaussib._core import screening as core
from gaussib._series.outliers import NO_OUTLIERS, Outlier, Outliers, joined, outliers_of
from gaussib._series.pieces import require_equal_lengths, require_paired
from gaussib._series.recording import Recording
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
        if series.sample_shape is None and not series.simultaneous:
            return self
        keeps = self.keeps_outliers or series.simultaneous
        return replace(self, keeps_outliers=keeps, has_pixels=True)

    def state(self) -> dict[str, Any]:
        return {"missing": np.array(self.missing, float), "keeps_outliers": self.keeps_outliers}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "Screening":
        return cls.of(state.get("missing"), "keep" if state.get("keeps_outliers") else "gap")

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


@dataclass(frozen=True)
class Cut:
    """Rows of a long trial that can be screened apart from the rest, with the same verdicts."""

    first: int
    end: int
    overlap: int
    """So many rows after `end` are wanted too, but their outliers are another cut's to count."""
    length: int
    """Of the trial."""

    @property
    def start(self) -> int:
        """With `stop`, the rows that the screen needs."""
        return max(self.first - core.earlier_pages * core.page - core.margin, 0)

    @property
    def stop(self) -> int:
        return min(self.last_page_end + core.margin, self.length)

    @property
    def last_page_end(self) -> int:
        return _page_start_from(self.end + self.overlap, self.length)


def cuts_near(rows: Iterable[int], length: int, overlap: int) -> list[Cut]:
    """Cuts a trial at or soon after each row, where more than `overlap` rows follow."""
    starts = {_page_start_from(row, length) for row in rows}
    edges = sorted({0, *(row for row in starts if row < length - overlap)})
    return [Cut(first, end, overlap, length) for first, end in pairwise([*edges, length])]


def _page_start_from(row: int, length: int) -> int:
    start = -(-row // core.page) * core.page
    return start if start + core.shortest_page <= length else length


def screened_cut(
    series: Trials, target: Trials | None, cut: Cut, screening: Screening
) -> tuple[Trials, Trials | None, Outliers]:
    """As `screened`, from a trial's rows `cut.start` to `cut.stop` to those that it wants."""
    screening = screening.suited_to(series)
    x, y = next(series.arrays()), None if target is None else next(target.arrays())
    edges = (row - cut.start for row in (cut.first, cut.end, cut.last_page_end))
    own, later = (screen_rows(x, y, range(*rows), screening, 1) for rows in pairwise(edges))

    def side(trials: Trials, ours: Any, following: Any) -> Trials:
        return holding(trials, [np.concatenate([ours, following[: cut.overlap]])])

    rest = None if target is None else side(target, own[1], later[1])
    return side(series, own[0], later[0]), rest, joined(NO_OUTLIERS, own[2], row=cut.first)


def located(outliers: Outliers, series: Trials) -> Outliers:
    """From the stretches in which tables are fitted, to the user's own trials and rows."""
    if not outliers or (series.given_rows is None and not series.parts):
        return outliers
    rows: list[Array | None] = [] if series.parts else [series.given_rows]
    for part in series.parts:
        rows += part.rows if isinstance(part, Recording) else [None]

    def moved(named: tuple[Outlier, ...]) -> tuple[Outlier, ...]:
        return tuple(
            Outlier(int(series.owners[i]), row if (own := rows[i]) is None else int(own[row]), c, v)
            for i, row, c, v in named
        )

    return replace(
        outliers, glitches=moved(outliers.glitches), fill_values=moved(outliers.fill_values)
    )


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
        self.simultaneous = original.simultaneous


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
