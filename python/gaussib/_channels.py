"""What a result knows of its series' channels."""

from typing import NamedTuple

import numpy as np

from gaussib._arguments import Array
from gaussib._state import State


class Channels(NamedTuple):
    """The names of the input's and the target's channels, and the shape of one input sample."""

    names: tuple[str, ...] | None = None
    target_names: tuple[str, ...] | None = None
    shape: tuple[int, ...] | None = None

    def unstack(self, rows: Array, past: int) -> Array:
        """(..., past * channels) as (..., past, channels), or (..., past, height, width)."""
        return rows.reshape(*rows.shape[:-1], past, *(self.shape or (rows.shape[-1] // past,)))

    def state(self) -> State:
        given = self._asdict().items()
        return {f"channel_{key}": np.array(value) for key, value in given if value is not None}

    @classmethod
    def from_state(cls, state: State) -> "Channels":
        saved = (state.get(f"channel_{key}") for key in cls._fields)
        return cls(*(None if array is None else tuple(array.tolist()) for array in saved))


UNNAMED = Channels()
