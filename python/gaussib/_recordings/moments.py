"""The exact covariance of a recording's windows, without forming them: streamed and mergeable."""

import threading
from typing import Any

from numpy.typing import ArrayLike

from gaussib._arguments import Array, Seed
from gaussib._recordings import estimates
from gaussib._recordings.adding import DEFAULT_BLOCKS, add_trials, new_sums
from gaussib._recordings.estimates import Lengths, Summed
from gaussib._recordings.intervals import Intervals
from gaussib._recordings.options import Estimation, Shrinkage
from gaussib._recordings.result import Fit, WindowChoice
from gaussib._recordings.sums import Sums
from gaussib._series.centring import Centre
from gaussib._series.groups import Labels
from gaussib._series.outliers import Outliers
from gaussib._series.screening import Missing, OutlierPolicy, Screening
from gaussib._series.trials import Series
from gaussib._state import State, Stateful


class Moments(Stateful, kind="moments"):
    """The sums from which the covariances of all windows follow, whatever the recording's length.

    X = (z[t], ..., z[t - past + 1]) and Y = (w[t + lag], ..., w[t + lag + future - 1]), where the
    target w is the series z itself unless another is given. Threads may share one object.

    Args:
        past: Samples in X.
        future: Samples in Y.
        lag: From the newest sample of X to the first of Y; any integer.
        blocks: Sums are kept for this many parts of the recording, to hold them out. The correction
            needs 5, and the textbook estimate only 1.
        missing, outliers: As for `gaussib.fit`.
        threads: By default, the CPUs that the process may use, capped by OMP_NUM_THREADS.
    """

    def __init__(
        self,
        *,
        past: int,
        future: int,
        lag: int = 1,
        blocks: int = DEFAULT_BLOCKS,
        missing: Missing = None,
        outliers: OutlierPolicy = "gap",
        threads: int | None = None,
    ) -> None:
        self._sums = new_sums(past, future, lag, blocks, Screening.of(missing, outliers), threads)
        self._lock = threading.RLock()

    def add(
        self,
        series: Series,
        target: Series = None,
        *,
        weights: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        centre: Centre = "all",
    ) -> "Moments":
        """Adds one new trial or many, and returns this object.

        The options are those of `gaussib.fit`. A group may come again in a later call, but `centre`
        sees only the trials of this one. A call that is refused changes nothing, and one that is
        interrupted adds all or nothing.
        """
        with self._lock:
            x, y = self._sums.trials_of(series, target)
            add_trials(self._sums, x, y, Labels.of(weights, groups), centre)
        return self

    def extend(self, chunk: Series, target: Series = None) -> "Moments":
        """Continues the last trial by (time,) or (time, channels) samples; returns this object."""
        with self._lock:
            sums = self._sums
            x, y = sums.trials_of(chunk, target, self.dt or 0)
            if not x.single and (not x.parts or x.listed or x.is_stacked):
                raise ValueError(
                    f"chunk must be (time,) or (time, channels); found {len(x)} trials, for which "
                    f"there is add()"
                )
            continues = sums.remarks.trials > 0 and sums.channels.is_continued_by(x)
            sums.read(x.loaded(), None if y is None else y.loaded(), Labels(), continues=continues)
        return self

    def __add__(self, other: "Moments") -> "Moments":
        """New moments, as if the other's trials had been added after these."""
        if not isinstance(other, Moments):
            return NotImplemented
        return self._merged(self, other)

    def __radd__(self, zero: int) -> "Moments":
        """So that the built-in `sum` works."""
        return self._merged(self) if zero == 0 else NotImplemented

    @property
    def past(self) -> int:
        """The number of samples in X."""
        return self._sums.settings.past

    @property
    def future(self) -> int:
        """The number of samples in Y."""
        return self._sums.settings.future

    @property
    def lag(self) -> int:
        """The steps from the newest sample of X to the first of Y."""
        return self._sums.settings.lag

    @property
    def blocks(self) -> int:
        """The number of parts for which sums are kept."""
        return self._sums.settings.blocks

    @property
    def windows(self) -> int:
        """The number of windows so far."""
        with self._lock:
            return self._sums.windows

    @property
    def dropped_windows(self) -> int:
        """The number of windows that were left out because they touch a gap."""
        with self._lock:
            return self._sums.dropped_windows

    @property
    def outliers(self) -> Outliers:
        """The glitches and fill values so far. Each stretch of a table between jumps in time counts
        as a trial here, with its rows oldest first."""
        with self._lock:
            return self._sums.outliers

    @property
    def channels(self) -> tuple[str, ...] | None:
        """The names of the series' channels, if they have any."""
        return self._sums.channels.names

    @property
    def dt(self) -> float | None:
        """The time between samples, if the recording told it."""
        return self._sums.channels.dt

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
        self,
        *,
        modes: int | None = None,
        correct: bool = True,
        shrinkage: Shrinkage = 0.0,
        noise_floor: float = 0.0,
    ) -> Fit:
        """The bottleneck of the windows so far. The options are those of `gaussib.fit`."""
        options = Estimation(modes, correct, shrinkage, noise_floor)
        with self._lock:
            return estimates.bottleneck(self._summed(), options)

    def choose_windows(
        self, *, past: Lengths, future: Lengths, tolerance: float = 0.01, **options: Any
    ) -> WindowChoice:
        """As `gaussib.choose_windows`, among lengths up to those that were accumulated.

        It takes the options of `bottleneck`.
        """
        with self._lock:
            estimation = Estimation(**options)
            return estimates.choose_windows(self._summed(), past, future, tolerance, estimation)

    def bootstrap(
        self, *, level: float = 0.95, resamples: int = 200, rng: Seed = 0, **options: Any
    ) -> Intervals:
        """As `gaussib.bootstrap`. It takes the options of `bottleneck`."""
        with self._lock:
            return estimates.bootstrap(self._summed(), level, resamples, rng, Estimation(**options))

    def __repr__(self) -> str:
        return (
            f"<Moments of {self.windows} windows: past {self.past}, future {self.future}, "
            f"lag {self.lag}>"
        )

    def _merged(self, *parts: "Moments") -> "Moments":
        sums = self._sums.blank()
        for part in parts:
            with part._lock:
                sums.append(part._sums)
        return Moments._holding(sums)

    def _summed(self) -> Summed:
        return Summed(self._sums, self._sums.outliers)

    def _covariances(self) -> tuple[Array, ...]:
        with self._lock:
            return self._sums.core.covariances()

    def _state(self) -> State:
        with self._lock:
            return self._sums.state()

    @classmethod
    def _from_state(cls, state: State) -> "Moments":
        return cls._holding(Sums.from_state(state))

    @classmethod
    def _holding(cls, sums: Sums) -> "Moments":
        moments = cls(**sums.settings._asdict())
        moments._sums = sums
        return moments
