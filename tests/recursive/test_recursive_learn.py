import math
import os
import signal
import threading

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gaussib as gb
from models import random_model


@pytest.fixture(scope="module")
def noisy():
    return gb.oscillator(0.25, 0.2, observe="position", sensor_var=0.25)


@pytest.mark.parametrize(
    ("beta", "states", "best_known", "bound"),
    [
        (3, 1, -0.765611, -0.921859),
        (3, 2, -0.877976, -0.921859),
        (10, 1, -6.525301, -8.093604),
        (10, 2, -8.091656, -8.093604),
        (10, 4, -8.091656, -8.093604),
    ],
)
def test_known_optima(noisy, beta, states, best_known, bound):
    found = gb.learn_recursive(noisy, states=states, beta=beta, future=10)
    assert found.converged
    assert bound < found.objective < best_known + 1e-6
    assert found.efficiency < 1
    again = gb.score_recursive(noisy, found.gain, found.feedback, future=10)
    assert (again.rate, again.relevance) == (found.rate, found.relevance)


@pytest.mark.parametrize("dt", [1, 0.01])
def test_a_markov_input_needs_no_feedback(dt):
    process = gb.oscillator(0.5, dt)
    found = gb.learn_recursive(process, states=2, beta=20, future=3)
    best = process.bottleneck().encoder(beta=20)
    assert_allclose(found.objective, best.rate - 20 * best.relevance, atol=1e-6)
    # Scaled so that each state has unit variance.
    deviations = np.sqrt(1 + np.diag(found.gain @ process.state_cov @ found.gain.T))
    assert_allclose(found.feedback * deviations / deviations[:, None], 0, atol=2e-3)


@pytest.mark.parametrize("options", [{}, {"outputs": 2}, {"past": 2}])
def test_a_rate_gives_the_filter_of_its_beta(noisy, options):
    by_beta = gb.learn_recursive(noisy, states=1, beta=8, **options)
    by_rate = gb.learn_recursive(noisy, states=1, rate=by_beta.rate, **options)
    assert_allclose(by_rate.rate, by_beta.rate, rtol=1e-9)
    assert_allclose(by_rate.relevance, by_beta.relevance, rtol=1e-6)
    assert_allclose(by_rate.beta, 8, rtol=1e-2)
    assert by_rate.efficiency <= 1 + 1e-9


def test_an_optimum_on_the_unit_circle_is_approached_from_inside(noisy):
    found = gb.learn_recursive(noisy, states=1, rate=2.15, past=3, future=3, outputs=3)
    assert 0.999 < abs(found.feedback[0, 0]) < 1
    assert_allclose(found.rate, 2.15, atol=1e-5)  # Its noise has a condition number near 1e9.
    assert 0.9 < found.efficiency < 1


def test_against_a_window_more_rate_may_not_help():
    process = gb.StateSpace(*random_model(8, 1, 6271, 2, 0.98))
    found, sharper = (gb.learn_recursive(process, states=1, rate=r, past=4) for r in (4, 6))
    assert found.rate < 3.9
    assert found.beta == math.inf
    assert_allclose(sharper.relevance, found.relevance, atol=1e-6)
    assert gb.learn_recursive(process, states=1, rate=1, past=4).relevance < found.relevance


def test_the_best_filter_may_have_the_rate_as_its_ceiling():
    process = gb.fractional_noise(0.6528874367173664, sensor_var=0.3)
    for seed in range(16):
        found = gb.learn_recursive(process, states=1, lag=3, past=4, rate=2, order=8, rng=seed)
        assert_allclose(found.rate, 2, atol=1e-6)


def test_a_path_matches_single_searches_in_the_order_given(noisy):
    betas = [30, 1.1, 3, 10, 1000]
    path = gb.learn_recursive(noisy, beta=betas)
    assert [found.beta for found in path] == betas
    singles = [gb.learn_recursive(noisy, beta=beta).objective for beta in betas]
    assert_allclose([found.objective for found in path], singles, atol=1e-5)


@pytest.mark.parametrize("point", [{"beta": 0}, {"beta": 1.2}, {"rate": 0}])
def test_below_the_first_critical_point_the_filter_is_silent(noisy, point):
    found = gb.learn_recursive(noisy, **point)
    assert_array_equal(found.gain, np.zeros((2, 1)))
    assert (found.rate, found.relevance, found.converged) == (0, 0, True)


def test_units_and_redundant_channels_change_nothing(noisy):
    mix = np.array([[1e-13], [1e6], [0]])
    scale = np.diag([1e5, 1e-7])
    unscale = np.linalg.inv(scale)
    process = gb.StateSpace(
        scale @ noisy.transition @ unscale,
        scale @ noisy.process_cov @ scale,
        mix @ noisy.observation @ unscale,
        0.25 * mix @ mix.T,
    )
    expected = gb.learn_recursive(noisy, beta=10).objective
    assert_allclose(gb.learn_recursive(process, beta=10).objective, expected, atol=1e-5)


def test_a_stationary_process_goes_through_an_autoregression(noisy):
    found = gb.learn_recursive(gb.Stationary(noisy.autocov(200)), beta=10)
    assert_allclose(found.objective, gb.learn_recursive(noisy, beta=10).objective, atol=1e-3)
    assert (
        len(gb.learn_recursive(gb.fractional_noise(0.9), beta=9, order=5).process.transition) == 5
    )


def test_a_recording_gives_a_filter_that_serves_the_true_process(noisy):
    z = noisy.sample(60_000, 0)
    z[::500] = np.nan
    found = gb.learn_recursive(list((z + 1e4).reshape(6, -1)), beta=10)
    true = gb.score_recursive(noisy, found.gain, found.feedback)
    assert true.rate - 10 * true.relevance < -8.08
    assert_allclose(found.relevance, true.relevance, atol=0.05)
    assert_allclose(found.mean, 1e4, atol=0.1)
    assert_allclose(found.run(np.full(5, found.mean)), 0)


def test_tables_are_matched_by_name_and_may_be_redundant(tmp_path):
    z = gb.oscillator(0.25, 0.5, sensor_var=0.5).sample(5000, 1)
    table = pd.DataFrame({"x": z[:, 0], "v": z[:, 1], "sum": z.sum(axis=1)})
    found = gb.learn_recursive(table, beta=10, order=4)
    assert_allclose(found.objective, gb.learn_recursive(z, beta=10, order=4).objective, atol=1e-4)
    found.save(tmp_path / "filter.npz")
    copy = gb.load(tmp_path / "filter.npz")
    assert (copy.objective, copy.converged, copy.channels) == (found.objective, True, (*table,))
    assert_array_equal(copy.run(table[["sum", "x", "v"]]), found.run(table))


def test_white_noise_gives_nothing():
    noise = np.random.default_rng(0).standard_normal((3000, 2))
    assert gb.learn_recursive(noise, beta=20).rate == 0


def test_a_slow_process_makes_use_of_both_states():
    slow = gb.oscillator(0.25, 1e-4, observe="position", sensor_var=0.25)
    found = gb.learn_recursive(slow, rate=4, future=math.inf, restarts=0)
    assert found.efficiency > 0.998  # One state reaches 0.9894.


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ((8, 3, 577, 2, 0.98), {"states": 2, "beta": 3, "lag": 3}),
        ((8, 1, 2719, 2, 0.98), {"states": 1, "beta": 10, "future": 3}),
        ((3, 1, 2157, 2, 0.98), {"states": 2, "beta": 50}),
        ((3, 3, 2139, 0.03, 0.8), {"states": 3, "beta": 10}),
        ((8, 3, 43, 0.03, 0.8), {"states": 2, "beta": 10, "future": 3, "outputs": 2}),
    ],
)
def test_the_default_finds_an_optimum_that_the_closed_form_starts_miss(model, options):
    process = gb.StateSpace(*random_model(*model))
    found, closed_form, thorough = (
        gb.learn_recursive(process, **options, **more).objective
        for more in ({}, {"restarts": 0}, {"restarts": 40, "rng": 1})
    )
    assert found < thorough + 1e-5 < closed_form - 1e-4


def test_the_seed_fixes_the_result_at_any_thread_count(noisy):
    first, second = (gb.learn_recursive(noisy, states=3, beta=5, rng=7, threads=n) for n in (1, 3))
    assert_array_equal(first.feedback, second.feedback)


def test_it_says_so_if_it_did_not_converge(noisy):
    with pytest.warns(RuntimeWarning, match="did not converge at beta = 10"):
        assert not gb.learn_recursive(noisy, beta=10, max_iterations=2).converged


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({}, "exactly one of beta and rate"),
        ({"beta": 2, "rate": 1}, "exactly one of beta and rate"),
        ({"beta": [3, -1]}, "beta must be zero or more"),
        ({"rate": math.nan}, "rate must be zero or more"),
        ({"beta": math.inf}, "infinite gain"),
        ({"rate": 60, "past": 2}, "sharper code than double precision"),
        ({"beta": [[3]]}, "a number or a sequence"),
        ({"beta": 3, "states": 0}, "states must be at least 1"),
        ({"beta": 3, "restarts": 10**9}, "restarts must be at most"),
        ({"beta": 3, "states": 10**5}, "states times outputs"),
    ],
)
def test_refusals(noisy, options, words):
    with pytest.raises(ValueError, match=words):
        gb.learn_recursive(noisy, **options)


def test_unusable_processes_are_refused():
    with pytest.raises(ValueError, match="batch of shape"):
        gb.learn_recursive(gb.oscillator([0.1, 0.2], 1), beta=3)
    growth = 1.01 ** np.arange(500) + np.random.default_rng(0).normal(0, 0.01, 500)
    with pytest.raises(ValueError, match="remove its trend"):
        gb.learn_recursive(growth, beta=3)


@pytest.mark.skipif(os.name != "posix", reason="sends itself a signal")
@pytest.mark.usefixtures("ctrl_c")
def test_ctrl_c_stops_a_long_search(noisy):
    threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        gb.learn_recursive(noisy, states=40, beta=1000, restarts=2000)
    assert gb.learn_recursive(noisy, beta=10).converged
