"""What a result knows of its series' channels."""

from typing import Any, NamedTuple

import numpy as np

from gaussib._arguments import Array
from gaussib._series.recording import Clock
from gaussib._series.trials import Trials
from gaussib._state import State


class Channels(NamedTuple):
    """The names of the input's and the target's channels, the shape of a sample, and the clock."""

    names: tuple[str, ...] | None = None
    target_names: tuple[str, ...] | None = None
    shape: tuple[int, ...] | None = None
    clock: Clock | None = None

    @classmethod
    def of(cls, series: Trials, target: Trials | None) -> "Channels":
        target_names = None if target is None else target.names
        return cls(series.names, target_names, series.sample_shape, series.clock)

    @property
    def dt(self) -> float | None:
        return (self.clock.dt or None) if self.clock else None

    def then(self, later: "Channels") -> "Channels":
        """What both know, or a ValueError if they disagree."""
        if later == self:
            return self
        pairs = list(zip(self[:3], later[:3], strict=True))
        for ours, theirs in pairs:
            if ours and theirs and ours != theirs:
                raise ValueError(
                    f"only moments with the same channels can be merged; found {ours} and {theirs}"
                )
        clock = self.clock.then(later.clock) if self.clock and later.clock else None
        known: list[Any] = [ours or theirs for ours, theirs in pairs]
        return Channels._make([*known, clock or self.clock or later.clock])

    def is_continued_by(self, chunk: Trials) -> bool:
        """Unless the clocks show a jump between the last sample and the chunk."""
        return not (self.clock and chunk.clock) or self.clock.is_continued_by(chunk.clock)

    def unstack(self, rows: Array, past: int) -> Array:
        """(..., past * channels) as (..., past, channels), or (..., past, height, width)."""
        return rows.reshape(*rows.shape[:-1], past, *(self.shape or (rows.shape[-1] // past,)))

    def state(self) -> State:
        given = self._asdict()
        if clock := given.pop("clock"):
            given |= {"clock": (clock.dt, clock.start, clock.end), "time_unit": clock.unit}
        return {f"channel_{k}": np.array(value) for k, value in given.items() if value is not None}

    @classmethod
    def from_state(cls, state: State) -> "Channels":
        saved = (state.get(f"channel_{key}") for key in cls._fields)
        *known, clock = (None if array is None else tuple(array.tolist()) for array in saved)
        if clock:
            dt, start, end = map(float, clock)
            clock = Clock(dt, str(state["channel_time_unit"]), start, end)
        return cls._make([*known, clock])


UNNAMED = Channels()
