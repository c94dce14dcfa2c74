"""The options of a recording, declared and checked once. `fit` says what each one means."""

import numbers
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import mode_limit
from gaussib._series.centring import Centre
from gaussib._series.screening import Missing, OutlierPolicy

Shrinkage: TypeAlias = float | Literal["auto"]


@dataclass(frozen=True)
class Estimation:
    """How sums become a bottleneck."""

    modes: int | None = None
    correct: bool = True
    shrinkage: Shrinkage = 0.0
    noise_floor: float = 0.0

    def __post_init__(self) -> None:
        mode_limit(self.modes)
        if not isinstance(self.correct, bool | np.bool_):
            raise TypeError(f"correct must be True or False; found {self.correct!r}")
        if not self.tunes:
            share("shrinkage", self.shrinkage)
        share("noise_floor", self.noise_floor)

    @property
    def tunes(self) -> bool:
        return isinstance(self.shrinkage, str) and self.shrinkage == "auto"


@dataclass(frozen=True)
class Options(Estimation):
    """With those that say how a whole recording becomes sums."""

    weights: ArrayLike | None = None
    groups: ArrayLike | None = None
    centre: Centre = "all"
    copula: bool = False
    missing: Missing = None
    outliers: OutlierPolicy = "gap"
    threads: int | None = None


def share(name: str, value: Any) -> float:
    if type(value) is not float and (
        isinstance(value, bool) or not isinstance(value, numbers.Real)
    ):
        raise TypeError(f"{name} must be a number from 0 to below 1; found {value!r}")
    if not 0 <= float(value) < 1:
        raise ValueError(f"{name} must be at least 0 and below 1; found {value}")
    return float(value)
