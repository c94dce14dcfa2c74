import pickle

import dask.array
import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from scipy.linalg import toeplitz
from scipy.optimize import minimize
from scipy.signal import lfilter

import gaussib as gb
from gaussib import retina

LAGS = np.arange(15)
KERNEL = np.sin(LAGS / 1.7) * np.exp(-LAGS / 4)


def cosine(a, b):
    return np.vdot(a, b) / np.linalg.norm(a) / np.linalg.norm(b)


def softplus(drive):
    return 0.2 * np.logaddexp(0, 3 * drive - 1)


def stationary(autocov, past, future, noise=0, lag=1):
    cov = toeplitz(autocov[: past + lag - 1 + future])
    ahead = slice(past + lag - 1, None)
    cov_x = cov[:past, :past] + noise * autocov[0] * np.eye(past)
    solved = gb.solve(cov_x, cov[ahead, ahead], cov[:past, ahead][::-1])
    return gb.Bottleneck(solved._core.with_layout(past, np.zeros(past), np.zeros(future)))


RINGING = 0.9 ** np.arange(40) * np.cos(0.5 * np.arange(40))


@pytest.fixture(scope="module")
def experiment():
    """A simulated cell under correlated flicker with a mean of 100."""
    rng = np.random.default_rng(0)
    stimulus = 100 + lfilter([1], [1, -0.9], rng.standard_normal(200_000))
    kernel = KERNEL / np.convolve(stimulus, KERNEL, "valid").std()
    drives = np.linspace(-6, 6, 200)
    cell = retina.LinearNonlinear(kernel, drives, softplus(drives), mean=100)
    return stimulus, cell, cell.simulate(stimulus, rng)


def test_the_plain_average_is_the_mean_window_before_a_spike():
    rng = np.random.default_rng(0)
    stimulus, spikes = rng.standard_normal((3, 200, 2, 4)), rng.poisson(0.5, (3, 200, 5))
    windows = sliding_window_view(stimulus, 6, axis=1)[:, :-2, ..., ::-1]
    weights = spikes[:, 7:] / spikes[:, 7:].sum(axis=(0, 1)) - 1 / (3 * 193)
    found = retina.spike_triggered_average(stimulus, spikes, past=6, lag=2, whiten=False)
    np.testing.assert_allclose(found, np.einsum("rtc,rtyxl->clyx", weights, windows), atol=1e-12)


def test_layouts_agree():
    rng = np.random.default_rng(0)
    stimulus, spikes = rng.standard_normal((4, 300)), rng.poisson(0.5, (4, 300))
    expected = retina.spike_triggered_average(stimulus, spikes[..., None], past=5)[0]
    for given in [(stimulus, spikes), (list(stimulus), list(spikes))]:
        np.testing.assert_allclose(retina.spike_triggered_average(*given, past=5), expected)


def test_whitening_undoes_the_stimulus_correlations(experiment):
    stimulus, _, spikes = experiment
    assert cosine(retina.spike_triggered_average(stimulus, spikes, past=15), KERNEL) > 0.998
    plain = retina.spike_triggered_average(stimulus, spikes, past=15, whiten=False)
    assert cosine(plain, KERNEL) < 0.8


def test_the_default_ridge_tames_a_smooth_stimulus(experiment):
    stimulus = np.convolve(experiment[0][:30_000], np.hanning(9) / 4, "valid")
    spikes = experiment[1].simulate(stimulus, 0)
    chosen, none = (
        retina.spike_triggered_average(stimulus, spikes, past=15, ridge=ridge)
        for ridge in (None, 0)
    )
    assert cosine(chosen, KERNEL) > 0.97
    assert cosine(none, KERNEL) < 0.5


def test_a_simulated_cell_is_recovered(experiment, tmp_path):
    stimulus, cell, spikes = experiment
    model = retina.LinearNonlinear.fit(stimulus, spikes, past=15)
    assert cosine(model.filter, cell.filter) > 0.998
    drives = np.linspace(-2, 2.4, 23)
    np.testing.assert_allclose(model.nonlinearity(drives), softplus(drives), atol=0.01, rtol=0.04)
    truth, predicted = cell.predict(stimulus), model.predict(stimulus)
    assert np.isnan(predicted[:14]).all()
    np.testing.assert_allclose(
        truth[14:], softplus(np.convolve(stimulus - 100, cell.filter, "valid")), atol=1e-3
    )
    assert np.corrcoef(truth[14:], predicted[14:])[0, 1] > 0.995
    assert np.nanvar(spikes - truth) == pytest.approx(np.nanmean(truth), rel=0.02)  # Poisson
    model.save(tmp_path / "cell.npz")
    for copy in (gb.load(tmp_path / "cell.npz"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(copy.predict(stimulus), predicted)


def test_a_space_time_cell_with_ragged_trials():
    rng = np.random.default_rng(0)
    kernel = rng.standard_normal((3, 2, 2)) / 3
    cell = retina.LinearNonlinear(kernel, [0, 5], [0, 5])
    trials = [rng.standard_normal((length, 2, 2)) for length in (9000, 6000)]
    trials[0][100] = np.nan
    model = retina.LinearNonlinear.fit(trials, cell.simulate(trials, rng), past=3)
    assert cosine(model.filter, kernel) > 0.99
    assert np.isnan(model.predict(trials)[0]).sum() == 2 + 3


def test_bad_experiments_are_refused():
    stimulus = np.random.default_rng(0).standard_normal(500)
    counts = np.arange(500) % 2
    for spikes, message in [
        (np.array([0.31, 2.5, 7.1]), "histogram"),
        (counts - 1, "negative"),
        (np.stack([counts, 0 * counts], axis=1), r"cells \[1\] have no spikes"),
    ]:
        with pytest.raises(ValueError, match=message):
            retina.spike_triggered_average(stimulus, spikes, past=5)
    with pytest.raises(ValueError, match="one cell"):
        retina.LinearNonlinear.fit(stimulus, np.stack([counts, counts], axis=1), past=5)
    with pytest.raises(ValueError, match="drives must increase"):
        retina.LinearNonlinear(KERNEL, [1, 0], [0, 1])


def test_place():
    ib = stationary(RINGING, 6, 3, noise=0.1)
    rates = np.array([0, 0.1, 0.5])
    best = retina.place(-7 * ib.filters[0], ib, rate=rates)
    np.testing.assert_allclose(best, [rates, ib.curve(rate=rates).relevance, [1, 1, 1]], atol=1e-9)
    short = retina.place([1, -1], ib, rate=2)
    unit = np.array([1, -1, 0, 0, 0, 0]) / np.sqrt(2 * (ib.cov_x[0, 0] - ib.cov_x[0, 1]))
    np.testing.assert_allclose(short, ib.score(np.sqrt(15) * unit))
    assert retina.place(ib.encoder(rate=5).filters, ib, rate=5).efficiency == pytest.approx(1)
    with pytest.raises(ValueError, match="resample"):
        retina.place(np.ones(7), ib, rate=1)


def test_resampling_keeps_the_output_on_a_smooth_stimulus():
    fine = np.exp(-(((np.arange(60) - 25) / 6) ** 2))
    coarse = retina.resample(fine, past=14, time_scale=4, latency=5)
    wave = np.cos(0.08 * (np.arange(60) - 5))
    assert coarse @ np.cos(0.32 * np.arange(14)) == pytest.approx(fine @ wave, rel=0.01)


def test_point_errors_match_simulated_scatter():
    ib = stationary(RINGING, 6, 3, noise=0.1)
    placed = retina.place_points(1, 0.5, ib, rate_error=0.03, relevance_error=0.01)
    rng = np.random.default_rng(0)
    many = retina.place_points(rng.normal(1, 0.03, 20_000), rng.normal(0.5, 0.01, 20_000), ib)
    assert placed.bound == pytest.approx(ib.curve(rate=1).relevance)
    assert placed.efficiency_error == pytest.approx(many.efficiency.std(), rel=0.03)
    assert placed.shortfall_error == pytest.approx(many.shortfall.std(), rel=0.03)
    assert retina.place_points(1, 1, ib).shortfall < 0


@pytest.mark.parametrize("mixture", [(1, 0), (0.6, -0.8)])
def test_an_optimal_filter_is_its_own_nearest(mixture):
    truth = stationary(RINGING, 10, 3, noise=0.4, lag=3)
    spread = retina._plane.interpolation(80, 10, 7.5, 5.2)
    measured = -3 * spread @ (mixture @ truth.vectors[:2])
    ib = stationary(RINGING, 10, 6)
    match = retina.nearest_optimal(measured, ib, future=3, modes=np.count_nonzero(mixture))
    assert match.similarity > 1 - 1e-6
    np.testing.assert_allclose(match.filter, measured, atol=2e-3 * np.abs(measured).max())
    found = (match.latency, match.time_scale, match.sensor_noise)
    np.testing.assert_allclose(found, (7.5, 5.2, 0.4), rtol=0.05)
    if mixture[1]:  # Two modes span the same plane at every lag here.
        at_lag = stationary(RINGING, 10, 3, match.sensor_noise, match.lag)
        assert at_lag.curve(rate=match.rate + np.array([-1e-3, 1e-3])).dimension.tolist() == [1, 2]
        capped = retina.nearest_optimal(measured, ib, future=3, max_rate=1e-3, sensor_noise=0.4)
        assert capped.rate == 0
        assert capped.similarity < 0.99
    else:
        assert (match.lag, match.rate) == (3, 0)


def test_a_biphasic_filter_is_its_own_nearest():
    ages = np.arange(100) - 14.5
    pulse, keep = np.exp(-0.5 * (ages / np.where(ages > 0, 6, 3)) ** 2), np.exp(-1 / 20)
    measured = -(pulse - 0.8 * lfilter([1 - keep], [1, -keep], pulse))
    symmetric, skewed = (retina.nearest_biphasic(measured, parameters=n) for n in (4, 5))
    np.testing.assert_allclose(skewed[1:], (1, 14.5, 3, 2, 0.8, 20), rtol=1e-3)
    assert symmetric.skew == 1
    assert symmetric.similarity < skewed.similarity - 1e-4


@pytest.mark.parametrize("rate", [0.3, 2, 9])
def test_each_hypothesis_wins_on_its_own_terms(rate):
    ib = stationary(RINGING, 6, 3, noise=0.1)
    codes = retina.hypotheses(ib, rate=rate, sensor_var=0.1)
    cov, matrices = ib.cov_x, {name: code.filters[..., 0] for name, code in codes.items()}
    np.testing.assert_allclose([code.rate for code in codes.values()], rate)

    def winner(merit):
        return max(matrices, key=lambda name: merit(matrices[name]))

    def reconstructed(a):
        return np.trace(cov @ a.T @ np.linalg.solve(a @ cov @ a.T + np.eye(len(a)), a @ cov))

    def slowness(a):
        weights = np.append(a[0], 0)
        change = weights - np.roll(weights, 1)
        longer = toeplitz(RINGING[:7]) + 0.1 * np.eye(7)
        return weights @ longer @ weights / (change @ longer @ change)

    assert winner(lambda a: ib.score(a).relevance) == "predictive bottleneck"
    assert (
        reconstructed(matrices["principal components"])
        >= max(map(reconstructed, matrices.values())) - 1e-12
    )
    slowest = matrices["slow features"]
    nudges = 0.01 * np.random.default_rng(0).standard_normal((50, 1, 6)) * (np.arange(6) < 5)
    assert all(slowness(slowest) > slowness(slowest[:1] + nudge) for nudge in nudges)
    np.testing.assert_allclose((matrices["prediction error"] @ cov)[0, 1:], 0, atol=1e-9)


def test_efficient_coding_is_the_best_use_of_its_power():
    ib = stationary(RINGING, 5, 3, noise=0.2)
    matrix = retina.hypotheses(ib, rate=3, sensor_var=0.2)["efficient coding"].filters[..., 0]
    power = np.trace(matrix @ ib.cov_x @ matrix.T)

    def loss(a):
        a = a.reshape(-1, 5)
        a = a * np.sqrt(power / np.trace(a @ ib.cov_x @ a.T))
        total, noise = (np.eye(len(a)) + a @ c @ a.T for c in (ib.cov_x, 0.2 * np.eye(5)))
        return np.linalg.slogdet(noise)[1] - np.linalg.slogdet(total)[1]

    assert loss(matrix) == pytest.approx(minimize(loss, np.eye(5).ravel()).fun, abs=1e-6)
    white = retina.hypotheses(ib, rate=5, sensor_var=0)["efficient coding"].filters[..., 0]
    np.testing.assert_allclose(white @ ib.cov_x @ white.T, 3 * np.eye(5), atol=1e-9)


def cells_of(trials):
    """As MATLAB's row of cells is loaded."""
    row = np.empty((1, len(trials)), object)
    row[0, :] = trials
    return row


@pytest.mark.parametrize(
    "form",
    [
        iter,
        cells_of,
        dask.delayed(lambda trials: trials),
        lambda trials: [dask.delayed(np.copy)(trial) for trial in trials],
        lambda trials: [dask.array.from_array(np.ma.fix_invalid(trial), 70) for trial in trials],
    ],
)
def test_every_kind_of_series_gives_the_same_cell(form):
    rng = np.random.default_rng(0)
    stimuli = [rng.standard_normal((length, 2)) for length in (300, 200)]
    counts = [rng.poisson(np.exp(trial[:, 0])) for trial in stimuli]
    stimuli[0][50] = np.nan
    for whiten in True, False:
        expected = gb.retina.spike_triggered_average(stimuli, counts, past=3, whiten=whiten)
        found = gb.retina.spike_triggered_average(
            form(stimuli), form(counts), past=3, whiten=whiten
        )
        np.testing.assert_allclose(found, expected)
    cell = gb.retina.LinearNonlinear.fit(stimuli, counts, past=3)
    np.testing.assert_allclose(
        np.hstack(cell.predict(form(stimuli))), np.hstack(cell.predict(stimuli))
    )


def test_a_movie_from_a_file_is_a_stimulus(tmp_path):
    rng = np.random.default_rng(0)
    frames = rng.standard_normal((400, 2, 3))
    counts = rng.poisson(np.exp(frames[:, 0, 1]))
    np.save(tmp_path / "movie.npy", frames)
    found = gb.retina.spike_triggered_average(
        gb.movies.read(tmp_path / "movie.npy"), counts, past=2
    )
    np.testing.assert_array_equal(found, gb.retina.spike_triggered_average(frames, counts, past=2))
    assert np.unravel_index(found.argmax(), found.shape) == (0, 0, 1)
