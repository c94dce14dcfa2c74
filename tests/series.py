"""Seeded recordings for the tests, and their covariances from explicit windows."""

import numpy as np
from numpy.testing import assert_allclose
from scipy.signal import lfilter

import reference


def ar(length, channels, seed=0, a=0.9):
    """Independent AR(1) channels, already stationary."""
    noise = np.random.default_rng(seed).standard_normal((length, channels))
    noise[:1] /= np.sqrt(1 - a * a)
    return lfilter([1], [1, -a], noise, axis=0)


def coupled(length, channels, seed=0):
    """Channels that lead and follow each other, so that no covariance is symmetric by accident."""
    z = ar(length + 2, channels, seed, 0.7)
    return z[2:] + 0.6 * np.roll(z, 1, axis=1)[:-2] + np.arange(channels)


def explicit(trials, past, future, lag=1, targets=None, weights=None):
    """The count, covariances and means of the windows that touch no gap."""
    rows, each = [], []
    for i, trial in enumerate(trials):
        x, y = reference.windows(trial, past, future, lag, None if targets is None else targets[i])
        for pair in map(np.concatenate, zip(x, y, strict=True)):
            if not np.isnan(pair).any():
                rows.append(pair)
                each.append(1 if weights is None else weights[i])
    n = past * np.reshape(trials[0], (len(trials[0]), -1)).shape[1]
    mean = np.average(rows, axis=0, weights=each)
    return (
        len(rows),
        *reference.split(np.cov(rows, rowvar=False, aweights=each), n),
        mean[:n],
        mean[n:],
    )


def summary(moments):
    names = ("windows", "cov_x", "cov_y", "cov_xy", "mean_x", "mean_y")
    return tuple(getattr(moments, name) for name in names)


def assert_moments(moments, expected, atol=1e-11):
    for found, wanted in zip(summary(moments), expected, strict=True):
        assert_allclose(found, wanted, rtol=1e-13, atol=atol)
