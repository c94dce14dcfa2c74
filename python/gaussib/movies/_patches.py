"""The positions of a movie as trials."""

import itertools
import math
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, DTypeLike

from gaussib._arguments import Array, integer, real_array
from gaussib._recordings import RecordingWarning
from gaussib._state import State, Stateful
from gaussib.movies._cuts import find_cuts

_BATCH_VALUES = 2**21


class Patches(Sequence[Array], Stateful, kind="patches"):
    """One (time, pixels) trial for each shot and position, cut from the movie when it is needed.

    Trials are ordered by shot, then row, then column. The movie is viewed, not copied.
    """

    simultaneous = True
    """The trials share one clock, so only a stretch of time can be held out from them."""

    def __init__(
        self, frames: Array, size: tuple[int, int], stride: int, cuts: tuple[int, ...]
    ) -> None:
        self.frames = frames
        self.sample_shape = size
        self.stride = stride
        self.cuts = cuts
        # (rows, columns, time, height, width)
        self._view = np.moveaxis(
            sliding_window_view(frames, size, axis=(1, 2))[:, ::stride, ::stride], 0, 2
        )

    @property
    def positions(self) -> tuple[int, int]:
        """The number of rows and columns of patches."""
        return self._view.shape[0], self._view.shape[1]

    @property
    def shots(self) -> list[tuple[int, int]]:
        """The first frame of each shot, and the frame after its last."""
        return list(itertools.pairwise((0, *self.cuts, len(self.frames))))

    @property
    def redundancy(self) -> float:
        """The mean number of patches that hold a given pixel."""
        return math.prod(
            count * size / (size + (count - 1) * min(self.stride, size))
            for count, size in zip(self.positions, self.sample_shape, strict=True)
        )

    def __len__(self) -> int:
        return (len(self.cuts) + 1) * math.prod(self.positions)

    def __getitem__(self, index: Any) -> Any:
        chosen = range(len(self))[index]
        if isinstance(chosen, range):
            return [self[i] for i in chosen]
        shot, row, column = np.unravel_index(chosen, (len(self.cuts) + 1, *self.positions))
        trial = self._view[row, column, slice(*self.shots[shot])]
        return real_array("frames", trial.reshape(len(trial), -1))

    def batches(self) -> Iterator[Array]:
        """All trials in order, a few megabytes at a time, as (trials, time, pixels) arrays."""
        pixels, count = math.prod(self.sample_shape), math.prod(self.positions)
        for start, stop in self.shots:
            step = max(_BATCH_VALUES // ((stop - start) * pixels), 1)
            for first in range(0, count, step):
                places = np.unravel_index(
                    np.arange(first, min(first + step, count)), self.positions
                )
                batch = self._view[:, :, start:stop][places]
                yield real_array("frames", batch.reshape(len(batch), -1, pixels))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        """(positions, time, pixels), which holds each pixel `redundancy` times."""
        if self.cuts:
            raise ValueError("patches with cuts form no single array; take their trials in turn")
        if copy is False:
            raise ValueError("patches form no array without a copy")
        return np.array(self._view, dtype, order="C").reshape(len(self), len(self.frames), -1)

    def __repr__(self) -> str:
        return "<Patches of {} x {} pixels at {} x {} positions; {} frames in {} shots>".format(
            *self.sample_shape, *self.positions, len(self.frames), len(self.cuts) + 1
        )

    def _state(self) -> State:
        return {
            "frames": self.frames,
            "size": np.array(self.sample_shape),
            "stride": self.stride,
            "cuts": np.array(self.cuts, np.int64),
        }

    @classmethod
    def _from_state(cls, state: State) -> "Patches":
        return patches(state["frames"], state["size"], stride=state["stride"], cuts=state["cuts"])


def patches(
    frames: ArrayLike,
    size: int | tuple[int, int] = 4,
    *,
    stride: int = 1,
    cuts: ArrayLike | None = None,
) -> Patches:
    """Pools the positions of a movie as trials, which are accepted wherever a series is.

    Args:
        frames: (time, height, width), as from `read`. NaN marks a missing pixel.
        size: The side of a patch in pixels, or its (height, width).
        stride: The step between positions.
        cuts: The first frame of each new shot. No window crosses a cut. By default hard cuts are
            found, and named in a warning; `()` says that there are none.
    """
    movie = np.asarray(frames)
    if movie.dtype.kind not in "fiub" or np.ma.isMaskedArray(frames):
        movie = real_array("frames", frames)
    if movie.ndim != 3 or movie.size == 0:
        raise ValueError(
            f"frames must be grey and shaped (time, height, width), as gaussib.movies.read gives "
            f"them; found shape {movie.shape}"
        )
    sides = [integer("size", side, 1) for side in np.ravel(size).tolist()]
    if len(sides) not in (1, 2):
        raise ValueError(f"size must be one side or (height, width); found {size!r}")
    height, width = sides[0], sides[-1]
    if height > movie.shape[1] or width > movie.shape[2]:
        raise ValueError(
            f"size must fit in the frames, which are {movie.shape[1]} x {movie.shape[2]}; "
            f"found {height} x {width}"
        )
    step = integer("stride", stride, 1)
    if cuts is None:
        cuts = _named(find_cuts(movie))
    starts = {integer("each of cuts", cut, 0) for cut in np.ravel(cuts).tolist()}
    if max(starts, default=0) > len(movie):
        raise ValueError(f"cuts must lie within the {len(movie)} frames; found {max(starts)}")
    inner = tuple(sorted(starts - {0, len(movie)}))
    return Patches(movie, (height, width), step, inner)


def _named(cuts: tuple[int, ...]) -> tuple[int, ...]:
    if cuts:
        listed = ", ".join(map(str, cuts[:20])) + ", ..." * (len(cuts) > 20)
        message = (
            f"found new shots from frames {listed} ({len(cuts)} in all), and no window crosses "
            f"their cuts; give cuts to list your own, or an empty list for none"
        )
        warnings.warn(message, RecordingWarning, stacklevel=3)
    return cuts
