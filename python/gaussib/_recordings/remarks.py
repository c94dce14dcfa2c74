"""What a user should hear about their recording: its trials, and those that were too short."""

import warnings
from dataclasses import dataclass

import numpy as np

from gaussib._series.outliers import (
    NO_OUTLIERS,
    Outlier,
    Outliers,
    RecordingWarning,
    joined,
    outliers_from_state,
    outliers_state,
)
from gaussib._series.pieces import Piece
from gaussib._state import State


@dataclass
class Remarks:
    """Counts the trials as they come. Remarks on consecutive stretches can be added."""

    span: int
    trials: int = 0
    last_length: int = 0
    short_before_last: int = 0
    screened: Outliers = NO_OUTLIERS
    """Those that became gaps before the samples reached the core."""
    summed: Outliers = NO_OUTLIERS
    """Glitches that are in the sums, as a file of format 1 lists them."""

    @property
    def short(self) -> int:
        return self.short_before_last + (self.trials > 0 and self.last_length < self.span)

    def copy(self) -> "Remarks":
        return Remarks(*vars(self).values())

    def count(self, piece: Piece, continues: bool) -> None:
        if continues:
            self.last_length += len(piece.series[0])
            return
        for array in piece.series:
            count = len(array) if array.ndim == 3 else 1
            self.short_before_last = self.short + (count - 1) * (array.shape[-2] < self.span)
            self.trials += count
            self.last_length = array.shape[-2]

    def append(self, other: "Remarks", overlap: int | None = None) -> None:
        """With an `overlap`, the other's first trial continues our last, from that many rows back.
        Both parts of that trial must then hold a window, and name outliers by its own rows."""
        if other.trials == 0:
            return
        first = self.trials - (overlap is not None)
        row = self.last_length - overlap if overlap is not None else 0
        self.screened = joined(self.screened, other.screened, first)
        self.summed = joined(self.summed, other.summed, first)
        self.short_before_last = self.short + other.short_before_last
        self.trials = first + other.trials
        self.last_length = other.last_length + row * (other.trials == 1)

    def warn(self, stacklevel: int) -> None:
        if self.short:
            message = (
                f"skipped {self.short} of {self.trials} trials, which are shorter than one window "
                f"of {self.span} samples"
            )
            warnings.warn(message, RecordingWarning, stacklevel + 1)
        if self.summed:
            rows = ", ".join(f"{each.row} of trial {each.trial}" for each in self.summed.glitches)
            warning = RecordingWarning(
                f"these moments were saved with {self.summed.glitch_count} glitches in their sums, "
                f"from rows {rows} (counted from 0); add the recording anew to leave them out"
            )
            warning.outliers = self.summed
            warnings.warn(warning, stacklevel=stacklevel + 1)

    def state(self) -> State:
        counts = (self.trials, self.last_length, self.short_before_last, self.summed.glitch_count)
        places = [each[:2] for each in self.summed.glitches]
        return {
            "trial_counts": np.array(counts, np.int64),
            "glitches": np.array(places, np.int64).reshape(-1, 2),
            **outliers_state(self.screened),
        }

    @classmethod
    def from_state(cls, span: int, state: State) -> "Remarks":
        trials, last_length, short, glitch_count = state["trial_counts"].tolist()
        named = tuple(Outlier(trial, row, 0, np.nan) for trial, row in state["glitches"].tolist())
        summed = Outliers(glitch_count, named)
        return cls(span, trials, last_length, short, outliers_from_state(state), summed)
