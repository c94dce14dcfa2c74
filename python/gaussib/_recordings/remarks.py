"""What a user should hear about their recording: trials that were too short, and glitches."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gaussib._arguments import Array
from gaussib._series.outliers import Outlier, Outliers, RecordingWarning
from gaussib._series.pieces import Piece
from gaussib._state import State

SUSPICIOUS_PEAK = 12.0  # in standard deviations: only a piece that goes this far is searched
_FENCE = 10.0  # times the range from the 1st to the 99th percentile: about 50 deviations
_HARMFUL_SHARE = 0.1  # of a channel's variance
_SUBSAMPLE = 2000
_FEWEST_ROWS = 100
_MOST_NAMED = 12


@dataclass
class Remarks:
    """Counts the trials as they come. Remarks on consecutive stretches can be added."""

    span: int
    trials: int = 0
    last_length: int = 0
    short_before_last: int = 0
    glitch_count: int = 0
    glitches: tuple[tuple[int, int], ...] = ()  # the first few, as (trial, row)

    @property
    def short(self) -> int:
        return self.short_before_last + (self.trials > 0 and self.last_length < self.span)

    def copy(self) -> "Remarks":
        return Remarks(*vars(self).values())

    def count(self, piece: Piece, continues: bool) -> tuple[int, int]:
        """Returns the trial and the row at which the piece starts."""
        if continues:
            start = self.trials - 1, self.last_length
            self.last_length += len(piece.series[0])
            return start
        start = self.trials, 0
        for array in piece.series:
            count = len(array) if array.ndim == 3 else 1
            self.short_before_last = self.short + (count - 1) * (array.shape[-2] < self.span)
            self.trials += count
            self.last_length = array.shape[-2]
        return start

    def search(self, piece: Piece, trial: int, row: int) -> None:
        found = {*_glitches(piece.series), *_glitches(piece.targets)}
        self._add_glitches(len(found), [(trial + i, row + j) for i, j in sorted(found)])

    def append(self, other: "Remarks", overlap: int | None = None) -> None:
        """With an `overlap`, the other's first trial continues our last, from that many rows back.
        Both parts of that trial must then hold a window."""
        if other.trials == 0:
            return
        joined = overlap is not None
        row = self.last_length - overlap if overlap is not None else 0
        moved = [(self.trials - joined + i, j + row * (i == 0)) for i, j in other.glitches]
        fresh = [place for place in moved if place not in self.glitches]
        self._add_glitches(other.glitch_count - len(moved) + len(fresh), fresh)
        self.short_before_last = self.short + other.short_before_last
        self.trials += other.trials - joined
        self.last_length = other.last_length + row * (other.trials == 1)

    def warn(self, stacklevel: int) -> None:
        if self.short:
            message = (
                f"skipped {self.short} of {self.trials} trials, which are shorter than one window "
                f"of {self.span} samples"
            )
            warnings.warn(message, RecordingWarning, stacklevel + 1)
        if self.glitch_count:
            rows = [f"{j} of trial {i}" if self.trials > 1 else f"{j}" for i, j in self.glitches]
            more = self.glitch_count - len(rows)
            message = (
                f"rows {', '.join(rows)}{f' and {more} more' if more else ''} (counted from 0) lie "
                f"so far from the rest that they dominate a channel's variance. They were kept; if "
                f"they are glitches, set them to NaN, or fit with the copula option"
            )
            warning = RecordingWarning(message)
            named = tuple(Outlier(*place, 0, np.nan) for place in self.glitches)
            warning.outliers = Outliers(self.glitch_count, named)
            warnings.warn(warning, stacklevel=stacklevel + 1)

    def state(self) -> State:
        counts = (self.trials, self.last_length, self.short_before_last, self.glitch_count)
        return {
            "trial_counts": np.array(counts, np.int64),
            "glitches": np.array(self.glitches, np.int64).reshape(-1, 2),
        }

    @classmethod
    def from_state(cls, span: int, state: State) -> "Remarks":
        trials, last_length, short, glitch_count = state["trial_counts"].tolist()
        glitches = tuple((trial, row) for trial, row in state["glitches"].tolist())
        return cls(span, trials, last_length, short, glitch_count, glitches)

    def _add_glitches(self, count: int, places: list[tuple[int, int]]) -> None:
        self.glitch_count += count
        self.glitches = (*self.glitches, *places)[:_MOST_NAMED]


def _glitches(arrays: list[Array]) -> Iterator[tuple[int, int]]:
    """The (trial, row) of samples far outside their channel's range that weigh on its variance."""
    trials = [trial for array in arrays for trial in (array if array.ndim == 3 else [array])]
    starts = np.cumsum([0, *map(len, trials)])
    if starts[-1] < _FEWEST_ROWS:
        return
    samples = trials[0] if len(trials) == 1 else np.concatenate(trials)
    ordered = np.sort(samples[:: len(samples) // _SUBSAMPLE | 1], axis=0)  # NaN goes last
    last = np.maximum(np.count_nonzero(~np.isnan(ordered), axis=0) - 1, 0)
    places = np.array([-(-last // 100), last // 2, last * 99 // 100])
    low, middle, high = np.take_along_axis(ordered, places, axis=0).astype(float)
    reach = np.where(high > low, _FENCE * (high - low), np.inf)
    outside = (samples < low - reach) | (samples > high + reach)
    channels = np.flatnonzero(outside.any(axis=0))
    squares = (samples[:, channels] - middle[channels]) ** 2
    shares = np.sum(squares, axis=0, where=outside[:, channels]) / np.nansum(squares, axis=0)
    for row in np.flatnonzero(outside[:, channels[shares > _HARMFUL_SHARE]].any(axis=1)).tolist():
        trial = int(np.searchsorted(starts, row, side="right")) - 1
        yield trial, row - int(starts[trial])
