import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import toeplitz
from scipy.signal import lfilter
from scipy.stats import norm

import gaussib as gb


def ar(a, length, seed):
    noise = np.random.default_rng(seed).standard_normal(length)
    return lfilter([np.sqrt(1 - a * a)], [1, -a], noise)


def held(keep, length, seed):
    """Standard normal values, each kept for another step with probability `keep`."""
    rng = np.random.default_rng(seed)
    return rng.standard_normal(length + 1)[np.cumsum(rng.random(length) > keep)]


def exact(autocov, past, future):
    cov = toeplitz(autocov[: past + future])
    return gb.solve(cov[:past, :past], cov[past:, past:], cov[:past, past:][::-1])


@pytest.fixture(scope="module")
def noisy():
    """AR(0.9) under sensor noise, and its exact bottleneck for past = 4 and future = 2."""
    series = ar(0.9, 300_000, 0) + 0.5 * np.random.default_rng(1).standard_normal(300_000)
    return series, exact(0.9 ** np.arange(6) + 0.25 * (np.arange(6) == 0), 4, 2)


@pytest.mark.parametrize("target", [{"beta": 3}, {"beta": 20}, {"rate": 2}])
def test_gaussian_input_gives_the_closed_form(noisy, target):
    series, ib = noisy
    best = ib.encoder(**target)
    learned = gb.learn_filters(series, past=4, future=2, **target)
    assert learned.converged
    assert learned.rate == pytest.approx(best.rate, abs=0.02)
    assert learned.relevance == pytest.approx(best.relevance, abs=0.02)
    assert learned.beta == pytest.approx(best.beta, rel=0.05)
    assert learned.efficiency == pytest.approx(1, abs=0.01)
    np.testing.assert_allclose(learned.matrix, best.matrix, atol=0.03 * best.matrix.max())


@pytest.mark.parametrize(("beta", "dimension"), [(1.2, 0), (2, 1), (6, 3)])
def test_several_filters_on_gaussian_input(beta, dimension):
    poles = np.array([0.8, 0.65, 0.55])
    mixing = np.array([[1, 0.5, 0], [0, 1e3, 300], [2e-6, 0, 1e-5]])
    series = np.stack([ar(a, 200_000, i) for i, a in enumerate(poles)], axis=1) @ mixing.T
    best = gb.solve(np.eye(3), np.eye(3), np.diag(poles)).encoder(beta=beta)
    learned = gb.learn_filters(series, past=1, future=1, beta=beta, count=3)
    assert learned.dimension == best.dimension == dimension
    assert learned.rate == pytest.approx(best.rate, abs=0.02)
    assert learned.relevance == pytest.approx(best.relevance, abs=0.02)


def test_the_estimator_matches_numerical_integration():
    """X = Y + S with Y uniform and S = ±1, so the bound is tight at B = W."""
    rng = np.random.default_rng(0)
    y = rng.uniform(-3, 3, 400_000)
    x = y + rng.choice([-1, 1], len(y))
    t, gain = np.arange(-30, 30, 0.01), 2.5

    def bits(density):
        density = density[density > 0]
        return -0.01 * np.sum(density * np.log2(density))

    shifted = t + gain * np.array([[-1], [1]])
    code = bits((norm.cdf(shifted + 3 * gain) - norm.cdf(shifted - 3 * gain)).mean(0) / (6 * gain))
    score = gb.evaluate_filters([gain], x, y, future=1, lag=0)
    assert score.rate == pytest.approx(code - bits(norm.pdf(t)), abs=0.005)
    assert score.relevance == pytest.approx(code - bits(norm.pdf(shifted).mean(0)), abs=0.005)
    assert score.efficiency > 1.2  # The Gaussian curve is no ceiling.


def test_it_finds_a_better_filter_than_the_gaussian_one():
    """The held channel is the less correlated, but is often predicted exactly."""
    train, test = (
        np.stack([ar(0.8, 60_000, seed), held(0.7, 60_000, seed + 1)], axis=1) for seed in (0, 2)
    )
    gaussian = gb.fit(train, past=1, future=1, correct=False).filters[0]
    learned = gb.learn_filters(train, past=1, future=1, rate=4)
    assert abs(gaussian[0, 0]) > 10 * abs(gaussian[0, 1])
    assert abs(learned.filters[0, 0, 1]) > 10 * abs(learned.filters[0, 0, 0])
    ours, theirs = (learned.evaluate(test, filters=w, rate=4) for w in (None, gaussian))
    assert theirs.relevance == pytest.approx(0.73, abs=0.03)
    assert ours.relevance > 1.7


def test_the_descent_itself_turns_the_filter():
    """With one future value there is one Gaussian mode, and no other start to choose."""
    rng = np.random.default_rng(0)
    y = rng.standard_normal(60_000)
    rare = 5 * rng.standard_normal(len(y)) * (rng.random(len(y)) < 0.05)
    x = np.stack([y + 0.7 * rng.standard_normal(len(y)), y + rare], axis=1)
    gaussian = gb.fit(x, y, past=1, future=1, lag=0, correct=False).filters[0]
    learned = gb.learn_filters(x, y, past=1, future=1, lag=0, rate=3)
    assert learned.relevance > learned.evaluate(x, y, filters=gaussian, rate=3).relevance + 1


@pytest.mark.parametrize("target", [{"beta": 10}, {"beta": 1e4}, {"rate": 2}])
def test_independent_data_reads_nothing(target):
    noise = np.random.default_rng(0).laplace(size=(20_000, 2))
    learned = gb.learn_filters(noise, past=6, future=4, **target)
    assert learned.relevance < 0.005
    assert learned.evaluate(noise, filters=np.ones((6, 2))).relevance < 0.005


def test_evaluate_gives_the_gaussian_score_of_any_filter(noisy):
    series, ib = noisy
    filters = np.array([[1, -2, 0.5, 0], [0.3, 1, 1, 2]])
    for chosen in (filters, filters[1], ib.encoder(rate=1).matrix):
        score = gb.evaluate_filters(chosen, series + 1e7, future=2)
        np.testing.assert_allclose(score, ib.score(chosen), atol=0.02)
    assert gb.evaluate_filters(ib.encoder(rate=0).matrix, series, future=2) == (0, 0, 1)


def test_the_figures_come_from_the_held_out_end():
    series = np.concatenate([ar(0.9, 30_000, 0), ar(0, 10_000, 1)])
    learned = gb.learn_filters(series, past=2, future=2, beta=10)
    assert learned.training.relevance > 1
    assert learned.relevance == 0


def test_a_path_is_the_single_results_in_the_order_given(noisy):
    series = noisy[0][:30_000]
    path = gb.learn_filter_path(series, past=4, future=2, beta=[30, 1, 5, 10])
    assert [point.beta for point in path] == [30, 1, 5, 10]
    for point in path:
        single = gb.learn_filters(series, past=4, future=2, beta=point.beta)
        np.testing.assert_allclose(point.heldout, single.heldout, atol=2e-3)


def test_smoothness_flattens_the_filter_at_a_price(noisy):
    series = noisy[0][:30_000]
    results = [
        gb.learn_filters(scale * series, past=6, future=2, rate=2, smoothness=smoothness)
        for scale, smoothness in [(1, 0), (1, 3), (1e3, 3)]
    ]
    free, smooth = (np.sum(np.diff(result.matrix) ** 2) for result in results[:2])
    assert smooth < free / 3
    assert results[1].training.efficiency < results[0].training.efficiency
    np.testing.assert_allclose(1e3 * results[2].filters, results[1].filters, atol=1e-3)


def test_exact_repeats_have_no_optimum_at_a_high_beta():
    with pytest.raises(ValueError, match="can measure a rate of at most"):
        gb.learn_filters(held(0.9, 20_000, 0), past=1, future=1, beta=10)


def test_a_tiny_rate_is_met(noisy):
    learned = gb.learn_filters(noisy[0][:30_000], past=4, future=2, rate=1e-4)
    assert learned.rate == pytest.approx(1e-4, rel=1e-3)


def test_gaps_are_the_ends_of_trials():
    series = ar(0.9, 9000, 0)
    gappy = series.copy()
    gappy[[2000, 2003, 7000]] = np.nan
    trials = [series[:2000], series[2004:7000], series[7001:]]
    one, other = (gb.evaluate_filters([3, 1], s, future=2) for s in (gappy, trials))
    assert one.rate == pytest.approx(other.rate, abs=1e-5)
    assert one.relevance == pytest.approx(other.relevance, abs=0.005)


def test_many_short_trials_are_held_out_whole():
    trials = ar(0.9, 120_000, 0).reshape(-1, 3, 1)
    learned = gb.learn_filters(trials, past=2, future=1, beta=10)
    assert learned.relevance == pytest.approx(1.122, abs=0.04)
    with pytest.warns(gb.RecordingWarning, match="skipped 1 trials"):
        gb.evaluate_filters([1], [ar(0.9, 2000, 0), np.ones(1)], future=1)


def test_a_glitch_does_not_stop_learning():
    series = ar(0.9, 100_000, 0)
    series[90_000] = 1e9
    with pytest.warns(gb.RecordingWarning, match="row 90000"):
        learned = gb.learn_filters(series, past=1, future=1, beta=10)
    assert learned.relevance == pytest.approx(1.122, abs=0.03)


def test_patches_of_a_movie():
    frames = np.load(Path(__file__).parents[2] / "examples/data/cockatoo.npy")
    trials = gb.movies.patches(frames, (2, 3), stride=5, cuts=[100])
    learned = gb.learn_filters(trials, past=3, future=2, rate=3)
    assert learned.filters.shape == (1, 3, 2, 3)
    assert learned.efficiency > 1
    copied = [trial.copy() for trial in trials]
    ours, plain = (
        learned.evaluate(s, filters=learned.filters.reshape(3, 6)) for s in (trials, copied)
    )
    assert ours.rate == pytest.approx(plain.rate, abs=1e-5)
    window = frames[10:13, 5:7, 10:13][::-1] - learned.mean
    code = learned.transform(trials)[trials.positions[1] + 2][10]
    np.testing.assert_allclose(code, np.sum(learned.filters * window))


def test_a_result_is_saved_and_pickled(tmp_path):
    series = ar(0.9, 5000, 0) + 50
    learned = gb.learn_filters(series, past=3, future=2, lag=2, beta=5)
    learned.save(tmp_path / "learned.npz")
    for copy in (gb.load(tmp_path / "learned.npz"), pickle.loads(pickle.dumps(learned))):
        assert repr(copy) == repr(learned)
        assert copy.evaluate(series) == learned.evaluate(series)
        np.testing.assert_array_equal(copy.transform(series, rng=1), learned.transform(series, 1))
    code = np.convolve(series - series.mean(), learned.matrix[0], "valid")
    np.testing.assert_allclose(learned.transform(series[:50]), code[:48, None], atol=1e-10)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"beta": 5, "count": 4}, "at most 3 filters"),
        ({"beta": 5, "count": 3}, "count must be at most 2"),
        ({}, "exactly one of"),
        ({"beta": np.nan}, "finite"),
        ({"beta": [2, 3]}, "learn_filter_path"),
        ({"rate": -1}, "not negative"),
        ({"rate": 9}, "can measure a rate of at most 4.9"),
        ({"beta": 5, "holdout": 1}, "between 0 and 1"),
        ({"beta": 5, "smoothness": -1}, "not negative"),
        ({"beta": 5, "target": np.zeros(7)}, "target must have"),
        ({"beta": 5, "target": np.full(2000, np.inf)}, "infinit"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(ValueError, match=message):
        gb.learn_filters(ar(0.9, 2000, 0), past=4, future=2, **options)
