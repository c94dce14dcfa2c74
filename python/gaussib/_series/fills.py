"""The values that a fitted filter takes for gaps in whatever it is given to encode."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from gaussib._arguments import Array
from gaussib._core import screening as core
from gaussib._series.outliers import Outliers
from gaussib._series.screening import Screening

# How many deviations from its channel's mean a conventional fill value must lie. Heavy-tailed
# integers can be -99 or 999 by chance, so it takes more where the fit saw no fill values.
_IF_SEEN, _IF_UNSEEN = 5, 20
_ANY = np.array([[-np.inf], [np.inf]])


@dataclass(frozen=True)
class FillValues:
    """Each sample is judged alone, so that one window is encoded as it is within a series."""

    missing: tuple[float, ...] = ()
    usual: Array | None = None
    """(2, channels): outside this range, -9999 and the like are fill values."""

    @classmethod
    def of(
        cls, screening: Screening, found: Outliers, mean: Array, variance: Array
    ) -> "FillValues":
        """`mean` and `variance` are those of each channel in the fit."""
        if screening.keeps_outliers:
            return cls(screening.missing, _ANY)
        reach = (_IF_SEEN if found.fill_count else _IF_UNSEEN) * np.sqrt(variance)
        return cls(screening.missing, mean.ravel() + np.multiply.outer([-1, 1], reach.ravel()))

    @classmethod
    def only_found(cls, screening: Screening, found: Outliers) -> "FillValues":
        """For a fit that does not know where its channels lay."""
        values = {*screening.missing, *(each.value for each in found.fill_values)}
        return cls(tuple(sorted(values)))

    @property
    def keeps_outliers(self) -> bool:
        return self.usual is not None and bool(np.isinf(self.usual).all())

    def blanked(self, samples: Array) -> Array:
        """With NaN for fill values. The last axis runs through the channels, once or repeatedly."""
        if self.usual is None and not self.missing:
            return samples
        channels = 1 if self.usual is None else self.usual.shape[1]
        if samples.size == 0 or (samples.shape[-1] if samples.ndim else 1) % channels:
            return samples  # The filter refuses it.
        copy = self._core.blank(samples.reshape(-1, channels))
        return samples if copy is None else copy.reshape(samples.shape).astype(samples.dtype)

    @cached_property
    def _core(self) -> core.Blanker:
        low, high = _ANY if self.usual is None else self.usual
        return core.Blanker(self.missing, low, high)

    def state(self) -> dict[str, Any]:
        state: dict[str, Any] = {"missing": np.array(self.missing)} if self.missing else {}
        return state if self.usual is None else {**state, "usual_range": self.usual}

    @classmethod
    def from_state(cls, state: dict[str, Any]) -> "FillValues":
        usual = state.get("usual_range")
        if usual is not None and (np.ndim(usual) != 2 or len(usual) != 2 or usual.size == 0):
            raise ValueError(f"usual_range must be (2, channels); found shape {np.shape(usual)}")
        return cls(Screening.of(state.get("missing")).missing, usual)


NO_FILL_VALUES = FillValues()
