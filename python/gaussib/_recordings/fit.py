"""The bottleneck of a recording."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike

from gaussib._arguments import Array, integer, real_array
from gaussib._bottleneck import Bottleneck
from gaussib._solve import solve


def fit(
    series: ArrayLike,
    target: ArrayLike | None = None,
    *,
    past: int,
    future: int,
    lag: int = 1,
    modes: int | None = None,
    correct: bool,
) -> Bottleneck:
    """The textbook estimate from the explicit windows of a (time, channels) series."""
    if correct:
        raise NotImplementedError("only correct=False is available")
    source = real_array("series", series).astype(float)
    goal = source if target is None else real_array("target", target).astype(float)
    past, future = integer("past", past, 1), integer("future", future, 1)
    times = np.arange(max(past - 1, -lag), len(source) - max(lag + future - 1, 0))
    x = _windows(source, past)[times - past + 1, ::-1].reshape(len(times), -1)
    y = _windows(goal, future)[times + lag].reshape(len(times), -1)
    n = x.shape[1]
    cov = np.cov(np.hstack([x, y]), rowvar=False)
    core = solve(cov[:n, :n], cov[n:, n:], cov[:n, n:], modes=modes)._core
    return Bottleneck(core.with_layout(past, x.mean(axis=0), y.mean(axis=0)))


def _windows(series: Array, length: int) -> Array:
    return sliding_window_view(series.reshape(len(series), -1), length, axis=0).swapaxes(1, 2)
