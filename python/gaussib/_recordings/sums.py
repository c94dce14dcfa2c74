"""A recording's sums in the core, with what Python knows of it: its channels and its trials."""

from typing import Any, NamedTuple

import numpy as np

from gaussib._arguments import Array
from gaussib._channels import UNNAMED, Channels
from gaussib._core import recordings
from gaussib._progress import Progress
from gaussib._recordings.format_1 import migrated
from gaussib._recordings.remarks import SUSPICIOUS_PEAK, Remarks
from gaussib._series.groups import Labels
from gaussib._series.pieces import Piece, pieces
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

    def __init__(self, settings: Settings, threads: int, channels: Channels = UNNAMED) -> None:
        self.settings = settings
        self.threads = threads
        self.channels = channels
        self.remarks = Remarks(settings.span)
        self.centred_windows = 0.0
        """Σ 1/L over the windows of series that lost the mean of every L samples."""
        self._widths = (0, 0)
        self._core: recordings.RunningSums | None = None

    @property
    def windows(self) -> int:
        return 0 if self._core is None else self._core.windows()

    @property
    def dropped_windows(self) -> int:
        return 0 if self._core is None else self._core.dropped_windows()

    @property
    def core(self) -> recordings.RunningSums:
        if self._core is None:
            raise ValueError("too few windows: found 0, since the series has no samples")
        return self._core

    def blank(self) -> "Sums":
        return Sums(self.settings, self.threads, self.channels)

    def trials_of(
        self, series: Series, target: Series, dt: float = 0
    ) -> tuple[Trials, Trials | None]:
        choice = Choice.for_windows(*self.settings[:3], dt)
        return as_pair(series, target, self.channels.names, self.channels.target_names, choice)

    def read(self, x: Trials, y: Trials | None, labels: Labels, continues: bool = False) -> None:
        """Takes all of the trials or none. Long ones go into a copy, which an error discards.

        `labels` has an entry for each item.
        """
        before = self._core, self._widths, self.channels, self.remarks
        original, held = self._core, self.windows
        simultaneous = x.redundancy is not None
        self.remarks = self.remarks.copy()
        try:
            self.channels = self.channels.then(Channels.of(x, y))
            with Progress("reading", len(x)) as progress:
                for piece in pieces(x, y):
                    if original is not None and self._core is original and piece.done < len(x):
                        self._core = original.copy()
                    joins = (continues and piece.trial == 0) or piece.row > 0
                    start = self.remarks.count(piece, joins)
                    peak = self._take(piece, labels, joins, simultaneous, self._core is original)
                    if peak > SUSPICIOUS_PEAK and not simultaneous:
                        self.remarks.search(piece, *start)
                    progress.reach(piece.done)
        except BaseException:
            if original is None or original.windows() == held:
                self._core, self._widths, self.channels, self.remarks = before
            raise

    def append(self, other: "Sums", overlap: int | None = None) -> "Sums":
        """Merges in place; `overlap` is as for Remarks.append."""
        if other.settings != self.settings:
            raise ValueError(
                f"only moments with the same settings can be merged; found "
                f"{self.settings._asdict()} and {other.settings._asdict()}"
            )
        channels = self.channels.then(other.channels)
        if other._core is not None:
            if self._core is None:
                self._start(other._widths, other._core.strips())
            self.core.append(other._core, overlap is not None)
        self.channels = channels
        self.centred_windows += other.centred_windows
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
        sums = cls(settings, threads, Channels.from_state(state))
        sums.remarks = Remarks.from_state(settings.span, state)
        sums.centred_windows = float(state["centred_windows"])
        if strips := int(state["strips"]):
            channels, target_channels = state["widths"].tolist()
            sums._start((channels, target_channels), strips)
            sums.core.read(stored)
        return sums

    def __reduce__(self) -> tuple[Any, ...]:
        return Sums.from_state, (self.state(), self.threads)

    def _start(self, widths: tuple[int, int], strips: int | None = None) -> None:
        self._core = recordings.RunningSums(*widths, *self.settings, strips)
        self._widths = widths

    def _take(
        self, piece: Piece, labels: Labels, continues: bool, simultaneous: bool, in_place: bool
    ) -> float:
        """Adds a piece, and returns how far its samples go, in standard deviations."""
        series, targets = piece.series, piece.targets
        if self._core is None:
            sized = next((i for i, array in enumerate(series) if array.shape[-2]), None)
            if sized is None:
                return 0.0
            if targets and targets[sized].shape[-1] == 0:
                raise ValueError("target must have at least 1 channel; found 0")
            self._start((series[sized].shape[-1], targets[sized].shape[-1] if targets else 0))
            in_place = False
        if len(series) > 1 or series[0].size == 0:
            series, targets = _widened(series, self._widths[0]), _widened(targets, self._widths[1])
        chosen = slice(piece.trial, piece.trial + piece.trials)
        listed: list[Any] = [[] if each is None else each[chosen].tolist() for each in labels]
        weights, groups = listed
        return self.core.add(
            series, targets, weights, groups, continues, simultaneous, in_place, self.threads
        )


def _widened(arrays: list[Array], channels: int) -> list[Array]:
    """An empty trial fits any number of channels."""
    return [each if each.shape[-2] else np.empty((*each.shape[:-1], channels)) for each in arrays]
