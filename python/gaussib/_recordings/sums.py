"""A recording's sums in the core, with what Python knows of it: its channels and its trials."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from gaussib._arguments import Array
from gaussib._channels import UNNAMED, Channels
from gaussib._core import recordings
from gaussib._progress import Progress
from gaussib._recordings.format_1 import migrated
from gaussib._recordings.remarks import Remarks
from gaussib._series.groups import Labels
from gaussib._series.outliers import Outliers, joined, outliers_of
from gaussib._series.pieces import Piece, pieces
from gaussib._series.screening import Screening
from gaussib._series.table import Choice
from gaussib._series.trials import Series, Trials, as_pair
from gaussib._state import State, require_finite

_STORED = "sums."


class Settings(NamedTuple):
    past: int
    future: int
    lag: int
    blocks: int

    @property
    def span(self) -> int:
        """The samples from a window's first to its last."""
        return max(self.lag + self.future, 1) - min(1 - self.past, self.lag)


class Sums:
    """It belongs to one thread at a time."""

    def __init__(
        self, settings: Settings, screening: Screening, threads: int, channels: Channels = UNNAMED
    ) -> None:
        self.settings = settings
        self.screening = screening
        self.threads = threads
        self.channels = channels
        self.remarks = Remarks(settings.span)
        self.centred_windows = 0.0
        """Σ 1/L over the windows of series that lost the mean of every L samples."""
        self.is_centred = False
        """Whether any lost a mean, so that the sums do not tell where the samples lay."""
        self._widths = (0, 0)
        self._core: recordings.ScreenedSums | None = None

    @property
    def windows(self) -> int:
        return 0 if self._core is None else self._core.counts()[0]

    @property
    def dropped_windows(self) -> int:
        return 0 if self._core is None else self._core.counts()[1]

    @property
    def outliers(self) -> Outliers:
        found = None if self._core is None else self._core.outliers()
        return joined(self.remarks.screened, outliers_of(found))

    @property
    def core(self) -> recordings.ScreenedSums:
        if self._core is None:
            raise ValueError("too few windows: found 0, since the series has no samples")
        return self._core

    def blank(self) -> "Sums":
        return Sums(self.settings, self.screening, self.threads, self.channels)

    def trials_of(
        self, series: Series, target: Series, dt: float = 0
    ) -> tuple[Trials, Trials | None]:
        choice = Choice.for_windows(*self.settings[:3], dt)
        return as_pair(series, target, self.channels.names, self.channels.target_names, choice)

    def read(
        self,
        x: Trials,
        y: Trials | None,
        labels: Labels,
        *,
        continues: bool = False,
        is_last: bool = False,
        found: Outliers | None = None,
    ) -> None:
        """Takes all of the trials or none. Long ones go into a copy, which an error discards.

        `labels` has an entry for each item. If it `is_last`, nothing will follow. Trials that have
        been screened come with what was `found`.
        """
        before = self._core, self._widths, self.channels, self.remarks
        original, held = self._core, 0 if self._core is None else self._core.additions()
        simultaneous = x.simultaneous
        self.remarks = self.remarks.copy()
        try:
            self.channels = self.channels.then(Channels.of(x, y))
            if found:
                self.remarks.screened = joined(self.remarks.screened, found, self.remarks.trials)
            with Progress("reading", len(x)) as progress:
                for piece in pieces(x, y):
                    if original is not None and self._core is original and piece.done < len(x):
                        self._core = original.copy()
                    joins = (continues and piece.trial == 0) or piece.row > 0
                    self.remarks.count(piece, joins)
                    ends = piece.done % 1 == 0 and (is_last or piece.done < len(x))
                    how = joins, simultaneous, ends, found is not None
                    self._take(piece, labels, how, self._core is original)
                    progress.reach(piece.done)
        except BaseException:
            if original is None or original.additions() == held:
                self._core, self._widths, self.channels, self.remarks = before
            raise

    def append(self, other: "Sums", overlap: int | None = None) -> "Sums":
        """Merges in place; `overlap` is as for Remarks.append."""
        if other.settings != self.settings:
            raise ValueError(
                f"only moments with the same settings can be merged; found "
                f"{self.settings._asdict()} and {other.settings._asdict()}"
            )
        if other.screening != self.screening:
            raise ValueError("only moments with the same missing and outliers can be merged")
        channels = self.channels.then(other.channels)
        if other._core is not None:
            if self._core is None:
                self._start(other._widths, channels, other._core.strips())
            self.core.append(other._core, overlap is not None)
        self.channels = channels
        self.centred_windows += other.centred_windows
        self.is_centred |= other.is_centred
        self.remarks.append(other.remarks, overlap)
        return self

    def state(self) -> State:
        """As docs/saved-moments.md describes it."""
        stored = {} if self._core is None else self._core.write()
        return {
            **self.settings._asdict(),
            "widths": np.array(self._widths, np.int64),
            "strips": 0 if self._core is None else self._core.strips(),
            "centred_windows": self.centred_windows,
            "is_centred": self.is_centred,
            **self.screening.state(),
            **{_STORED + name: array for name, array in stored.items()},
            **self.remarks.state(),
            **self.channels.state(),
        }

    @classmethod
    def from_state(cls, state: State, threads: int = 0) -> "Sums":
        if "strips" not in state:
            strips, stored = migrated(state)
            state = {**state, "strips": strips, "centred_windows": 0.0}
        else:
            stored = {k.removeprefix(_STORED): v for k, v in state.items() if k.startswith(_STORED)}
        require_finite(state, "centred_windows")
        settings = Settings._make(int(state[name]) for name in Settings._fields)
        sums = cls(settings, Screening.from_state(state), threads, Channels.from_state(state))
        sums.remarks = Remarks.from_state(settings.span, state)
        sums.centred_windows = float(state["centred_windows"])
        sums.is_centred = bool(state.get("is_centred"))
        if strips := int(state["strips"]):
            channels, target_channels = state["widths"].tolist()
            sums._start((channels, target_channels), sums.channels, strips)
            sums.core.read(stored)
        return sums

    def __reduce__(self) -> tuple[Any, ...]:
        return Sums.from_state, (self.state(), self.threads)

    def _start(
        self, widths: tuple[int, int], channels: Channels, strips: int | None = None
    ) -> None:
        screening = replace(self.screening, has_pixels=channels.shape is not None)
        self._core = recordings.ScreenedSums(*widths, *self.settings, strips, screening.core)
        self._widths = widths

    def _take(
        self, piece: Piece, labels: Labels, how: tuple[bool, bool, bool, bool], in_place: bool
    ) -> None:
        """`how` is whether it continues a trial, is of a movie, ends a trial, and is screened."""
        series, targets = piece.series, piece.targets
        if self._core is None:
            sized = next((i for i, array in enumerate(series) if array.shape[-2]), None)
            if sized is None:
                return
            if targets and targets[sized].shape[-1] == 0:
                raise ValueError("target must have at least 1 channel; found 0")
            self._start(
                (series[sized].shape[-1], targets[sized].shape[-1] if targets else 0), self.channels
            )
            in_place = False
        if len(series) > 1 or series[0].size == 0:
            series, targets = _widened(series, self._widths[0]), _widened(targets, self._widths[1])
        chosen = slice(piece.trial, piece.trial + piece.trials)
        listed: list[Any] = [[] if each is None else each[chosen].tolist() for each in labels]
        weights, groups = listed
        self.core.add(series, targets, weights, groups, *how, in_place, self.threads)


def _widened(arrays: list[Array], channels: int) -> list[Array]:
    """An empty trial fits any number of channels."""
    return [each if each.shape[-2] else np.empty((*each.shape[:-1], channels)) for each in arrays]
