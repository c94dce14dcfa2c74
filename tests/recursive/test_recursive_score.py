"""The exact rate and relevance of recursive filters, against plainer ways to get them."""

import math
import pickle

import numpy as np
import pytest
import scipy.linalg
import scipy.optimize
from numpy.testing import assert_allclose

import gaussib as gb

HISTORY = 150  # The filters here have forgotten an input by then.


def contraction(rng, size, radius):
    matrix = rng.standard_normal((size, size))
    return radius * matrix / np.abs(np.linalg.eigvals(matrix)).max()


def hidden_process(rng, sensor=0.3):
    root = rng.standard_normal((4, 4))
    return gb.StateSpace(contraction(rng, 4, 0.9), root @ root.T, rng.normal(size=(2, 4)), sensor)


def some_filter(rng, states=3, channels=2):
    return 0.4 * rng.standard_normal((states, channels)), contraction(rng, states, 0.7)


def bits(cov, given):
    return (np.linalg.slogdet(cov)[1] - np.linalg.slogdet(given)[1]) / (2 * math.log(2))


def window_cov(process, rows, columns):
    autocov = process.autocov(max(*rows, *columns) - min(*rows, *columns) + 1)
    return np.block(
        [[autocov[i - j] if i >= j else autocov[j - i].T for j in columns] for i in rows]
    )


def unrolled(gain, feedback, outputs):
    """The last outputs in terms of the last HISTORY inputs."""
    terms = [np.linalg.matrix_power(feedback, age) @ gain for age in range(HISTORY)]
    return np.block([[0 * gain] * i + terms[: HISTORY - i] for i in range(outputs)])


def stacked(process, gain, feedback, past, future, lag, outputs):
    """Cov(code), H, and the covariances of the window alone and given the future."""
    history, ahead = range(0, -HISTORY, -1), range(lag, lag + future)
    signal = unrolled(gain, feedback, outputs)
    echoes = unrolled(np.eye(len(gain)), feedback, outputs)
    cov = window_cov(process, history, history)
    n = min(past, HISTORY) * gain.shape[1]
    h = np.linalg.solve(cov[:n, :n], cov[:n] @ signal.T).T
    cross = window_cov(process, history, ahead)[:n]
    given = cov[:n, :n] - cross @ np.linalg.solve(window_cov(process, ahead, ahead), cross.T)
    return signal @ cov @ signal.T + echoes @ echoes.T, h, cov[:n, :n], given


@pytest.mark.parametrize("sensor", [0, 0.3])
@pytest.mark.parametrize(
    ("past", "future", "lag", "outputs"),
    [(math.inf, 5, 1, 1), (math.inf, 1, 4, 3), (1, 3, 1, 1), (2, 6, 2, 4), (7, 7, 1, 2)],
)
def test_scores_match_explicit_stacked_matrices(sensor, past, future, lag, outputs):
    rng = np.random.default_rng(future)
    process, (gain, feedback) = hidden_process(rng, sensor), some_filter(rng)
    found = gb.score_recursive(
        process, gain, feedback, past=past, future=future, lag=lag, outputs=outputs
    )
    total, h, cov, given = stacked(process, gain, feedback, past, future, lag, outputs)
    noise = total - h @ cov @ h.T
    assert_allclose(found.rate, bits(total, noise), rtol=1e-9)
    assert_allclose(found.relevance, bits(total, h @ given @ h.T + noise), rtol=1e-9)
    assert_allclose(found.stacked_map(min(past, HISTORY)), h, atol=1e-9)
    assert_allclose(found.stacked_noise_cov(min(past, HISTORY)), noise, atol=1e-9)


def test_scores_match_a_long_simulation():
    rng = np.random.default_rng(0)
    process, (gain, feedback) = hidden_process(rng), some_filter(rng)
    found = gb.score_recursive(process, gain, feedback, future=2, lag=2, outputs=2)
    z = process.sample(400_000, rng)
    y = found.run(z, rng)
    noise = y - found.run(z)
    code, future = np.hstack([y[1:-3], y[:-4]]), np.hstack([z[3:-1], z[4:]])
    residual = code - future @ np.linalg.lstsq(future, code, rcond=None)[0]
    noise_cov = np.cov(np.hstack([noise[1:], noise[:-1]]).T)
    assert found.relevance > 0.2
    assert_allclose(found.rate, bits(np.cov(code.T), noise_cov), atol=0.02)
    assert_allclose(found.relevance, bits(np.cov(code.T), np.cov(residual.T)), atol=0.02)


@pytest.mark.parametrize("k", [1, 2, 4])
def test_the_posters_objective(k):
    rng = np.random.default_rng(k)
    process, beta = gb.oscillator(0.3, 0.5), 6
    gain, feedback = some_filter(rng, 2)
    found = gb.score_recursive(process, gain, feedback, past=k, future=k, outputs=k)
    total, h, cov, given = stacked(process, gain, feedback, k, k, 1, k)
    white = scipy.linalg.solve_triangular(np.linalg.cholesky(total - h @ cov @ h.T), h, lower=True)
    unit = np.eye(2 * k)
    poster = (1 - beta) * bits(white @ cov @ white.T + unit, unit)
    poster += beta * bits(white @ given @ white.T + unit, unit)
    assert_allclose(found.rate - beta * found.relevance, poster, rtol=1e-9)
    # The input is Markov, so the window hides nothing that bears on the future.
    whole = gb.score_recursive(process, gain, feedback, future=k, outputs=k)
    assert_allclose(found.relevance, whole.relevance, rtol=1e-9)


@pytest.mark.parametrize("seed", range(20))
def test_no_filter_is_above_the_bound(seed):
    rng = np.random.default_rng(seed)
    gain, feedback = some_filter(rng)
    past = [1, 3, math.inf][seed % 3]
    found = gb.score_recursive(
        hidden_process(rng),
        gain * 10 ** rng.uniform(-2, 2),
        feedback,
        past=past,
        outputs=1 + seed % 2,
    )
    assert 0 < found.relevance <= found.bound.curve(rate=found.rate).relevance
    through_map = found.bound.score(found.stacked_map(), found.stacked_noise_cov())
    if past < math.inf:
        assert_allclose(through_map, (found.rate, found.relevance, found.efficiency), rtol=1e-7)


def test_a_kalman_filter_keeps_all_the_information_at_a_high_rate():
    process = gb.oscillator(0.25, 0.2, observe="position", sensor_var=0.25)
    kalman = process.kalman()
    sharp = gb.score_recursive(process, 1e5 * kalman.gain, kalman.feedback, future=math.inf)
    assert_allclose(sharp.relevance, sharp.bound.information, rtol=1e-7)
    coarse = gb.score_recursive(process, kalman.gain, kalman.feedback, rate=1.5)
    assert_allclose(coarse.rate, 1.5, rtol=1e-12)
    assert coarse.relevance < gb.learn_recursive(process, rate=1.5).relevance


@pytest.mark.parametrize("target", [None, "signal", "state", 1])
def test_without_feedback_it_is_a_plain_encoder(target):
    rng = np.random.default_rng(1)
    process, (gain, _) = hidden_process(rng), some_filter(rng)
    found = gb.score_recursive(process, gain, np.zeros((3, 3)), future=3, lag=2, target=target)
    plain = process.bottleneck(future=3, lag=2, target=target).score(gain)
    assert_allclose((found.rate, found.relevance), plain[:2], rtol=1e-9)


def test_tiny_gains_keep_their_digits():
    found = gb.score_recursive(gb.autoregression([0.9], 0.19), 1e-9, 0)
    assert_allclose(found.rate, 1e-18 / (2 * math.log(2)), rtol=1e-9)
    assert_allclose(found.efficiency, 1, rtol=1e-5)


def test_a_scored_filter_survives_pickling():
    found = gb.score_recursive(gb.oscillator(0.5, 1), [1, 2], 0.5, past=3, outputs=2)
    copy = pickle.loads(pickle.dumps(found))
    assert (copy.rate, copy.relevance, copy.outputs) == (found.rate, found.relevance, 2)


@pytest.mark.parametrize(
    ("gain", "feedback", "options", "words"),
    [
        ([1, 1], 1.25, {}, "spectral radius is 1.25"),
        ([1, 1, 1], 0.5, {}, "gain must have 2 columns"),
        ([1, 1], 0.5, {"lag": 0}, "lag must be at least 1"),
        ([1, 1], 0.5, {"outputs": 10**6}, "states times outputs"),
        ([1, 1], 0.5, {"order": 3}, "needs none"),
        ([0, 0], 0.5, {"rate": 1}, "no gain gives"),
        ([1, 1], 0.5, {"rate": 30, "past": 1}, "no gain gives"),
        ([[1e12, 0], [1e12, 0]], np.zeros((2, 2)), {}, "lost in the rounding"),
    ],
)
def test_refusals(gain, feedback, options, words):
    with pytest.raises(ValueError, match=words):
        gb.score_recursive(gb.oscillator(0.5, 1), gain, feedback, **options)
