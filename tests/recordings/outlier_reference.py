"""The rule of docs/outliers.md for one channel of one trial, without the core's short cuts."""

import itertools

import numpy as np

PAGE, SHORTEST_PAGE, MARGIN, EARLIER = 256, 64, 16, 5
_NINES = [10.0**a - 10.0**-b for a in range(1, 8) for b in range(a == 1, 8 - a)]
_HUGE = [1e20, *(10.0**k for k in range(30, 39)), 9.999e20, 9.96921e36, 3.4028235e38]
FILLS = np.float32(
    [*(v for v in _NINES if v > 99), *_HUGE, *np.negative(_NINES + _HUGE), -999.25, -32767, -32768]
)


def rejected(z):
    """Which samples are glitches, and which are fill values."""
    z = np.asarray(z, float)
    glitches, fills = np.zeros((2, len(z)), bool)
    starts = range(0, max(len(z) - SHORTEST_PAGE + 1, 1), PAGE)
    fences = []
    for first, end in itertools.pairwise([*starts, len(z)]):
        origin = max(first - MARGIN, 0)
        fence, *found = _page(z[origin : end + MARGIN], fences[-EARLIER:])
        glitches[first:end], fills[first:end] = (f[first - origin : end - origin] for f in found)
        fences.append(fence)
    return glitches, fills


def _page(z, earlier):
    conventional = np.isin(np.float32(z), FILLS)
    rows = np.flatnonzero(~conventional & ~np.isnan(z))
    glitches = np.zeros(len(z), bool)
    if rows.size == 0:
        return 0, glitches, conventional
    x = z[rows]
    probes = min(23, len(x))
    middle = np.sort(x[np.arange(probes) * len(x) // probes])[probes // 2]
    ordinary, prominence = _set_aside(x, abs(x - middle))
    fence, limit = _fence(ordinary), np.inf
    if (moves := np.count_nonzero(np.diff(ordinary))) >= 8:
        known = sorted(each for each in earlier if each > 0)
        farthest = abs(ordinary - middle).max()
        if known:
            limit = max(5 * farthest, min(fence, 30 * farthest), known[(len(known) - 1) // 2])
        else:
            limit = max(5 * farthest, fence, fence * np.sqrt(PAGE / moves))
    glitches[rows] = prominence > limit
    near, far = np.sort([z / 2, z * 2], axis=0)
    plausible = (ordinary.max() >= near) & (ordinary.min() <= far) & (abs(z - middle) <= limit)
    return fence, glitches, conventional & ~plausible


def _set_aside(x, distance):
    largest = np.sort(distance)[::-1]
    for count in range(min(-(-len(x) // 32), len(x) - 1), 0, -1):
        far = distance > largest[count]
        runs = [len(list(run)) for _, run in itertools.groupby(far)]
        lengths = np.array(runs)
        lengths[[0, -1]] = np.where(lengths[[0, -1]] > 1, MARGIN, 1)
        prominence = far * distance / np.repeat(lengths, runs) ** 2
        is_apart = largest[count - 1] > 5 * largest[count]
        has_scale = np.count_nonzero(np.diff(x[~far])) >= 8
        bar = min(_fence(x[~far]), 30 * largest[count])
        if is_apart and has_scale and (prominence[far] > bar).all():
            return x[~far], prominence
    return x, np.zeros(len(x))


def _fence(x):
    steps, deviations = np.diff(x), x - x.mean()
    if not steps.any():
        return 0
    kurtosis = max(np.mean(v**4) / np.mean(v**2) ** 2 for v in (steps, deviations))
    return 22 * np.sqrt(np.mean(steps**2)) * (1 + 5 * max(0, kurtosis - 4.2))
