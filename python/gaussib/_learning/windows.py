"""Which windows of a recording are used, as runs of consecutive ones."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gaussib._arguments import Array, integer
from gaussib._bottleneck import Bottleneck
from gaussib._core import learning
from gaussib._learning.signal import Signal
from gaussib._recordings import RecordingWarning, fit


@dataclass(frozen=True)
class Windows:
    """A window is named by its present: the place in the signals of its past's newest sample."""

    x: Signal
    y: Signal
    past: int
    future: int
    lag: int
    firsts: Array
    """The first present of each run."""
    afters: Array
    """The present after each run's last."""
    origins: Array
    """Where the clock of each run starts: with its trial, or with its movie."""
    durations: Array
    """How long that clock runs."""

    @classmethod
    def of(cls, x: Signal, y: Signal, past: int, future: int, lag: int) -> "Windows":
        """All windows that lie within a trial and touch no gap."""
        past, future = integer("past", past, 1), integer("future", future, 1)
        if not np.array_equal(x.lengths, y.lengths):
            raise ValueError(
                f"target must have the trials and samples of series, {x.lengths.sum()} samples in "
                f"{len(x.lengths)} trials; found {y.lengths.sum()} in {len(y.lengths)}"
            )
        ends = x.starts + x.lengths
        origins, durations = x.starts, x.lengths
        if x.movie is not None:
            shot_starts = [first for first, _ in x.movie.shots]
            origins = x.starts - np.repeat(shot_starts, len(x.starts) // len(shot_starts))
            durations = np.full(len(x.starts), len(x.movie.frames))
        whole = cls(x, y, past, future, integer("lag", lag), x.starts, ends, origins, durations)
        windows = whole._within(x.starts + whole.lead, ends - whole.trail)
        if windows.count == 0:
            raise ValueError(
                f"the series is too short: a window with past = {past}, lag = {lag} and future = "
                f"{future} spans {whole.span} samples, but the longest trial or shot has "
                f"{x.lengths.max()}; time is the first axis"
            )
        if skipped := len(x.starts) - len(windows.firsts):
            message = (
                f"skipped {skipped} trials that are shorter than a window's {whole.span} samples"
            )
            warnings.warn(message, RecordingWarning, stacklevel=3)
        windows = windows._without_gaps()
        if windows.count == 0:
            raise ValueError(f"every window of {whole.span} samples touches a gap (NaN)")
        return windows

    @property
    def lead(self) -> int:
        """How many samples a window needs before its present."""
        return learning.reach(self.past, self.future, self.lag)[0]

    @property
    def trail(self) -> int:
        """How many it needs after."""
        return learning.reach(self.past, self.future, self.lag)[1]

    @property
    def span(self) -> int:
        return self.lead + 1 + self.trail

    @property
    def count(self) -> int:
        return int((self.afters - self.firsts).sum())

    def matrices(self) -> tuple[learning.WindowMatrix, learning.WindowMatrix]:
        """X and Y, both with the newest sample first."""
        counts = self.afters - self.firsts
        return (
            self.x.matrix(self.past, self.firsts - self.past + 1, counts),
            self.y.matrix(self.future, self.firsts + self.lag, counts),
        )

    def gaussian(self, threads: int, *, correct: bool = False) -> Bottleneck:
        """The Gaussian problem with the covariances of these windows."""
        starts, stops = self.firsts - self.lead, self.afters + self.trail
        return fit(
            _RunsOfWindows(self.x, starts, stops),
            None if self.y is self.x else _RunsOfWindows(self.y, starts, stops),
            past=self.past,
            future=self.future,
            lag=self.lag,
            correct=correct,
            threads=threads or None,
        )

    def split(self, fraction: float, *, apart: bool) -> tuple["Windows", "Windows"]:
        """The windows before and within the last `fraction` of each clock. If they are `apart`,
        the two share no sample. Trials too short to be split go whole to one side."""
        boundaries = self.origins + np.rint((1 - fraction) * self.durations).astype(np.int64)
        if not apart:
            boundaries += (self.lead - self.trail) // 2
        short = min(fraction, 1 - fraction) * self.durations < 2 * self.span
        if self.x.movie is None and len(np.unique(self.origins[short])) > 1:
            late = self.origins >= np.quantile(self.origins[short], 1 - fraction)
            boundaries[short] = (self.origins + np.where(late, 0, self.durations))[short]
        early = self._within(self.firsts, np.minimum(self.afters, boundaries - apart * self.trail))
        last = self._within(np.maximum(self.firsts, boundaries + apart * self.lead), self.afters)
        needed = self.past * self.x.mean.size + self.future * self.y.mean.size + 2
        if min(early.count, last.count) < needed:
            raise ValueError(
                f"the series is too short: windows span {self.span} samples, so its last "
                f"{fraction:.0%} holds {last.count} and the rest {early.count}, but each part "
                f"needs at least {needed}; use a longer recording or shorter windows, and check "
                "that time is the first axis"
            )
        return early, last

    def _within(self, firsts: Array, afters: Array, runs: Any = slice(None)) -> "Windows":
        """New runs, each a part of one of `runs`."""
        kept = afters > firsts
        clocks = {"origins": self.origins[runs][kept], "durations": self.durations[runs][kept]}
        return replace(self, firsts=firsts[kept], afters=afters[kept], **clocks)

    def _without_gaps(self) -> "Windows":
        if not (np.isnan(self.x.values).any() or np.isnan(self.y.values).any()):
            return self
        runs = learning.gapless_runs(
            self.x.gaps(),
            self.y.gaps(),
            self.firsts - self.lead,
            self.afters - self.firsts + self.span - 1,
            self.past,
            self.future,
            self.lag,
        )
        parents, starts, counts = np.array(runs, np.int64).reshape(-1, 3).T
        return self._within(starts + self.lead, starts + self.lead + counts, parents)


class _RunsOfWindows(Sequence[Array]):
    simultaneous = True  # which also keeps them from being screened again

    def __init__(self, signal: Signal, starts: Array, stops: Array) -> None:
        self.sample_shape = signal.shape
        self.redundancy = 1.0 if signal.movie is None else signal.movie.redundancy
        self._samples, self._starts, self._stops = signal.samples, starts, stops

    def __len__(self) -> int:
        return len(self._starts)

    def __getitem__(self, index: Any) -> Any:
        return self._samples[self._starts[index] : self._stops[index]]
