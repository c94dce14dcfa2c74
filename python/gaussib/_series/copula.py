"""The Gaussian copula transform: each channel's values become the normal scores of their ranks."""

import math

import numpy as np

from gaussib._arguments import Array
from gaussib._core import require_memory
from gaussib._series.screening import holding
from gaussib._series.trials import Trials

_KNOTS = 513


def normal_scores(trials: Trials) -> tuple[Trials, Array]:
    """The trials, ranked together, and the map for other data: (values or scores, channels, knots).

    Ties share their mean rank.
    """
    from scipy.special import ndtr, ndtri

    given = list(trials)
    size = sum(math.prod(trial.shape) for trial in given)
    rows = sum(trial.shape[0] for trial in given)
    require_memory(size + 6 * rows, "the copula", "fit a part of the recording, or go without")
    pooled, ranked = trials.pooled()
    marginals = np.zeros((2, pooled.shape[1], _KNOTS))
    for channel, column in enumerate(pooled.T):
        present = ~np.isnan(column)
        values, which, counts = np.unique(column[present], return_inverse=True, return_counts=True)
        if len(values) == 0:
            continue
        ends = np.cumsum(counts)
        scores = ndtri((ends - (counts - 1) / 2) / (ends[-1] + 1))
        column[present] = scores[which]
        if len(values) <= _KNOTS:
            knots = np.minimum(np.arange(_KNOTS), len(values) - 1)
        else:
            shares = ndtr(np.linspace(float(scores[0]), float(scores[-1]), _KNOTS))
            knots = np.searchsorted(ends, shares * ends[-1])
        marginals[:, channel] = values[knots], scores[knots]
    return holding(trials, ranked), marginals


def middle_and_variance(marginals: Array) -> tuple[Array, Array]:
    """Of each channel, from its values at the scores of -1 and 1."""
    pairs = zip(*marginals, strict=True)
    low, high = np.transpose([np.interp([-1, 1], scores, values) for values, scores in pairs])
    return (low + high) / 2, ((high - low) / 2) ** 2


def apply_marginals(marginals: Array, samples: Array) -> Array:
    """Maps the last axis, which runs through the channels once or repeatedly."""
    channels = marginals.shape[1]
    samples = np.atleast_1d(samples)
    if samples.shape[-1] % channels:
        raise ValueError(f"expected samples of {channels} channels; found shape {samples.shape}")
    scores = np.empty(samples.shape)
    for channel, (values, knots) in enumerate(zip(*marginals, strict=True)):
        scores[..., channel::channels] = np.interp(samples[..., channel::channels], values, knots)
    return scores
