"""Samples that dwarf the rest and are kept cost the rest no digits."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gaussib as gb
import reference
from series import ar, coupled, explicit, summary


def assert_same_in_deviations(moments, expected):
    x, y = (np.sqrt(cov.diagonal()) for cov in expected[1:3])
    units = 1, np.outer(x, x), np.outer(y, y), np.outer(x, y), x, y
    for found, wanted, unit in zip(summary(moments), expected, units, strict=True):
        assert_allclose(found / unit, wanted / unit, atol=1e-10, rtol=0)


@pytest.mark.parametrize("size", [1e6, 1e10, 9.97e36, 1e140])
@pytest.mark.parametrize("row", [0, 2, 5, 998, 999])
def test_a_glitch_at_either_end_gives_the_fit_of_explicit_windows(size, row):
    z = coupled(1000, 2)
    z[row, 1] = size
    eigenvalues = reference.modes(*unit_variances(*explicit([z], 4, 4)[1:4]))[0]
    fit = gb.fit(z, past=4, future=4, outliers="keep")
    assert_allclose(1 - fit.sample_correlations**2, eigenvalues, atol=1e-10)
    assert fit.correlations.size


def unit_variances(cov_x, cov_y, cov_xy):
    x, y = np.sqrt(cov_x.diagonal()), np.sqrt(cov_y.diagonal())
    return cov_x / np.outer(x, x), cov_y / np.outer(y, y), cov_xy / np.outer(x, y)


@pytest.mark.parametrize("seed", range(40))
def test_glitches_beside_any_edge_however_the_samples_arrive(seed, instruction_set):
    rng = np.random.default_rng(seed)
    past, future, channels = rng.integers(1, 7, 3)
    lag = rng.choice([-3, 0, 1, 1, 1, 2, 9])
    trials = [coupled(length, channels, [seed, length]) for length in (90, 24, 60, 21)]
    targets = [ar(len(z), 2, [seed, 1, len(z)]) for z in trials] if seed % 3 == 0 else None
    trials[2][30] = np.nan
    for sides in (trials, targets or trials):
        for trial, row in [(0, 0), (1, 1), (2, 31), (2, 29), (3, -1)]:
            if rng.random() < 0.5:
                sides[trial][row, -1] = rng.choice([-1, 1]) * 10 ** rng.uniform(3, 40)
    weights = rng.uniform(0.5, 2, 4)
    expected = explicit(trials, past, future, lag, targets, weights)
    settings = {"past": past, "future": future, "lag": lag, "outliers": "keep"}
    assert_same_in_deviations(
        gb.Moments(**settings).add(trials, targets, weights=weights), expected
    )

    halves, step = [gb.Moments(**settings), gb.Moments(**settings)], rng.choice([1, 7])
    for i, z in enumerate(trials):
        part = halves[i // 2]
        part.add(z[:1], targets and targets[i][:1], weights=weights[i])
        for row in range(1, len(z), step):
            part.extend(z[row : row + step], targets and targets[i][row : row + step])
    assert_same_in_deviations(sum(pickle.loads(pickle.dumps(each)) for each in halves), expected)


def test_a_stream_whose_first_window_is_mostly_fill_values_is_refused():
    z = ar(300, 2)
    z[:6, 1] = 1e30
    streamed = gb.Moments(past=4, future=4, outliers="keep")
    for sample in z:
        streamed.extend(sample[None])
    with pytest.raises(ValueError, match=r"channel 1 of series is near 1e\+30 in the first rows"):
        streamed.bottleneck()
    assert_same_in_deviations(
        gb.Moments(past=4, future=4, outliers="keep").add(z), explicit([z], 4, 4)
    )
