"""Reads the sums in a saved `Moments` of format 1: one flat list of numbers.

Every constant here is part of that format, whatever the core does today.
"""

from collections import defaultdict

import numpy as np

from gaussib._arguments import Array
from gaussib._state import State

_PADDING = 8  # Each strip was padded to a multiple of this many numbers.
_MOST_EDGE_PAIRS = 47
_OCTAVES, _MOST_IN_OCTAVE = 32, 128
_EXCERPTS, _MOST_IN_EXCERPT = 6, 256
_LARGEST = 2**53


def migrated(state: State) -> tuple[int, dict[str, Array]]:
    """The number of strips, and the named arrays of format 2. All blocks become one unit.

    The octaves and excerpts served only to guess a series' memory, and are passed over.
    """
    if state["sums"].size == 0:
        return 0, {}
    past, future, lag, blocks = (int(state[name]) for name in ("past", "future", "lag", "blocks"))
    channels, target_channels = state["widths"].tolist()
    channels_y = target_channels or channels
    span = max(lag + future, 1) - min(1 - past, lag)
    strips = [(past, channels), (future, channels_y)]
    if not target_channels and 4 * span <= 5 * (past + future):
        strips = [(span, channels)]
    reader = _Reader(state["sums"], strips)

    for name in ("ended_trials", "dropped_windows", "simultaneous_trials", "resolution"):
        reader.keep(name, 1)
    reader.take(1)  # how many patches held each sample
    reader.keep("level", sum(width for _, width in strips))
    reader.keep("block_length", 1)
    used = reader.count(blocks)
    for _ in range(used):
        reader.block()
    if blocks > 1 and (target_channels or lag != 1):
        for _ in range(_OCTAVES):
            kept = reader.count(_MOST_IN_OCTAVE)
            reader.take(2)
            reader.take((kept + reader.count(1)) * (channels + channels_y))
    length = reader.count(_LARGEST)
    reader.keep("open_weight", 1)
    reader.keep("open_series", min(span - 1, length) * channels)
    reader.keep("open_target", min(span - 1, length) * target_channels)
    for _ in range(_EXCERPTS if blocks > 1 and target_channels and reader.left else 0):
        kept = reader.count(_MOST_IN_EXCERPT)
        reader.take(1 + kept * (past * channels + future * channels_y))
    if reader.left:
        raise ValueError(f"the stored moments are followed by {reader.left} numbers")

    counts = {"used_blocks": used, "units": min(used, 1), "open_length": length}
    counts |= {"open_unit": 0 if used else -1, "open_group": -1, "open_room": 0, "groups": 0}
    counts |= {"means_weight": 0, "open_mean_windows": 0}
    arrays = {name: np.concatenate(parts) for name, parts in reader.kept.items()}
    arrays |= {name: np.array([value], float) for name, value in counts.items()}
    return len(strips), {**arrays, "block_units": np.zeros(used)}


class _Reader:
    def __init__(self, numbers: Array, strips: list[tuple[int, int]]) -> None:
        self._numbers = np.ravel(numbers)
        self._strips = strips
        self._slots = sum(_padded(steps * width) for steps, width in strips)
        self.kept: dict[str, list[Array]] = defaultdict(list)

    @property
    def left(self) -> int:
        return len(self._numbers)

    def take(self, size: int) -> Array:
        if not 0 <= size <= self.left:
            raise ValueError("the stored moments end too soon")
        taken, self._numbers = self._numbers[:size], self._numbers[size:]
        return taken

    def keep(self, name: str, size: int) -> None:
        self.kept[name].append(self.take(size))

    def count(self, highest: int) -> int:
        value = self.take(1)[0]
        if not 0 <= value <= highest:
            raise ValueError(f"the stored moments are damaged: found a count of {value}")
        return int(value)

    def block(self) -> None:
        for name in ("windows", "weights", "squared_weights", "additions"):
            self.keep(f"block_{name}", 1)
        if self.kept["block_windows"][-1][0] < 1:
            return
        slots = self._slots
        sums = self.take(slots)
        place = np.concatenate([np.arange(_padded(steps * width)) for steps, width in self._strips])
        strip = np.cumsum(place == 0) - 1
        steps, widths = np.array(self._strips)[strip].T
        real, firsts = place < steps * widths, np.flatnonzero(place < widths)
        self.kept["totals"].append(sums[real])
        for i in range(len(firsts)):
            used = real.copy()
            used[firsts[:i]] = False
            self.kept["products"].append(self.take(slots)[used])
        pairs = self.count(_MOST_EDGE_PAIRS)
        self.keep("edge_weights", pairs)
        self.kept["edges"].append(self.take(2 * pairs * slots).reshape(-1, slots)[:, real].ravel())
        has_whole, has_square = divmod(self.count(3), 2)
        counts = {"edge_pairs": pairs, "has_whole": has_whole, "has_edge_products": has_square}
        for name, value in counts.items():
            self.kept[name].append(np.array([value], float))
        if has_whole:
            self.keep("whole_weights", 1)
            self.kept["whole_sums"].append(self.take(slots)[real])
            for j in range(slots):
                self.kept["whole_products"].append(self.take(j + 1)[real[: j + 1] & real[j]])
        for j in range(slots if has_square else 0):
            self.kept["edge_products"].append(self.take(slots - j)[real[j:] & real[j]])


def _padded(size: int) -> int:
    return -(-size // _PADDING) * _PADDING
