"""Awkward and bad input to models, autocovariances and `transfer`."""

import math
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import mpmath
import numpy as np
import pytest
import scipy.linalg
import scipy.signal
from numpy.testing import assert_allclose, assert_array_equal

import gaussib as gb
from fresh_process import run_python
from models import random_model, stacked_model

# (states, window): stretches, stacked covariances, and FFT for the autocovariance.
ROUTES = pytest.mark.parametrize(("states", "window"), [(3, 4), (9, 6), (3, 70)])
UNITS = np.array([1e-13, 1, 1e6])


def of_each_kind(model, window, dtype=float):
    """The same process as a model, as a batch of models and as an autocovariance."""
    given = [np.asarray(matrix, dtype) for matrix in model]
    question = {"past": window, "future": window, "modes": 2}
    autocov = gb.StateSpace(*model).autocov(2 * window).astype(dtype)
    yield gb.StateSpace(*given).bottleneck(**question)
    yield gb.StateSpace(np.stack([given[0]] * 3), *given[1:]).bottleneck(**question)[1]
    yield gb.Stationary(autocov).bottleneck(**question)


def with_channels(model, mixing):
    a, q, c, r = model
    return a, q, mixing @ c, mixing @ r @ mixing.T


@ROUTES
def test_units_of_states_and_channels(states, window):
    a, q, c, r = model = random_model(states, 3)
    u = np.resize(UNITS[::-1], states)
    scaled = with_channels((u[:, None] * a / u, u[:, None] * q * u, c / u, r), np.diag(UNITS))
    expected = gb.solve(*stacked_model(model, window, window, 1))
    for ib in of_each_kind(scaled, window):
        assert_allclose(ib.eigenvalues, expected.eigenvalues[:2], rtol=1e-11)
        assert_allclose((ib.filters * UNITS).reshape(2, -1), expected.vectors[:2], atol=1e-10)


@ROUTES
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    "mixing",
    [np.eye(3)[[0, 0, 1, 2]], np.diag([1.0, 0, 1]), np.eye(3) - 1 / 3],
    ids=["duplicate", "constant", "average reference"],
)
def test_dependent_channels_share_the_weight(states, window, dtype, mixing):
    model = with_channels(random_model(states, 3), mixing)
    expected = gb.solve(*stacked_model(model, window, window, 1))
    tolerance = 1e-9 if dtype is np.float64 else 1e-4
    for ib in of_each_kind(model, window, dtype):
        assert ib.rank_x == ib.rank_y == window * np.linalg.matrix_rank(mixing)
        assert_allclose(ib.eigenvalues, expected.eigenvalues[:2], atol=tolerance)
        assert_allclose(ib.vectors, expected.vectors[:2], atol=tolerance)


@pytest.mark.parametrize("widened", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_a_sensor_that_passed_through_float32(seed, widened):
    a, q, c, r = random_model(3, 3, seed)
    hidden, mixing = gb.StateSpace(a, q).autocov(8), np.eye(3) - 1 / 3
    for noise in (r, 0 * r):
        model = with_channels((a, q, c, noise), mixing)
        expected = gb.StateSpace(*model).bottleneck(past=4, future=4).eigenvalues
        weights, cov = (m.astype(np.float32).astype(float if widened else "f4") for m in model[2:])
        for process in (
            gb.StateSpace(a, q, weights, cov),
            gb.Stationary(hidden, observation=weights, sensor_cov=cov),
        ):
            ib = process.bottleneck(past=4, future=4)
            assert ib.rank_x == 8
            assert_allclose(ib.eigenvalues[:3], expected, atol=1e-5)


@pytest.mark.parametrize(("copies", "window"), [(2, 3), (5, 3), (2, 70)])
def test_tied_modes(copies, window):
    one = gb.ornstein_uhlenbeck(20, 1, sensor_var=0.1)
    parts = one.transition, one.process_cov, one.observation, one.sensor_cov
    model = [np.kron(np.eye(copies), part) for part in parts]
    expected = one.bottleneck(past=window, future=window).eigenvalues[0]
    for ib in of_each_kind(model, window):
        assert_allclose(ib.eigenvalues, expected, rtol=1e-12)
        assert ib.eigenvalues[0] <= ib.eigenvalues[1]
        assert_allclose(ib.vectors @ ib.cov_x @ ib.vectors.T, np.eye(2), atol=1e-12)


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


@pytest.mark.parametrize(
    "layout",
    [
        lambda a: np.flip(np.flip(a).copy()),
        lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
        lambda a: a.astype(a.dtype.newbyteorder()),
        lambda a: a.tolist(),
        np.asfortranarray,
        read_only,
    ],
    ids=["reversed", "strided", "big-endian", "lists", "Fortran", "read-only"],
)
def test_layouts(layout):
    a, q, c, r = model = random_model(3, 2)
    autocov = gb.StateSpace(a, q).autocov(9)
    turn = np.linspace(0, 1, 9)[:, None, None] * [[0, 1j], [-1j, 0]]

    def answers(given):
        yield gb.StateSpace(*map(given, model))
        yield gb.StateSpace.from_sde(given(a - np.eye(3)), given(q), given(np.array([0.5, 2])))
        yield gb.autoregression(given(np.array([a, a.T]) / 4), given(q))
        yield gb.Stationary(given(autocov), observation=given(c), sensor_cov=given(r))
        yield gb.Stationary.from_spectrum(given(2 * np.eye(2) + turn))

    for process, expected in zip(answers(layout), answers(np.array), strict=True):
        assert_array_equal(process.autocov(5), expected.autocov(5))
    process = gb.StateSpace(*model)
    assert_array_equal(
        process.bottleneck(past=3, target=layout(c)).vectors,
        process.bottleneck(past=3, target=c).vectors,
    )


def test_transfer_ignores_units_and_duplicates():
    models = [random_model(3, 3, seed) for seed in range(2)]

    def efficiency(mixing):
        first, second = (gb.StateSpace(*with_channels(model, mixing)) for model in models)
        processes = [first, gb.Stationary(second.autocov(8))]
        return gb.transfer(processes, processes, rate=6, past=4, future=4).efficiency

    expected = efficiency(np.eye(3))
    assert expected[0, 1] < 0.9
    for mixing in (np.diag(UNITS), np.eye(3)[[0, 0, 1, 2]], np.eye(4, 3)):
        assert_allclose(efficiency(mixing), expected, rtol=1e-9)


@pytest.mark.parametrize("argument", range(5))
@pytest.mark.parametrize(
    ("states", "observed", "past"), [(2, 2, 1), (2, 4, 3), (2, 4, math.inf), (14, 4, 3)]
)
def test_one_bad_process_in_a_batch(argument, states, observed, past, instruction_set):
    model = random_model(states, 2)[:observed]
    which = argument % observed
    spoilt = np.stack([model[which]] * 4)
    spoilt[2] *= [2, -1, np.nan, -1, np.inf][argument] if which == argument else np.nan
    given = [*model[:which], spoilt, *model[which + 1 :]]
    with pytest.raises(ValueError, match="problem 2: "):
        gb.StateSpace(*given)

    def results(process):
        ib = process.bottleneck(past=past, future=2)
        yield from (ib.eigenvalues, ib.information, ib.vectors, ib.curve(rate=1).relevance)
        yield from (process.state_cov, process.autocov(3), *process.kalman())
        yield gb.transfer(process, good, rate=1, past=2).efficiency
        yield gb.transfer(good, process, rate=1, past=2).efficiency

    good, batch = gb.StateSpace(*model), gb.StateSpace(*given, errors="nan")
    batch = pickle.loads(pickle.dumps(batch))
    for found, expected in zip(results(batch), results(good), strict=True):
        assert np.isnan(found[2]).all()
        assert_allclose(found[[0, 1, 3]], np.array([expected] * 3), atol=1e-9)
    assert_array_equal(np.isnan(batch.sample(3, 0)).any(axis=(1, 2)), [False, False, True, False])


def test_a_map_with_an_unstable_region():
    first, second = np.meshgrid(np.linspace(-2.03, 2, 9), np.linspace(-1.1, 1.1, 9))
    process = gb.autoregression(np.stack([first, second], -1)[..., None, None], errors="nan")
    stable = (second > -1) & (second < 1 - np.abs(first))
    assert_array_equal(np.isfinite(process.bottleneck(past=2).information), stable)
    steps = gb.StateSpace.from_sde(-1, 1, [1, 0, 2], errors="nan")
    assert_array_equal(np.isnan(steps.bottleneck().information), [False, True, False])


def test_a_constant_channel_gets_no_weight():
    a, q, c, r = random_model(3, 2)
    padded = gb.StateSpace(a, q, np.vstack([c, np.zeros(3)]), scipy.linalg.block_diag(r, 0))
    ib, plain = (p.bottleneck(past=5, future=5) for p in (padded, gb.StateSpace(a, q, c, r)))
    assert_allclose(ib.filters[..., :2], plain.filters, atol=1e-12)
    assert not ib.filters[..., 2].any()
    assert gb.StateSpace(a, 0 * q).bottleneck(past=3).information == 0


@pytest.mark.parametrize("observed", [True, False])
def test_units_do_not_matter(observed):
    a, q, c, r = random_model(3, 3, seed=4)
    u = np.array([1e-13, 1, 1e6])
    scaled = u[:, None] * a / u, u[:, None] * q * u, u[:, None] * c / u, u[:, None] * r * u
    count = 2 if observed else 4
    plain, other = (
        gb.StateSpace(*model[:count]).bottleneck(past=math.inf, future=5)
        for model in ((a, q, c, r), scaled)
    )
    assert_allclose(other.eigenvalues, plain.eigenvalues, rtol=1e-11)
    assert_allclose(other.filters[:, :1] * u, plain.filters[:, :1], atol=1e-10)


def test_inputs_are_copied():
    a = np.array([[0.5, 1], [0, 0.5]], dtype=">f8")
    q = np.eye(2)
    process = gb.StateSpace(a[::-1, ::-1], q)
    expected = process.state_cov.copy()
    a[:] = q[:] = 0
    assert_array_equal(pickle.loads(pickle.dumps(process)).state_cov, expected)
    column = np.array([0.3, 0.7], np.float32)
    assert gb.StateSpace(0.5 * np.eye(2), np.outer(column, column)).bottleneck().rank_x == 1


TURN = [[np.cos(1), np.sin(1)], [-np.sin(1), np.cos(1)]]
GOOD = gb.oscillator(0.5, 1)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: gb.StateSpace([[1.1]], [[1]]), "spectral radius 1.1,"),
        (lambda: gb.StateSpace([[1]], [[1]]), "spectral radius 1,"),
        (lambda: gb.StateSpace(TURN, 1), "spectral radius 1,"),
        (lambda: gb.StateSpace(np.diag([0.5, 2]), [1, 0]), "spectral radius 2,"),
        (lambda: gb.StateSpace(np.reshape([0.1, 0.2, -3, 0.4], (4, 1, 1)), 1), "problem 2: .* 3,"),
        (lambda: gb.StateSpace.from_sde([[0, 1], [-1, 0]], 1, 0.1), "negative real part"),
        (lambda: gb.StateSpace.from_sde(1, 1, 1e4), "negative real part"),
        (lambda: gb.StateSpace.from_sde(-1, 1, [1, 0]), "problem 1: dt must be positive"),
        (lambda: gb.StateSpace([[np.nan]], 1), "transition must be finite"),
        (lambda: gb.StateSpace(np.zeros((2, 3)), 1), "transition must be square"),
        (lambda: gb.StateSpace(np.zeros((2, 2)), [[1, 2], [2, 1]]), "process_cov is not positive"),
        (lambda: gb.StateSpace(np.zeros((2, 2)), [[1, 9], [0, 1]]), "process_cov must be symm"),
        (lambda: gb.StateSpace(0.5, np.eye(2)), "process_cov must be 1 x 1"),
        (lambda: gb.StateSpace(0.5, 1, [[1, 2]]), "observation must have rows of 1"),
        (lambda: gb.StateSpace(0.5, 1, sensor_cov=-1), "sensor_cov is not positive"),
        (lambda: gb.oscillator(0, 1), "damping must be positive"),
        (lambda: gb.oscillator([1, 2], [1, 2, 3]), "do not broadcast"),
        (lambda: gb.oscillator(1, 1, observe="speed"), "observe must be"),
        (lambda: gb.oscillator(1, 1, sensor_var=-1), "sensor_var must be"),
        (lambda: gb.oscillator(np.ones((10**6, 1)), np.ones(10**6)), "would need"),
        (lambda: gb.StateSpace(0.5, 1, 1e300), "observation has a standard deviation"),
        (lambda: GOOD.bottleneck(target=[1e160, 0]), "target has a standard deviation"),
        (lambda: GOOD.bottleneck(target=[5e-324, 0]), "target has a standard deviation"),
        (lambda: GOOD.bottleneck(past=0), "past must be at least 1"),
        (lambda: GOOD.bottleneck(target=2), "channel from 0 to 1"),
        (lambda: GOOD.bottleneck(target=[1, 2, 3]), "rows of 2 weights"),
        (lambda: GOOD.bottleneck(target="speed"), "target must be"),
        (lambda: GOOD.bottleneck(past=10**12).vectors, "would need"),
        (lambda: GOOD.bottleneck(past=10**7, future=10**7, lag=-(10**7)), "would need"),
        (lambda: GOOD.sample(10**13), "would need"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(ValueError, match=words):
        call()


@pytest.mark.parametrize("argument", range(4))
def test_a_saved_parameter_of_the_wrong_shape_is_refused(argument):
    state = gb.oscillator(0.5, 1)._state() | {f"argument_{argument}": np.empty((1, 0))}
    with pytest.raises(ValueError, match="1 x 1 matrices"):
        gb.StateSpace._from_state(state)


def exact_autocov(coefficients, lags):
    order = len(coefficients)
    with mpmath.workdps(80):
        equations = mpmath.eye(order + 1)
        for k, j in np.ndindex(order + 1, order):
            equations[k, abs(k - 1 - j)] -= coefficients[j]
        values = list(mpmath.lu_solve(equations, [1] + [0] * order))
        while len(values) < lags:
            values.append(mpmath.fdot(coefficients, values[: -order - 1 : -1]))
        return np.array(values, float)


@pytest.mark.parametrize(
    ("order", "cutoff"), [(2, 1e-4), (4, 0.005), (6, 0.03), (8, 0.1), (8, 0.05), (12, 0.2)]
)
def test_smooth_autoregressions(order, cutoff):
    """Powers of these companion matrices, found by squaring, lose every digit or overflow."""
    coefficients = -scipy.signal.butter(order, cutoff)[1][1:]
    exact = exact_autocov(coefficients, 200)
    noise = exact[0] / 100
    question = {"past": 9, "future": 9}
    expected = gb.Stationary(exact, sensor_cov=noise).bottleneck(**question)
    one = gb.autoregression(coefficients, sensor_cov=noise)
    assert_allclose(one.autocov(200)[1:, 0, 0] / exact[0], exact[1:] / exact[0], atol=1e-5)
    assert_allclose(one.state_cov, scipy.linalg.toeplitz(exact[:order]), atol=1e-5 * exact[0])
    batch = gb.autoregression(np.tile(coefficients[:, None, None], (3, 1, 1, 1)), sensor_cov=noise)
    for ib in (one.bottleneck(**question), batch.bottleneck(**question)[2]):
        assert_allclose(ib.eigenvalues[:2], expected.eigenvalues[:2], rtol=1e-5)
    kalman = one.kalman()
    assert_allclose(kalman.estimate_cov + kalman.error_cov, one.state_cov, atol=1e-5 * exact[0])
    assert one.sample(round(4000 / cutoff**0.8), 0).var() == pytest.approx(exact[0], rel=0.2)


def test_smooth_autoregressions_in_any_units():
    weights = -scipy.signal.butter(6, 0.03)[1][1:]
    three = gb.autoregression(weights[:, None, None] * np.eye(3), UNITS**2)
    variances = np.diag(three.autocov(1)[0]) / UNITS**2
    assert_allclose(variances, exact_autocov(weights, 1)[0], rtol=1e-5)
    radius = 1.05 * np.abs(scipy.signal.butter(6, 0.03, output="zpk")[1]).max()
    with pytest.raises(ValueError, match=f"spectral radius {radius:.5f}"[:-1]):
        gb.autoregression(weights * 1.05 ** np.arange(1, 7))


@pytest.mark.parametrize("seed", range(8))
def test_a_shared_sample_is_exact_in_skewed_coordinates(seed):
    a, q, c, r = random_model(10, 3, seed)
    left, right = np.random.default_rng(seed).standard_normal((2, 10, 10))
    mixing = left * np.geomspace(1e-2, 1e2, 10) @ right
    unmixing = np.linalg.inv(mixing)
    skewed = mixing @ a @ unmixing, mixing @ q @ mixing.T, c @ unmixing, r
    question = {"past": 4, "future": 5, "lag": -1, "target": 0}
    ib, plain = (gb.StateSpace(*model).bottleneck(**question) for model in (skewed, (a, q, c, r)))
    assert_array_equal(ib.eigenvalues[:2], 0)
    assert_allclose(ib.eigenvalues, plain.eigenvalues, atol=1e-4)


@pytest.mark.skipif(sys.platform == "win32", reason="needs an alarm signal")
def test_long_calls_can_be_interrupted():
    program = """
        import signal
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        noise, family = gb.fractional_noise(0.8), gb.oscillator(np.linspace(0.1, 2, 1000), 0.3)
        for call in (
            lambda: noise.bottleneck(past=2 * 10**6, future=2 * 10**6).information,
            lambda: gb.transfer(family, family, rate=3, past=3000, future=3000),
        ):
            signal.setitimer(signal.ITIMER_REAL, 0.2)
            try:
                call()
            except KeyboardInterrupt:
                print(noise.bottleneck().information > 0)
    """
    assert run_python(program).split() == [b"True"] * 2


def test_threads_share_a_result_that_is_not_yet_solved():
    ib = gb.fractional_noise(0.8).bottleneck(past=512, future=512)
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda _: (ib.correlations, ib.information), range(3)))
    for correlations, information in found:
        assert_allclose(-np.log2(1 - correlations**2).sum() / 2, information, rtol=1e-10)
