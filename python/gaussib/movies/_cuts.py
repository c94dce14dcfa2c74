"""Finds the hard cuts of a movie.

The change between two frames is 1 - |r|, where r is their correlation across pixels. So flicker,
fades and reversals of contrast change nothing. A cut is a large, widespread change that stands
alone, that interrupts some motion, and that no shift or mixture of the frames before it explains.
"""

import math

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gaussib._arguments import Array

_FEWEST_PIXELS = 64  # With fewer, frames correlate by chance.
_ENOUGH_PIXELS = 2048
_BLOCK = 128  # frames that are compared at a time
_LEAST_CUT = 0.3  # Half of the picture's variance is new.
_UNEXPLAINED = 0.1  # what a shift or a mixture must leave of it, beyond the changes around it
_LEAST_JUMP = 0.03  # that ends a still picture
_LEAST_MOTION = 0.005  # above what compression does to a still picture
_NEIGHBOURS = 3  # on each side, so that a film may show each frame three times
_MARGIN = 2.5  # by which a cut exceeds them


def find_cuts(movie: Array) -> tuple[int, ...]:
    """The first frame of each new shot of (time, height, width)."""
    if movie[0].size < _FEWEST_PIXELS or len(movie) < 2 * _NEIGHBOURS + 2:
        return ()
    step = max(math.isqrt(movie[0].size // _ENOUGH_PIXELS), 1)
    sparse = movie[:, ::step, ::step]
    changes = _changes(sparse)
    padded = np.pad(changes, _NEIGHBOURS, constant_values=np.inf)
    highest = sliding_window_view(padded, _NEIGHBOURS).max(axis=1)
    around = np.maximum(highest[: len(changes)], highest[-len(changes) :])
    return tuple(
        t + 1
        for t in np.flatnonzero(changes > np.maximum(_MARGIN * around, _LEAST_CUT)).tolist()
        if any(_moves(sparse, changes, t, way) for way in (-1, 1))
        and _is_widespread(sparse[t - _NEIGHBOURS : t + _NEIGHBOURS + 2])
        and _change_after_mixing(sparse[t - _NEIGHBOURS : t + 2]) > around[t] + _UNEXPLAINED
        and _change_after_shift(movie[t : t + 2]) > around[t] + _UNEXPLAINED
    )


def _centred(frames: Array) -> Array:
    """Each frame as a row without its mean. Missing pixels are 0."""
    rows = np.array(frames, np.float64).reshape(len(frames), -1)
    if frames.dtype.kind != "f" or (known := np.isfinite(rows)).all():
        rows -= rows.mean(axis=1, keepdims=True)
        return rows
    rows[~known] = 0
    rows -= known * (rows.sum(axis=1) / np.maximum(known.sum(axis=1), 1))[:, None]
    return rows


def _change(product: Array, powers: Array, blank: Array | bool = False) -> Array:
    """1 - |r| from Σ a b and Σ a² Σ b². A blank frame predicts nothing."""
    with np.errstate(all="ignore"):
        change = 1 - np.abs(product) / np.sqrt(powers)
    return np.where(blank | ~np.isfinite(change), 1, change)


def _changes(movie: Array) -> Array:
    """From each frame to the next."""
    powers, products = np.empty(len(movie)), np.empty(len(movie) - 1)
    for first in range(0, len(products), _BLOCK):
        rows = _centred(movie[first : first + _BLOCK + 1])
        powers[first : first + _BLOCK + 1] = np.einsum("tp,tp->t", rows, rows)
        products[first : first + _BLOCK] = np.einsum("tp,tp->t", rows[:-1], rows[1:])
    powers, products = (each / (powers.max() or 1) for each in (powers, products))
    before, after = powers[:-1], powers[1:]
    blank = np.minimum(before, after) <= 1e-3 * np.median(powers)  # as at the end of a fade
    return _change(products, before * after, blank)


def _is_widespread(frames: Array) -> bool:
    """Whether the middle step stands out in a quarter of the pixels, as a cell's flash does not."""
    low, high = np.quantile(np.diff(_centred(frames), axis=0), [1 / 8, 7 / 8], axis=1)
    steps = (high - low) ** 2
    return bool(steps[_NEIGHBOURS] > _MARGIN * np.delete(steps, _NEIGHBOURS).max())


def _moves(movie: Array, changes: Array, cut: int, way: int) -> bool:
    """Whether changes add up in the shot after (`way` = 1) or before (-1) the change at `cut`. If
    they do not, they are noise on a picture that is held, and the jumps are the stimulus."""
    nearest = changes[cut + way :: way][:_BLOCK]
    level = np.median(nearest[:_NEIGHBOURS])
    steps = np.append(nearest > _MARGIN * level + _LEAST_JUMP, True).argmax()
    last = cut if way < 0 else cut + 1 + steps
    # A codec goes on refining a new picture for some frames.
    rows = _centred(movie[last - (steps + 1) // 2 : last + 1])
    rows /= np.abs(rows).max() or 1
    powers = np.einsum("tp,tp->t", rows, rows)
    return bool(_change(rows @ rows[0], powers * powers[0]).max() > 1.5 * level + _LEAST_MOTION)


def _change_after_mixing(frames: Array) -> float:
    """The change to the last frame from the best mixture of the others. A stimulus that is made of
    a few patterns has none."""
    rows = _centred(frames)
    rows /= np.abs(rows).max()
    guess = np.linalg.lstsq(rows[:-1].T, rows[-1], rcond=1e-2)[0] @ rows[:-1]
    return float(_change(guess @ rows[-1], (guess @ guess) * (rows[-1] @ rows[-1])))


def _change_after_shift(pair: Array) -> float:
    """The least change within the overlap, over shifts of up to a quarter of the frame."""
    from scipy.fft import irfft2, next_fast_len, rfft2

    a, b = _centred(pair).reshape(pair.shape)
    a, b = a / np.abs(a).max(), b / np.abs(b).max()
    size = [next_fast_len(side + side // 4, real=True) for side in a.shape]
    shifts = np.ix_(*(np.arange(-(side // 4), side // 4 + 1) for side in a.shape))
    one, a, aa, b, bb = (rfft2(image, size) for image in (np.ones_like(a), a, a * a, b, b * b))
    pairs = (one, one), (a, one), (one, b), (aa, one), (one, bb), (a, b)
    n, a, b, aa, bb, ab = (irfft2(x * y.conj(), size)[shifts] for x, y in pairs)
    aa, bb = aa - a * a / n, bb - b * b / n
    blank = (aa < 0.1 * aa.max()) | (bb < 0.1 * bb.max())
    return float(_change(ab - a * b / n, aa * bb, blank).min())
