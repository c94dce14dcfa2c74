"""`missing=` and `outliers=`: glitches and fill values become gaps. The rule is the core's."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import Array, real_array
from gaussib._core import screening as core
from gaussib._series.outliers import Outliers, outliers_of

Missing: TypeAlias = ArrayLike | None
OutlierPolicy: TypeAlias = Literal["gap", "keep"]


@dataclass(frozen=True)
class Screening:
    """The two options, checked."""

    missing: tuple[float, ...] = ()
    keeps_outliers: bool = False

    @classmethod
    def of(cls, missing: Missing = None, outliers: OutlierPolicy = "gap") -> "Screening":
        if not isinstance(outliers, str) or outliers not in ("gap", "keep"):
            raise ValueError(f'outliers must be "gap" or "keep"; found {outliers!r}')
        if missing is None:
            return cls((), outliers == "keep")
        values = real_array("missing", [*missing] if isinstance(missing, set) else missing)
        return cls(tuple(np.unique(values[~np.isnan(values)]).tolist()), outliers == "keep")

    @property
    def core(self) -> core.Screening:
        return core.Screening(self.missing, self.keeps_outliers)


def screen_rows(
    series: Array, target: Array | None, rows: range, screening: Screening, threads: int = 0
) -> tuple[Array, Array | None, Outliers]:
    """Some rows of a (time, channels) trial, with NaN for what is rejected; views if nothing is.

    They must start at a page, and end at one or with the trial.
    """
    copy, found = core.screen(series, target, rows.start, rows.stop, screening.core, threads)
    if copy is None:
        part = slice(rows.start, rows.stop)
        return series[part], None if target is None else target[part], outliers_of(found)
    x, y = np.split(copy, [series.shape[1]], axis=1)
    rest = None if target is None else y.astype(target.dtype, copy=False)
    return x.astype(series.dtype, copy=False), rest, outliers_of(found)
