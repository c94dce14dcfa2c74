"""The exact covariance of a recording's windows, without forming them: streamed and mergeable."""

import threading

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import Array, Seed, integer, real_array, thread_count
from gaussib._channels import UNNAMED, Channels
from gaussib._core import recordings
from gaussib._progress import Progress
from gaussib._recordings import cluster, estimates
from gaussib._recordings.estimates import Lengths, Shrinkage
from gaussib._recordings.intervals import Intervals
from gaussib._recordings.remarks import SUSPICIOUS_PEAK, Remarks
from gaussib._recordings.result import Fit, WindowChoice
from gaussib._series.pieces import Piece, pieces
from gaussib._series.table import Choice
from gaussib._series.trials import Series, Trials, as_pair
from gaussib._state import State, Stateful

DEFAULT_BLOCKS = 10
_SETTINGS = ("past", "future", "lag", "blocks")


class Moments(Stateful, kind="moments"):
    """The sums from which the covariances of all windows follow, whatever the recording's length.

    X = (z[t], ..., z[t - past + 1]) and Y = (w[t + lag], ..., w[t + lag + future - 1]), where the
    target w is the series z itself unless another is given. Threads may share one object.

    Args:
        past: Samples in X.
        future: Samples in Y.
        lag: From the newest sample of X to the first of Y; any integer.
        blocks: Sums are kept for half to all of this many consecutive stretches, to hold them out
            or resample them. The correction needs 5, and the textbook estimate only 1.
        threads: By default, the CPUs that the process may use, capped by OMP_NUM_THREADS.
    """

    def __init__(
        self,
        *,
        past: int,
        future: int,
        lag: int = 1,
        blocks: int = DEFAULT_BLOCKS,
        threads: int | None = None,
    ) -> None:
        self._past = past = integer("past", past, 1)
        self._future = future = integer("future", future, 1)
        self._lag = lag = integer("lag", lag)
        self._blocks = integer("blocks", blocks, 1)
        self._threads = thread_count(threads)
        self._remarks = Remarks(span=max(lag + future, 1) - min(1 - past, lag))
        self._channels = UNNAMED
        self._widths = (0, 0)
        self._core: recordings.Moments | None = None
        self._lock = threading.RLock()

    def add(
        self, series: Series, target: Series = None, *, weights: ArrayLike | None = None
    ) -> "Moments":
        """Adds one new trial or many, and returns this object.

        `weights` has one number for each trial, or one for all. A call that is refused
        changes nothing, and one that is interrupted adds all or nothing.
        """
        with self._lock:
            x, y = self._trials(series, target)
            each = None if weights is None else real_array("weights", weights)
            if cluster.is_remote(x, y):
                blank = self._blank()
                blank._channels = self._channels.then(Channels.of(x, y))
                self._absorb(cluster.reduce(blank, x, y, each))
            else:
                each = None if each is None else x.per_stretch("weights", each)
                self._read(x, y, each, continues=False)
        return self

    def extend(self, chunk: Series, target: Series = None) -> "Moments":
        """Continues the last trial by (time,) or (time, channels) samples; returns this object."""
        with self._lock:
            x, y = self._trials(chunk, target, self.dt or 0)
            if not x.single and (not x.parts or x.listed or x.is_stacked):
                raise ValueError(
                    f"chunk must be (time,) or (time, channels); found {len(x)} trials, for which "
                    f"there is add()"
                )
            continues = self._remarks.trials > 0 and self._channels.is_continued_by(x)
            self._read(x.loaded(), None if y is None else y.loaded(), None, continues)
        return self

    def __add__(self, other: "Moments") -> "Moments":
        """New moments, as if the other's trials had been added after these."""
        if not isinstance(other, Moments):
            return NotImplemented
        return self._blank()._absorb(self)._absorb(other)

    def __radd__(self, zero: int) -> "Moments":
        """So that the built-in `sum` works."""
        return self._blank()._absorb(self) if zero == 0 else NotImplemented

    @property
    def past(self) -> int:
        """The number of samples in X."""
        return self._past

    @property
    def future(self) -> int:
        """The number of samples in Y."""
        return self._future

    @property
    def lag(self) -> int:
        """The steps from the newest sample of X to the first of Y."""
        return self._lag

    @property
    def blocks(self) -> int:
        """The most stretches for which sums are kept."""
        return self._blocks

    @property
    def windows(self) -> int:
        """The number of windows so far."""
        with self._lock:
            return 0 if self._core is None else self._core.windows()

    @property
    def dropped_windows(self) -> int:
        """The number of windows that were left out because they touch a gap."""
        with self._lock:
            return 0 if self._core is None else self._core.dropped_windows()

    @property
    def channels(self) -> tuple[str, ...] | None:
        """The names of the series' channels, if they have any."""
        return self._channels.names

    @property
    def dt(self) -> float | None:
        """The time between samples, if the recording told it."""
        return self._channels.dt

    @property
    def cov_x(self) -> Array:
        """Σx, (n, n), as `numpy.cov` gives it for the explicit windows."""
        return self._covariances()[0]

    @property
    def cov_y(self) -> Array:
        """Σy, (m, m)."""
        return self._covariances()[1]

    @property
    def cov_xy(self) -> Array:
        """Σxy, (n, m)."""
        return self._covariances()[2]

    @property
    def mean_x(self) -> Array:
        """The mean of X, (n,)."""
        return self._covariances()[3]

    @property
    def mean_y(self) -> Array:
        """The mean of Y, (m,)."""
        return self._covariances()[4]

    def bottleneck(
        self, *, modes: int | None = None, correct: bool = True, shrinkage: Shrinkage = 0.0
    ) -> Fit:
        """The bottleneck of the windows so far. The options are those of `gaussib.fit`."""
        return estimates.bottleneck(self, modes, correct, shrinkage)

    def choose_windows(
        self, *, past: Lengths, future: Lengths, tolerance: float = 0.01, shrinkage: float = 0.0
    ) -> WindowChoice:
        """As `gaussib.choose_windows`, among lengths up to those that were accumulated."""
        return estimates.choose_windows(self, past, future, tolerance, shrinkage)

    def bootstrap(self, *, level: float = 0.95, resamples: int = 200, rng: Seed = 0) -> Intervals:
        """As `gaussib.bootstrap`. More `blocks` than the default give narrower intervals."""
        return estimates.bootstrap(self, level, resamples, rng)

    def __repr__(self) -> str:
        return (
            f"<Moments of {self.windows} windows: past {self.past}, future {self.future}, "
            f"lag {self.lag}>"
        )

    def _trials(
        self, series: Series, target: Series, dt: float = 0
    ) -> tuple[Trials, Trials | None]:
        choice = Choice.for_windows(self._past, self._future, self._lag, dt)
        return as_pair(series, target, self._channels.names, self._channels.target_names, choice)

    def _read(self, x: Trials, y: Trials | None, weights: Array | None, continues: bool) -> None:
        """Takes all of the trials or none. Long ones go into a copy, which an error discards."""
        before = self._core, self._widths, self._channels, self._remarks
        original, redundancy = self._core, x.redundancy
        held = 0 if original is None else original.windows()
        self._remarks = self._remarks.copy()
        try:
            self._channels = self._channels.then(Channels.of(x, y))
            with Progress("reading", len(x)) as progress:
                for piece in pieces(x, y):
                    if original is not None and self._core is original and piece.done < len(x):
                        self._core = original.copy()
                    chosen = weights if weights is None else weights[piece.trial :][: piece.trials]
                    joins = (continues and piece.trial == 0) or piece.row > 0
                    start = self._remarks.count(piece, joins)
                    peak = self._take(piece, chosen, joins, redundancy, self._core is original)
                    if peak > SUSPICIOUS_PEAK and not redundancy:
                        self._remarks.search(piece, *start)
                    progress.reach(piece.done)
        except BaseException:
            if original is None or original.windows() == held:
                self._core, self._widths, self._channels, self._remarks = before
            raise

    def _take(
        self,
        piece: Piece,
        weights: Array | None,
        continues: bool,
        redundancy: float | None,
        in_place: bool,
    ) -> float:
        """Adds a piece, and returns how far its samples go, in standard deviations."""
        series, targets = piece.series, piece.targets
        if self._core is None:
            sized = next((i for i, array in enumerate(series) if array.shape[-2]), None)
            if sized is None:
                return 0.0
            self._widths = series[sized].shape[-1], targets[sized].shape[-1] if targets else 0
            if targets and self._widths[1] == 0:
                raise ValueError("target must have at least 1 channel; found 0")
            self._core, in_place = self._new_core(self._widths), False
        if len(series) > 1 or series[0].size == 0:
            series, targets = _widened(series, self._widths[0]), _widened(targets, self._widths[1])
        listed = [] if weights is None else weights.tolist()
        return self._core.add(
            series, targets, listed, continues, redundancy, in_place, self._threads
        )

    def _new_core(self, widths: tuple[int, int]) -> recordings.Moments:
        return recordings.Moments(*widths, self._past, self._future, self._lag, self._blocks)

    def _settings(self) -> dict[str, int]:
        return {name: getattr(self, name) for name in _SETTINGS}

    def _blank(self) -> "Moments":
        blank = Moments(**self._settings(), threads=self._threads or None)
        blank._channels = self._channels
        return blank

    def _absorb(self, other: "Moments", overlap: int | None = None) -> "Moments":
        """Merges in place; `overlap` is as for Remarks.append. One of the two must be private."""
        with other._lock:
            if other._settings() != self._settings():
                raise ValueError(
                    f"only moments with the same settings can be merged; found {self._settings()} "
                    f"and {other._settings()}"
                )
            channels = self._channels.then(other._channels)
            if other._core is not None:
                if self._core is None:
                    self._core, self._widths = self._new_core(other._widths), other._widths
                self._core.merge(other._core)
            self._channels = channels
            self._remarks.append(other._remarks, overlap)
        return self

    def _started(self) -> recordings.Moments:
        if self._core is None:
            raise ValueError("too few windows: found 0, since the series has no samples")
        return self._core

    def _covariances(self) -> tuple[Array, ...]:
        with self._lock:
            return self._started().covariances()

    def _state(self) -> State:
        with self._lock:
            return {
                **self._settings(),
                "widths": np.array(self._widths, np.int64),
                "sums": np.empty(0) if self._core is None else self._core.pack(),
                **self._remarks.state(),
                **self._channels.state(),
            }

    @classmethod
    def _from_state(cls, state: State) -> "Moments":
        moments = cls(**{name: int(state[name]) for name in _SETTINGS})
        moments._remarks = Remarks.from_state(moments._remarks.span, state)
        moments._channels = Channels.from_state(state)
        if state["sums"].size:
            channels, target_channels = state["widths"].tolist()
            moments._widths = channels, target_channels
            moments._core = moments._new_core(moments._widths)
            moments._core.unpack(state["sums"])
        return moments


def _widened(arrays: list[Array], channels: int) -> list[Array]:
    """An empty trial fits any number of channels."""
    return [each if each.shape[-2] else np.empty((*each.shape[:-1], channels)) for each in arrays]
