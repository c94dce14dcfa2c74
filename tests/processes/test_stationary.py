import math
import pickle

import mpmath
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gaussib as gb
from models import assert_same_problem, hidden_autocov, random_model, stacked


def long_memory(variables, lags, seed=0):
    """Has as many modes as the windows allow, and is not reversible in time."""
    a, q, *_ = random_model(variables, 1, seed)
    mixing = np.random.default_rng(seed).standard_normal((variables, variables))
    slow = [gb.fractional_noise(h).autocov(lags)[:, 0, 0] for h in np.linspace(0.9, 0.6, variables)]
    return hidden_autocov(a, q, lags) + np.einsum("ik,kl,jk->lij", mixing, slow, mixing)


SMOOTH = np.exp(-((np.arange(700) / 20) ** 2))


@pytest.mark.parametrize("target", [None, "signal", 0, [0, 0, 1.0]], ids=str)
@pytest.mark.parametrize(
    ("past", "future", "lag", "modes"),
    [
        (5, 3, 2, None),
        (4, 6, -2, None),
        (64, 64, 1, 5),
        (97, 50, 7, 3),
        (70, 3, 0, None),
        (80, 30, -120, 4),
        (3, 150, 1, None),
        (6, 140, 2, 2),
    ],
)
def test_matches_the_stacked_matrices(past, future, lag, modes, target):
    hidden = long_memory(3, 200)
    _, _, c, r = random_model(3, 2)
    process = gb.Stationary(hidden, observation=c, sensor_cov=r)
    ib = process.bottleneck(past=past, future=future, lag=lag, target=target, modes=modes)
    dense = assert_same_problem(ib, stacked(hidden, c, r, past, future, lag, target))
    if dense.eigenvalues[0] > 0:
        assert_allclose(ib.vectors[0], dense.vectors[0], atol=1e-8)
        assert_allclose(ib.encoder(rate=0.1).cov_ty, dense.encoder(rate=0.1).cov_ty, atol=1e-8)


@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_every_instruction_set(channels, instruction_set):
    hidden = long_memory(channels, 300, seed=1)
    past = 133 // channels + 1
    ib = gb.Stationary(hidden).bottleneck(past=past, future=past + 2, modes=3)
    assert_same_problem(ib, stacked(hidden, np.eye(channels), 0 * hidden[0], past, past + 2, 1))


def test_windows_too_long_for_the_stacked_matrices():
    """Dense, they would take 29 GB."""
    model = gb.oscillator(0.05, 0.01, observe="position", sensor_var=0.5)
    question = {"past": 20_000, "future": 20_000, "lag": 3}
    ib = gb.Stationary(model.autocov(40_002)).bottleneck(**question, modes=3)
    exact = model.bottleneck(**question)
    assert_allclose(ib.eigenvalues, [*exact.eigenvalues, 1], rtol=1e-9)
    assert_allclose(ib.vectors[:2], exact.vectors, atol=1e-9)
    assert_allclose(ib.curve(beta=1e6).relevance, exact.curve(beta=1e6).relevance, rtol=1e-9)


def test_information_needs_no_modes():
    model = gb.oscillator(0.05, 0.01, observe="position", sensor_var=0.5)
    question = {"past": 12_000, "future": 12_000}
    ib = pickle.loads(pickle.dumps(gb.Stationary(model.autocov(24_000)).bottleneck(**question)))
    assert (ib.shape, ib.past) == ((), 12_000)
    assert_allclose(ib.information, model.bottleneck(**question).information, rtol=1e-9)
    assert "windows of 12,000 and 12,000" in repr(ib)
    assert repr(ib) in ib._repr_html_()
    assert "_core" not in vars(ib)


def test_every_mode_of_long_windows():
    hidden = long_memory(4, 260)
    ib = gb.Stationary(hidden).bottleneck(past=130, future=130)
    dense = assert_same_problem(ib, stacked(hidden, np.eye(4), 0 * hidden[0], 130, 130, 1))
    assert len(ib.eigenvalues) == 520
    encoder = pickle.loads(pickle.dumps(ib.encoder(rate=[1, 2])))
    assert_allclose(encoder.relevance, dense.curve(rate=[1, 2]).relevance)


@pytest.mark.parametrize(("window", "modes"), [(5, None), (60, None), (150, 2)])
def test_strong_modes_keep_the_digits_of_the_autocovariance(window, modes):
    """A constant plus white noise, whose autocovariance and whose λ are known exactly."""
    noise = 2.0**-20
    ib = gb.Stationary(np.ones(2 * window), sensor_cov=noise).bottleneck(
        past=window, future=window, modes=modes
    )
    expected = noise * (2 * window + noise) / (window + noise) ** 2
    assert_allclose(ib.eigenvalues[0], expected, rtol=0, atol=1e-18)


def test_tied_modes_and_units():
    scales = np.array([1e-13, 1, 1e6])
    one = gb.fractional_noise(0.8)
    three = gb.Stationary(one.autocov(200) * np.diag(scales**2))
    expected = one.bottleneck(past=100, future=100).eigenvalues[:2]
    ib = three.bottleneck(past=100, future=100, modes=5)
    assert_allclose(ib.eigenvalues, np.repeat(expected, 3)[:5], rtol=1e-11)
    with pytest.raises(ValueError, match="larger `modes`"):
        ib.curve(rate=30)


def test_dependent_and_constant_channels():
    hidden = long_memory(2, 200)
    c = np.array([[1.0, 0], [0, 1], [1, -2], [0, 0]])
    ib = gb.Stationary(c @ hidden @ c.T).bottleneck(past=90, future=90, modes=2)
    dense = gb.solve(*stacked(hidden, c, np.zeros((4, 4)), 90, 90, 1))
    assert (ib.rank_x, ib.rank_y) == (180, 180)
    assert_allclose(ib.vectors, dense.vectors[:2], atol=1e-9)
    assert_allclose(ib.information, dense.information, rtol=1e-9)


@pytest.mark.parametrize("modes", [None, 4])
def test_a_very_smooth_autocovariance(modes):
    question = {"past": 200, "future": 200, "modes": modes}
    assert gb.Stationary(SMOOTH).bottleneck(**question).information == math.inf
    for noise in (1e-2, 1e-6):
        ib = gb.Stationary(SMOOTH, sensor_cov=noise).bottleneck(**question)
        dense = gb.solve(*stacked(SMOOTH[:, None, None], np.eye(1), noise * np.eye(1), 200, 200, 1))
        assert_allclose(ib.eigenvalues[:4], dense.eigenvalues[:4], rtol=1e-6)
        assert_allclose(ib.information, dense.information, rtol=1e-6)
    assert gb.Stationary(SMOOTH.astype(np.float32)).bottleneck(**question).eigenvalues[0] == 0


def test_white_noise_and_a_sine():
    white = gb.fractional_noise(0.5).bottleneck(past=300, future=300, modes=2)
    assert_allclose(white.correlations, 0, atol=1e-15)
    sine = gb.Stationary(np.cos(0.3 * np.arange(400))).bottleneck(past=150, future=150, modes=4)
    assert_array_equal(sine.eigenvalues, [0, 0])


def test_fractional_noise_keeps_its_digits_at_long_lags():
    found = gb.fractional_noise(0.7, variance=2, sensor_var=1).autocov(100_001)[:, 0, 0]
    with mpmath.workdps(40):
        p = 2 * mpmath.mpf(0.7)
        for k in (1, 3, 4, 50, 100_000):
            assert_allclose(found[k], float((k + 1) ** p - 2 * k**p + (k - 1) ** p), rtol=1e-13)
    assert found[0] == 3


@pytest.mark.parametrize("count", [2, 3, 4, 5, 65, 1025])
def test_from_spectrum_is_the_inverse_transform(count):
    spectrum = np.random.default_rng(count).uniform(1, 2, count)
    found = gb.Stationary.from_spectrum(spectrum).autocov(count)[:, 0, 0]
    assert_allclose(found, np.fft.irfft(spectrum)[:count], atol=1e-14)


@pytest.mark.parametrize("count", [129, 130, 258])
def test_from_spectrum(count):
    a, q, *_ = random_model(2, 1, radius=0.7)
    turns = np.exp(-2j * np.pi * np.linspace(0, 0.5, count))[:, None, None]
    response = np.linalg.inv(np.eye(2) - a * turns)
    spectrum = response @ q @ np.swapaxes(response, 1, 2).conj()
    process = gb.Stationary.from_spectrum(spectrum)
    assert process.lags == count
    assert_allclose(process.autocov(20), hidden_autocov(a, q, 20), atol=1e-12)
    flat = gb.Stationary.from_spectrum([2, 2, 2], sensor_cov=1)
    assert_allclose(flat.autocov(3)[:, 0, 0], [3, 0, 0], atol=1e-15)


@pytest.mark.parametrize("order", [1, 2, 9])
def test_autoregression_has_the_same_first_lags(order):
    process = gb.Stationary(long_memory(3, 10), observation=[[1, 0, 2], [0, 1e6, 0], [2, 0, 4]])
    expected = process.autocov(order + 1)
    scales = np.sqrt(np.outer(np.diag(expected[0]), np.diag(expected[0])))
    assert_allclose(
        process.autoregression(order).autocov(order + 1) / scales, expected / scales, atol=1e-10
    )


@pytest.mark.parametrize(
    "autocov",
    [
        long_memory(2, 8),
        hidden_autocov(*random_model(2, 1, radius=0.5)[:2], 60),
        SMOOTH[:200],
        [1, 0.9],
    ],
)
def test_long_samples_have_the_autocovariance(autocov, instruction_set):
    process = gb.Stationary(autocov)
    path = process.sample(250_000, 0)
    expected = process.autocov(2)
    for lag in range(2):
        found = path[lag:].T @ path[: len(path) - lag] / len(path)
        assert_allclose(found, expected[lag], atol=0.04 * expected[0].max())


@pytest.mark.parametrize(
    "process",
    [
        gb.fractional_noise(0.95),
        gb.Stationary(hidden_autocov(*random_model(2, 1, radius=0.5)[:2], 20)),
        gb.Stationary(long_memory(2, 5)),
        gb.Stationary(np.cos(np.arange(5))),
    ],
)
def test_short_samples_have_the_whole_covariance(process):
    rng = np.random.default_rng(0)
    paths = np.array([process.sample(5, rng)[::-1].ravel() for _ in range(5000)])
    expected = process.bottleneck(past=5, lag=0).cov_x
    assert_allclose(paths.T @ paths / len(paths), expected, atol=0.07 * expected.max())


@pytest.mark.parametrize(
    "process", [gb.fractional_noise(0.8, sensor_var=1), gb.Stationary(long_memory(2, 1000))]
)
def test_pickles_and_files_hold_no_stacked_matrices(process, tmp_path):
    ib = process.bottleneck(past=500, future=500, target="signal", modes=2)
    assert len(pickle.dumps(ib)) < 50_000
    ib.save(tmp_path / "ib.npz")
    for copy in (pickle.loads(pickle.dumps(ib)), gb.load(tmp_path / "ib.npz")):
        assert_array_equal(copy.vectors, ib.vectors)


FAR_SPIKE = np.r_[1, np.zeros(5000), 1.5, np.zeros(300)]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: gb.Stationary([1, 0.9, -0.9]), "not positive semidefinite.*lags 0 to 2"),
        (lambda: gb.Stationary([0, 1e-9]), "not positive semidefinite"),
        (lambda: gb.Stationary([-1]), "not positive semidefinite"),
        (lambda: gb.Stationary([[[1, 0.5], [0, 1]]]), "must be symmetric"),
        (lambda: gb.Stationary(FAR_SPIKE).bottleneck(past=3, lag=5000), "not positive semidef"),
        (
            lambda: gb.Stationary(FAR_SPIKE).bottleneck(past=200, future=99, lag=4900, modes=1),
            "not positive semidefinite",
        ),
        (lambda: gb.Stationary([1, np.nan]), "finite.*lag 1"),
        (lambda: gb.Stationary([1, 0], observation=1e300), "observation has a standard dev"),
        (lambda: gb.Stationary([1, 0]).bottleneck(target=[1e160]), "target has a standard dev"),
        (lambda: gb.Stationary([]), "shape"),
        (lambda: gb.Stationary(np.ones((5, 2))), "shape"),
        (lambda: gb.Stationary([1, 0.5]).bottleneck(past=2), "has 2 lags.*needs 3"),
        (lambda: gb.Stationary([1, 0.5]).bottleneck(lag=-2), "has 2 lags.*needs 3"),
        (lambda: gb.Stationary([1, 0.5]).bottleneck(past=math.inf), "autoregression"),
        (lambda: gb.Stationary(SMOOTH).autoregression(100), "singular"),
        (lambda: gb.Stationary.from_spectrum([1, -1, 1]), r"spectrum\[1\]"),
        (lambda: gb.fractional_noise(1), "hurst"),
        (
            lambda: gb.fractional_noise(0.7).bottleneck(past=10**6, future=10**6).vectors,
            "leading `modes`",
        ),
        (lambda: gb.Stationary(SMOOTH).bottleneck(past=600, future=600), "too short"),
        (lambda: gb.fractional_noise(0.7).bottleneck(past=10**11, modes=1), "would need"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(ValueError, match=words):
        call()
