"""The corrected estimate, as means over seeded repeats, and all that builds on it."""

import itertools
import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

import gaussib as gb
import reference
from problems import assert_solves
from series import ar, coupled


def mean_information(draw, channels, window, repeats, per_variable=10):
    length = per_variable * channels * window + 2 * window - 1
    fits = (gb.fit(*draw(length, seed), past=window, future=window) for seed in range(repeats))
    return np.mean([fit.information for fit in fits])


def rotations(channels, seed=0):
    """One damped rotation, or two if there are several channels, seen through sensor noise."""
    poles = [0.92 * np.exp(0.9j), 0.88 * np.exp(2j)][:channels]
    transition = np.zeros((2 * len(poles), 2 * len(poles)))
    for i, pole in enumerate(poles):
        transition[2 * i : 2 * i + 2, 2 * i : 2 * i + 2] = [
            [pole.real, -pole.imag],
            [pole.imag, pole.real],
        ]
    observation = np.random.default_rng(seed).standard_normal((channels, len(transition)))
    observation /= np.linalg.norm(observation, axis=1, keepdims=True)
    return gb.StateSpace(transition, np.eye(len(transition)), observation, 0.5 * np.eye(channels))


# One channel in long windows needs more of them: docs/estimator.md has what fewer give.
SIZES = [(1, 8, 400, 30), (1, 32, 200, 30), (4, 5, 200), (20, 1, 200), (20, 10, 15)]


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_white_noise_reads_nothing(size):
    def draw(length, seed):
        return [ar(length, size[0], seed, a=0)]

    assert mean_information(draw, *size) < 0.02


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_unrelated_slow_series_read_nothing(size):
    def draw(length, seed):
        return [ar(length, size[0], [seed, side], a=0.95) for side in range(2)]

    assert mean_information(draw, *size[:3]) < 0.05


@pytest.mark.parametrize("size", SIZES, ids=str)
def test_a_state_space_process_reads_its_true_value(size):
    process, window = rotations(size[0]), size[1]
    found = mean_information(lambda n, seed: [process.sample(n, seed)], *size)
    assert found == pytest.approx(process.bottleneck(past=window, future=window).information, 0.05)


def test_slow_modes_are_not_understated():
    found = mean_information(lambda n, seed: [ar(n, 4, seed)], 4, 5, 200)
    assert found == pytest.approx(-2 * np.log2(1 - 0.9**2), 0.05)


@pytest.mark.parametrize(("channels", "window", "pole"), [(10, 1, 0.8), (4, 2, 0.9)])
def test_slow_modes_of_short_recordings_are_not_understated(channels, window, pole):
    found = mean_information(
        lambda n, seed: [ar(n, channels, seed, pole)], channels, window, 200, 30
    )
    assert found == pytest.approx(-channels / 2 * np.log2(1 - pole**2), 0.05)


def test_slow_modes_of_many_short_trials_are_not_overstated():
    def fit(seed):
        trials = ar(12, 400, seed, 0.99).reshape(12, 100, 4).swapaxes(0, 1)
        return gb.fit(trials, past=2, future=2)

    found = np.mean([fit(seed).information for seed in range(50)])
    assert found == pytest.approx(-2 * np.log2(1 - 0.99**2), 0.01)


def test_a_long_recording_needs_almost_no_correction():
    for seed in range(20):
        fit = gb.fit(ar(5000, 3, seed), past=1 + seed % 4, future=2)
        textbook = -np.log2(1 - fit.sample_correlations**2).sum() / 2
        assert fit.information == pytest.approx(textbook, rel=0.01)


@pytest.mark.parametrize("noise", [0, 3])
def test_unrelated_slow_pairs_of_samples_have_no_modes(noise):
    def draw(seed):
        return ar(2000, 1, [seed, 0], 0.95) + noise * ar(2000, 1, [seed, 1], 0)

    fits = [gb.fit(draw(2 * i), draw(2 * i + 1), past=1, future=1, lag=0) for i in range(200)]
    assert np.mean([len(fit.correlations) for fit in fits]) < 0.03
    naive = np.mean([fit.sample_correlations[0] > 1.96 / np.sqrt(2000) for fit in fits])
    assert naive > 0.3  # What a test for independent samples would call related.


@pytest.mark.parametrize(("past", "future"), [(1, 1), (8, 1), (1, 8), (2, 2)])
@pytest.mark.parametrize(("length", "radius"), [(2000, 0.99), (20_000, 0.995)])
def test_rhythms_of_one_frequency_are_related_only_if_they_are(length, radius, past, future):
    def rhythm(seed):
        poles = [1, -2 * radius * np.cos(0.7), radius**2]
        z = lfilter([1], poles, ar(length + 999, 1, seed, 0), axis=0)
        return z[999:] / z.std() + 0.5 * ar(length, 1, [seed, 1], 0)

    def is_related(x, y):
        return gb.fit(x, y, past=past, future=future, lag=0).information > 0

    rhythms = [rhythm(seed) for seed in range(61)]
    pairs = list(itertools.pairwise(rhythms))
    assert sum(is_related(x, y) for x, y in pairs) <= 3
    assert all(is_related(x, x + y) for x, y in pairs[:10])


def test_a_real_mode_is_found_behind_a_spurious_one():
    x, y = ar(2560, 2, 0, a=0), ar(2560, 2, 1, a=0)
    x[:, 0] += np.repeat([0, 9, 3, 12, 6], 512)
    y[:, 0] += np.repeat([1, 12, 5, 11, 4], 512)  # alike, but a mere five independent values
    y[:, 1] += x[:, 1]
    fit = gb.fit(x, y, past=1, future=1, lag=0)
    assert fit.sample_correlations[0] > 0.8
    assert fit.kept.tolist() == [1]
    assert fit.correlations[0] == pytest.approx(np.sqrt(0.5), abs=0.03)


@pytest.mark.parametrize("shrinkage", [0, 0.1])
@pytest.mark.parametrize("window", [5, 20])
def test_every_covariance_agrees_with_the_corrected_modes(shrinkage, window):
    z = rotations(4).sample(3000, 0) + 5
    fit = gb.fit(z, past=window, future=3, shrinkage=shrinkage)
    assert len(fit.correlations) == 4
    covariances = fit.cov_x, fit.cov_y, fit.cov_xy
    assert_solves(fit, *covariances)
    assert fit.information == pytest.approx(reference.information(*covariances), abs=1e-10)
    assert fit.curve(rate=200).relevance == pytest.approx(fit.information)

    other = np.random.default_rng(0).standard_normal((2, 4 * window))
    mean_y = reference.windows(z, window, 3)[1].mean(axis=0)
    truncated = gb.fit(z, past=window, future=3, shrinkage=shrinkage, modes=3)
    for each in (fit, truncated, pickle.loads(pickle.dumps(fit))):
        encoder = each.encoder(rate=0.5)
        code = reference.code(*covariances, encoder.matrix)
        assert encoder.relevance == pytest.approx(code.relevance)
        assert_allclose(encoder.cov_ty, code.cov_ty, atol=1e-11)
        t = np.ones(encoder.dimension)
        assert_allclose(encoder.predict(t), mean_y + np.linalg.solve(code.cov_t, t) @ code.cov_ty)
        weak = 0.02 * other
        assert each.score(weak).relevance == pytest.approx(
            reference.code(*covariances, weak).relevance
        )
        assert each.information == fit.information
        assert_array_equal(each.heldout_correlations, fit.heldout_correlations)


def test_a_result_without_modes_works():
    z = ar(2000, 5, a=0)
    fit = gb.fit(z, past=4, future=4)
    for each in (fit, pickle.loads(pickle.dumps(fit))):
        assert (each.information, each.filters.shape) == (0, (0, 4, 5))
        assert each.sample_correlations.shape == (20,)
        assert not each.cov_xy.any()
        assert each.encoder(beta=1e6).transform(z).shape == (1997, 0)
        assert each.curve(rate=1).relevance == 0
    intervals = gb.bootstrap(z, past=4, future=4)
    low, high = intervals.curve(rate=[1, 2]).relevance
    assert not low.any()
    assert 0 < high[0] < high[1] <= intervals.information[1] < 0.1


def test_shrinkage_finds_modes_in_fewer_windows_than_variables():
    process = rotations(60)
    true = process.bottleneck(past=4, future=4)
    z = process.sample(230, 1)
    with pytest.raises(ValueError, match="shrinkage"):
        gb.fit(z, past=4, future=4)
    fit = gb.fit(z, past=4, future=4, shrinkage="auto")
    assert 0.7 * true.information < fit.information < true.information
    assert true.score(fit.encoder(rate=4).matrix).efficiency > 0.8
    fresh = process.sample(2000, 2)
    for each in (fit, pickle.loads(pickle.dumps(fit))):
        encoder = each.encoder(rate=12)
        code = encoder.transform(fresh)[:-4]
        assert true.score(encoder.matrix).rate == pytest.approx(12, 0.1)
        errors = encoder.predict(code) - reference.windows(fresh, 4, 4)[1]
        assert errors.var() == pytest.approx(encoder.cov_y_given_t.diagonal().mean(), 0.25)
    noise = [gb.fit(ar(300, 60, seed, 0), past=4, future=4, shrinkage=0.3) for seed in range(5)]
    assert np.mean([each.information for each in noise]) < 0.02


def test_the_copula_undoes_any_rising_distortion():
    z = coupled(4000, 2)
    z[100] = np.nan
    plain = gb.fit(z, past=3, future=3)
    ranked, distorted = (gb.fit(each, past=3, future=3, copula=True) for each in (z, np.exp(z)))
    assert_allclose(distorted.correlations, ranked.correlations, atol=1e-12)
    assert distorted.information == pytest.approx(plain.information, 0.02)
    encoder = pickle.loads(pickle.dumps(distorted)).encoder(rate=3)
    code = encoder.transform(np.exp(z))
    assert np.nanstd(code - plain.encoder(rate=3).transform(z)) < 0.1 * np.nanstd(code)
    assert_allclose(encoder.encode(np.exp(z[10:13][::-1])), code[10], atol=1e-12)


def test_the_copula_gives_ties_their_mean_rank():
    from scipy.stats import norm, rankdata

    counts = np.round(coupled(1000, 2))
    scores = norm.ppf(rankdata(counts, axis=0) / 1001)
    fits = [gb.fit(z, past=2, future=2, copula=z is counts) for z in (counts, scores)]
    codes = [
        fit.encoder(rate=2).transform(z) for fit, z in zip(fits, (counts, scores), strict=True)
    ]
    assert_allclose(*codes, atol=1e-10)


def test_windows_are_chosen_to_cover_the_memory():
    z = lfilter([1], [1, 0, 0, 0, 0, -0.8], ar(20_000, 1, a=0), axis=0)  # z[t] follows z[t - 5]
    choice = gb.choose_windows(z, past=[1, 3, 5, 8, 16], future=[2, 5, 12])
    assert (choice.past, choice.future, choice.fit.past) == (5, 5, 5)
    assert choice.information[2, 1] == pytest.approx(-2.5 * np.log2(1 - 0.8**2), 0.05)
    same_windows = gb.fit(z[11:-7], past=5, future=5)
    assert_allclose(choice.fit.correlations, same_windows.correlations, atol=1e-10)
    assert_array_equal(pickle.loads(pickle.dumps(choice)).information, choice.information)
    with pytest.raises(ValueError, match="that was accumulated"):
        gb.Moments(past=4, future=4).add(z).choose_windows(past=[2, 8], future=4)


def test_intervals_cover_the_truth_and_are_no_wider_than_they_need_be():
    process = rotations(1)
    true = process.bottleneck(past=6, future=6)
    truth = [true.correlations[0], true.information, true.curve(rate=2).relevance]
    bounds = []
    for seed in range(150):
        found = gb.bootstrap(process.sample(2000, seed), past=6, future=6, resamples=60, rng=seed)
        bounds.append([found.correlations[:, 0], found.information, found.curve(rate=2).relevance])
    low, high = np.moveaxis(bounds, -1, 0)
    assert np.all(np.mean((low < truth) & (truth < high), axis=0) > 0.88)
    assert_allclose(np.mean(high - low, axis=0), 2 * 1.96 * np.std((low + high) / 2, axis=0), 0.25)
    assert_array_equal(pickle.loads(pickle.dumps(found)).correlations, found.correlations)


def test_intervals_cover_modes_that_were_not_kept():
    samples = ([ar(60, 4, [seed, side], 0) for side in range(2)] for seed in range(100))
    found = [
        gb.bootstrap(x, 0.3 * x + np.sqrt(0.91) * y, past=1, future=1, lag=0) for x, y in samples
    ]
    true = gb.solve(np.eye(4), np.eye(4), 0.3 * np.eye(4))
    assert np.mean([each.fit.information == 0 for each in found]) > 0.4
    assert np.mean([each.information[1] > true.information for each in found]) > 0.9
    relevance = true.curve(rate=4).relevance
    assert np.mean([each.curve(rate=4).relevance[1] > relevance for each in found]) > 0.9


@pytest.mark.parametrize(
    ("channels", "pole", "length"), [(10, 0.9, 1000), (40, 0.2, 3000), (2, 0.5, 500)]
)
def test_intervals_cover_tied_correlations(channels, pole, length):
    samples = (ar(length, channels, seed, pole) for seed in range(30))
    low, high = np.hstack([gb.bootstrap(z, past=1, future=1).correlations for z in samples])
    assert np.mean((low < pole) & (pole < high)) > 0.9


def test_too_many_resamples_are_refused():
    with pytest.raises(ValueError, match="resamples would need"):
        gb.bootstrap(ar(500, 1), past=2, future=2, resamples=10**13)


def test_simultaneous_trials_are_held_out_in_time():
    frames = np.random.default_rng(0).standard_normal((150, 12, 12))
    copies = np.repeat(np.repeat(frames[:, :4, :4], 3, axis=1), 3, axis=2) + 0.01 * frames
    for movie in (frames, copies):
        patches = gb.movies.patches(movie, 3)
        fit = gb.fit(patches, past=3, future=3)
        assert fit.filters.shape == (0, 3, 3, 3)
        explicit = gb.fit(np.asarray(patches), past=3, future=3, correct=False)
        assert_allclose(fit.sample_correlations, explicit.correlations, atol=1e-8)
