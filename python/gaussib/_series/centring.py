"""`centre=`: takes off the mean of each trial, of each group, or across trials at each time."""

from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from gaussib._arguments import Array
from gaussib._series.groups import Labels
from gaussib._series.pieces import require_paired
from gaussib._series.screening import holding
from gaussib._series.trials import Trials

Centre: TypeAlias = Literal["all", "trial", "group", "time"]


class Centred(NamedTuple):
    series: Trials
    target: Trials | None
    labels: Labels
    share: float = 0.0
    """1/L, if means of about L samples were taken off."""


def centred(series: Trials, target: Trials | None, labels: Labels, centre: Centre) -> Centred:
    """In memory. `labels` has an entry for each item. The pooled mean is left to the sums."""
    require_paired(series, target)
    sides = [series] if target is None else [series, target]
    arrays = [side.pooled()[1] for side in sides]
    share = 0.0
    if centre == "time":
        if len(series) < 2 or len(series) != series.owners[-1] + 1:
            raise ValueError(
                f'centre="time" needs at least 2 trials, each without jumps in time; found '
                f"{len(series)} stretches of {len(set(series.owners.tolist()))}"
            )
        weights = np.ones(len(series)) if labels.weights is None else labels.weights
        arrays = [_contrasts(side, weights) for side in arrays]
        labels = labels.of_trials(slice(1, None))
    else:
        units = series.owners if centre == "trial" else labels.groups
        if units is None:
            raise ValueError('centre="group" needs groups, which names the group of each trial')
        shares = [_take_off_means(side, units) for side in arrays]
        share = shares[0]
    x, *y = map(holding, sides, arrays)
    return Centred(x, y[0] if y else None, labels, share)


def checked_centre(centre: Centre) -> Centre:
    if not isinstance(centre, str) or centre not in get_args(Centre):
        raise ValueError(f'centre must be "all", "trial", "group" or "time"; found {centre!r}')
    return centre


def _take_off_means(trials: list[Array], units: Array) -> float:
    """In place. Returns the mean over the samples of 1/L, for a unit of L samples."""
    which = np.unique(units, return_inverse=True)[1]
    sums, counts = np.zeros((2, which.max() + 1, trials[0].shape[1]))
    for unit, trial in zip(which, trials, strict=True):
        sums[unit] += np.nansum(trial, axis=0)
        counts[unit] += np.count_nonzero(~np.isnan(trial), axis=0)
    means = sums / np.maximum(counts, 1)
    for unit, trial in zip(which, trials, strict=True):
        trial -= means[unit]
    return float(np.count_nonzero(counts > 1) / max(counts[counts > 1].sum(), 1))


def _contrasts(trials: list[Array], weights: Array) -> list[Array]:
    """Each trial after the first, less the mean of those before it: Helmert's contrasts.

    Their products add up to those of the trials less their common mean (West 1979). Unlike those,
    they do not correlate with each other, so one can be held out from the rest.
    """
    mean, held = np.zeros((2, max(map(len, trials)), trials[0].shape[1]))
    for trial, weight in zip(trials, weights, strict=True):
        before = held[: len(trial)].copy()
        held[: len(trial)] += weight * ~np.isnan(trial)
        after = np.maximum(held[: len(trial)], np.finfo(float).tiny)
        trial -= mean[: len(trial)]
        mean[: len(trial)] += np.where(np.isnan(trial), 0, trial * (weight / after))
        trial *= np.sqrt(np.where(before > 0, before / after, np.nan))
    for trial in trials[1::2]:  # Or a steady change over the trials would pass for their mean.
        trial *= -1
    return trials[1:]
