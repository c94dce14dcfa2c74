import math
import pickle

import mpmath
import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose, assert_array_equal

import gaussib as gb
from models import assert_same_problem, hidden_autocov, random_model, stacked_model

WINDOWS = [(1, 1, 1), (7, 3, 2), (2, 13, 1), (21, 21, 6), (5, 4, 0), (6, 3, -2), (3, 9, -4)]
WINDOWS += [(9, 2, -4), (4, 3, -20)]


@pytest.mark.parametrize("target", [None, "signal", "state", 1, [1.0, 0, -2, 0]], ids=str)
@pytest.mark.parametrize(("past", "future", "lag"), WINDOWS)
def test_matches_the_stacked_matrices(past, future, lag, target):
    model = random_model(4, 2)
    ib = gb.StateSpace(*model).bottleneck(past=past, future=future, lag=lag, target=target)
    dense = assert_same_problem(ib, stacked_model(model, past, future, lag, target))
    assert np.all(dense.correlations[len(ib.correlations) :] < 1e-6)
    assert ib.filters.shape[1:] == (past, 2)
    if dense.eigenvalues[0] > 0:
        assert_allclose(ib.vectors[0], dense.vectors[0], atol=1e-8)
        ours, theirs = ib.encoder(rate=1.5), dense.encoder(rate=1.5)
        assert_allclose(ours.cov_ty, theirs.cov_ty, atol=1e-7)
        assert_allclose(ours.cov_y_given_t, theirs.cov_y_given_t, atol=1e-7)


@pytest.mark.parametrize(
    ("states", "channels", "past", "future", "lag"),
    [
        (20, 4, 70, 50, 1),
        (20, 4, 130, 50, 1),
        (37, 2, 25, 25, 40),
        (1, 3, 5, 5, 1),
        (14, 1, 3, 40, 2),
        (3, 2, 60, 60, -45),
    ],
)
def test_other_sizes(states, channels, past, future, lag):
    model = random_model(states, channels, seed=1)
    target = "signal" if states > channels else None
    ib = gb.StateSpace(*model).bottleneck(past=past, future=future, lag=lag, target=target)
    assert_same_problem(ib, stacked_model(model, past, future, lag, target))


@pytest.mark.parametrize("states", [1, 2, 3, 9, 30])
@pytest.mark.parametrize(("past", "future", "lag"), [(1, 1, 1), (3, 2, 6)])
def test_fully_observed(states, past, future, lag):
    a, q, *_ = random_model(states, 1, seed=2)
    ib = gb.StateSpace(a, q).bottleneck(past=past, future=future, lag=lag)
    model = a, q, np.eye(states), np.zeros((states, states))
    assert_same_problem(ib, stacked_model(model, past, future, lag))
    assert_allclose(ib.filters[0, 1:], 0, atol=1e-10)


def singular_models():
    a, q, c, r = random_model(3, 2, seed=3)
    column = np.array([[1.0], [-2.0], [0.5]])
    companion = np.array([[0.5, 0.2, -0.3], [1, 0, 0], [0, 1, 0]])
    yield "no sensor noise", (a, q, c, 0 * r)
    yield "singular Q", (a, column @ column.T, c, r)
    yield "singular Q, exact sensor", (a, column @ column.T, c, 0 * r)
    yield "singular Q, whole state", (a, column @ column.T, np.eye(3), np.zeros((3, 3)))
    yield "singular A", (a * [1, 0, 1] / 2, q, c, r)
    yield "zero A", (0 * a, q, c, r)
    yield "companion", (companion, np.diag([1.0, 0, 0]), np.eye(3), np.zeros((3, 3)))
    yield "moving average", (np.eye(3, k=-1), np.diag([1.0, 0, 0]), c[:1], np.zeros((1, 1)))
    yield "unexcited state", (np.diag([0.9, 0.5, 0.2]), np.diag([1.0, 0, 1]), c, r)
    yield "twin states", (0.8 * np.eye(3), column @ column.T, c, r)
    yield "duplicate channel", (a, q, c[[0, 0, 1]], r[np.ix_([0, 0, 1], [0, 0, 1])])


@pytest.mark.parametrize("window", [1, 2, 6])
@pytest.mark.parametrize(("name", "model"), list(singular_models()))
def test_singular_models(name, model, window):
    ib = gb.StateSpace(*model).bottleneck(past=window, future=window)
    x, y, xy = stacked_model(model, window, window, 1)
    dense = gb.solve(x, y, xy)
    count = len(ib.eigenvalues)
    assert (ib.rank_x, ib.rank_y) == (dense.rank_x, dense.rank_y)
    assert_allclose(ib.eigenvalues, dense.eigenvalues[:count], atol=1e-8)
    assert_array_equal(ib.eigenvalues == 0, dense.eigenvalues[:count] == 0)
    assert_allclose(ib.vectors @ x @ ib.vectors.T, np.eye(count), atol=1e-8)
    assert_allclose(
        ib.score(ib.encoder(rate=2).matrix), dense.score(ib.encoder(rate=2).matrix), atol=1e-7
    )


@pytest.mark.parametrize(("name", "model"), list(singular_models()))
def test_infinite_windows_of_singular_models(name, model):
    process = gb.StateSpace(*model)
    ib = process.bottleneck(past=math.inf, future=math.inf)
    assert ib.past <= 512
    assert_allclose(
        ib.eigenvalues, process.bottleneck(past=999, future=999).eigenvalues, atol=1e-11
    )
    assert np.abs(np.linalg.eigvals(process.kalman().feedback)).max() < 1


def test_known_answers():
    ib = gb.oscillator(0.5, 1).bottleneck()
    assert_allclose(ib.eigenvalues, [0.1363044673, 0.8433067231], atol=1e-10)
    assert_allclose(ib.vectors[0], [0.8924793, 0.4510883], atol=1e-7)
    assert_allclose(
        ib.curve(rate=[1, 3, 5]).relevance, [0.7527085, 1.3769853, 1.5123745], atol=1e-7
    )
    assert gb.oscillator(0.25, 0.1, 2, "position", 0.5).autocov(1) == pytest.approx(1.5)
    short = gb.oscillator(0.5, 1e-5).bottleneck()
    assert_allclose(short.eigenvalues, [1.666666667e-16, 1.99998e-5], rtol=1e-8)
    noisy = gb.oscillator(0.25, 0.2, observe="position", sensor_var=0.25)
    assert_allclose(
        noisy.bottleneck(past=math.inf, future=10).correlations, [0.8764736, 0.5365578], atol=1e-7
    )
    assert_allclose(gb.autoregression([0.9]).bottleneck().information, 1.197964, atol=1e-6)
    shear = gb.StateSpace([[0.5, 1], [0, 0.5]], np.eye(2))
    assert_allclose(shear.state_cov, np.array([[116, 24], [24, 36]]) / 27, rtol=1e-14)


def exact_eigenvalues(damping, dt, channels, window, sensor_var=0):
    with mpmath.workdps(120):
        a = mpmath.expm(mpmath.matrix([[0, 1], [-1, -2 * mpmath.mpf(damping)]]) * dt)
        size = window * channels
        joint = mpmath.eye(2 * size) * sensor_var
        powers = [a**k for k in range(2 * window)]
        for i in range(2 * size):
            for j in range(i + 1):
                joint[i, j] += powers[i // channels - j // channels][i % channels, j % channels]
                joint[j, i] = joint[i, j]
        white = mpmath.cholesky(joint[:size, :size]) ** -1
        rho = mpmath.svd_r(white * joint[size:, :size] * white.T, compute_uv=False)
        return sorted(float(1 - value**2) for value in rho)[:2]


@pytest.mark.parametrize("dt", [1e-6, 1e-4, 0.03, 5, 1e3])
@pytest.mark.parametrize("damping", [0.01, 1, 20])
def test_small_eigenvalues_keep_their_digits(damping, dt):
    exact = exact_eigenvalues(damping, dt, 2, 1)
    assert_allclose(gb.oscillator(damping, dt).bottleneck().eigenvalues, exact, rtol=1e-9)
    swapped = gb.StateSpace.from_sde(
        [[0, 1], [-1, -2 * damping]], [0, 4 * damping], dt, observation=[[0, 1], [1, 0]]
    )
    assert_allclose(swapped.bottleneck(past=math.inf, future=3).eigenvalues, exact, rtol=1e-7)
    for sensor_var in (0, 1e-12):
        position = gb.oscillator(damping, dt, observe="position", sensor_var=sensor_var)
        exact = exact_eigenvalues(damping, dt, 1, 5, sensor_var)
        assert_allclose(position.bottleneck(past=5, future=5).eigenvalues, exact, rtol=1e-6)


@pytest.mark.parametrize("dt", [1e-6, 1e-3, 30])
def test_digits_do_not_depend_on_the_coordinates(dt):
    """Here Q itself has lost the small variance to rounding."""
    mixing, unmixing = np.array([[2.0, 1], [1, 1]]), np.array([[1.0, -1], [-1, 2]])
    drift, diffusion = np.array([[0, 1], [-1, -1]]), np.diag([0, 2])
    mixed = gb.StateSpace.from_sde(mixing @ drift @ unmixing, mixing @ diffusion @ mixing.T, dt)
    assert_allclose(mixed.bottleneck().eigenvalues, exact_eigenvalues(0.5, dt, 2, 1), rtol=1e-7)


def test_noise_that_reaches_only_some_directions():
    process = gb.StateSpace.from_sde(-np.eye(2), np.ones((2, 2)), 3)
    ib = process.bottleneck(past=2)
    assert ib.rank_x == 2
    assert_allclose(ib.correlations, [np.exp(-3)], rtol=1e-13)


def test_a_zero_in_the_spectrum():
    differenced = gb.StateSpace([[0, 0], [1, 0]], [1, 0], [1, -1])
    assert differenced.bottleneck(past=math.inf, future=math.inf).information == math.inf
    assert_allclose(differenced.bottleneck(past=math.inf).information, 0.5, rtol=1e-10)


def test_random_singular_models():
    rng = np.random.default_rng(0)
    for seed in range(150):
        states, channels, past, future = rng.integers(1, 5, 4)
        a, _, c, _ = random_model(states, channels, seed, radius=0.8)
        q = rng.standard_normal((states, rng.integers(1, states + 1)))
        r = rng.standard_normal((channels, rng.integers(channels + 1)))
        model, lag = (a, q @ q.T, c, r @ r.T), rng.integers(-5, 4)
        target = [None, "signal", "state", 0][seed % 4]
        ib = gb.StateSpace(*model).bottleneck(past=past, future=future, lag=lag, target=target)
        x, y, xy = stacked_model(model, past, future, lag, target)
        count = len(ib.eigenvalues)
        expected = gb.solve(x, y, xy).eigenvalues
        assert_allclose(ib.eigenvalues, expected[:count], atol=1e-6)
        assert_allclose(expected[count:], 1, atol=1e-8)
        assert_allclose(ib.vectors @ x @ ib.vectors.T, np.eye(count), atol=1e-6)


def test_weak_correlations_keep_their_digits():
    assert_allclose(gb.ornstein_uhlenbeck(1, 60).bottleneck().correlations, np.exp(-60), rtol=1e-12)
    faint = gb.ornstein_uhlenbeck(1, 1, sensor_var=1e20).bottleneck(lag=30)
    assert_allclose(faint.correlations, np.exp(-30) / 1e20, rtol=1e-12)


def test_nearly_unstable():
    ib = gb.StateSpace([[0.999999]], [[1]]).bottleneck()
    assert_allclose(ib.eigenvalues, (1 - 0.999999) * (1 + 0.999999), rtol=1e-12)


@pytest.mark.parametrize("states", [1, 2, 5, 14])
def test_from_sde(states, instruction_set):
    rng = np.random.default_rng(states)
    drift = rng.standard_normal((states, states)) - 1.5 * np.sqrt(states + 3) * np.eye(states)
    diffusion = random_model(states, 1)[1]
    steps = np.array([1e-3, 0.1, 0.7, 4, 1e3])
    process = gb.StateSpace.from_sde(drift, diffusion, steps)
    p = scipy.linalg.solve_continuous_lyapunov(drift, -diffusion)
    # In parts, since SciPy 1.11's formula for 2 x 2 overflows at the longest step.
    a = np.linalg.matrix_power(scipy.linalg.expm(drift * steps[:, None, None] / 32), 32)
    assert process.shape == (5,)
    assert_allclose(process.transition, a, atol=1e-13)
    assert_allclose(process.state_cov, np.broadcast_to(p, a.shape), atol=1e-13)
    assert_allclose(process.process_cov, p - a @ p @ np.swapaxes(a, 1, 2), atol=1e-13)


@pytest.mark.parametrize("lag", [3, -2])
def test_infinite_windows(lag):
    model = random_model(3, 2, seed=5, radius=0.7)
    ib = gb.StateSpace(*model).bottleneck(past=math.inf, future=math.inf, lag=lag, target=[1, 0, 0])
    future = len(ib.cov_y)
    assert_same_problem(ib, stacked_model(model, ib.past, future, lag, [1, 0, 0]))
    longer = gb.solve(*stacked_model(model, ib.past + 40, future + 40, lag, [1, 0, 0]))
    assert_allclose(ib.information, longer.information, rtol=1e-11)
    assert_allclose(ib.vectors[0], longer.vectors[0, : 2 * ib.past], atol=1e-9)


def test_kalman():
    a, q, c, r = random_model(4, 2, seed=6)
    predicted = scipy.linalg.solve_discrete_are(a.T, c.T, q, r)
    gain = predicted @ c.T @ np.linalg.inv(c @ predicted @ c.T + r)
    process = gb.StateSpace(a, q, c, r)
    kalman = process.kalman()
    assert_allclose(kalman.gain, gain, atol=1e-10)
    assert_allclose(kalman.feedback, a - gain @ c @ a, atol=1e-10)
    assert_allclose(kalman.error_cov, predicted - gain @ c @ predicted, atol=1e-9)
    assert_allclose(kalman.estimate_cov + kalman.error_cov, process.state_cov, atol=1e-10)


@pytest.mark.parametrize(
    ("options", "question"),
    [
        ({}, {}),
        ({}, {"past": 3, "lag": 5}),
        ({"observe": "position", "sensor_var": 0.1}, {"past": 4, "future": 3, "modes": 1}),
        ({"observe": "position", "sensor_var": 0.1}, {"past": math.inf, "target": [0, 1]}),
    ],
)
def test_batches_match_single_processes(options, question, instruction_set):
    damping, dt = np.array([0.1, 1, 3]), np.array([0.2, 0.5, 1, 2, 9])
    batch = gb.oscillator(damping[:, None], dt, frequency=2, **options).bottleneck(**question)
    assert batch.shape == (3, 5)
    for i, j in np.ndindex(3, 5):
        one = gb.oscillator(damping[i], dt[j], frequency=2, **options).bottleneck(**question)
        assert_allclose(batch.eigenvalues[i, j], one.eigenvalues, rtol=1e-10)
        assert_allclose(batch.information[i, j], one.information, rtol=1e-9, atol=1e-30)
        if one.correlations[0] > 1e-8:
            assert_allclose(batch.filters[i, j, 0, : one.past], one.filters[0], atol=1e-8)
        assert not batch.filters[i, j, :, one.past :].any()


def test_a_singular_member_of_a_batch(instruction_set):
    a, q, *_ = random_model(3, 1)
    noises = np.array([q, np.diag([1.0, 0, 0]), 2 * q, q])
    batch = gb.StateSpace(a, noises).bottleneck(past=2)
    for i, noise in enumerate(noises):
        one = gb.StateSpace(a, noise).bottleneck(past=2)
        assert_allclose(batch[i].eigenvalues, one.eigenvalues, rtol=1e-11)
        assert_allclose(batch.vectors[i, 2], one.vectors[2], atol=1e-10)
    assert batch.information[1] == math.inf
    assert gb.oscillator([], 1).bottleneck().eigenvalues.shape == (0, 2)


def test_threads_do_not_change_results():
    for options in ({}, {"sensor_var": 0.1}):
        process = gb.oscillator(np.linspace(0.1, 2, 200 if options else 30000), 0.3, **options)
        one, two = (process.bottleneck(past=2, threads=threads) for threads in (1, 2))
        assert_array_equal(one.vectors, two.vectors)


def test_leading_modes():
    model = random_model(5, 2)
    ib = gb.StateSpace(*model).bottleneck(past=9, future=9, modes=2)
    assert len(ib.eigenvalues) == 2
    assert_same_problem(ib, stacked_model(model, 9, 9, 1))
    with pytest.raises(ValueError, match="larger `modes`"):
        ib.curve(rate=40)


def test_ready_made_processes():
    assert_allclose(gb.oscillator(0.3, 0.1, frequency=5).state_cov, np.diag([1, 25]), atol=1e-13)
    decay = gb.ornstein_uhlenbeck(2, 0.5, variance=3, sensor_var=1).autocov(4)[:, 0, 0]
    assert_allclose(decay, 3 * np.exp(-np.arange(4) / 4) + [1, 0, 0, 0])
    weights = 0.3 * np.random.default_rng(0).standard_normal((2, 3, 3))
    lagged = gb.autoregression(weights, [1, 2, 3]).autocov(3)
    assert_allclose(lagged[2], weights[0] @ lagged[1] + weights[1] @ lagged[0], atol=1e-12)
    explained = weights[0] @ lagged[1].T + weights[1] @ lagged[2].T
    assert_allclose(lagged[0] - explained, np.diag([1, 2, 3]), atol=1e-12)


def test_samples_have_the_autocovariance():
    process = gb.StateSpace(*random_model(3, 2, radius=0.6))
    path = process.sample(200_000, 0)
    expected = process.autocov(3)
    for lag in range(3):
        found = path[lag:].T @ path[: len(path) - lag] / len(path)
        assert_allclose(found, expected[lag], atol=0.02 * expected[0].max())
    assert_array_equal(process.sample(5, np.random.default_rng(0)), process.sample(5, 0))
    starts = gb.ornstein_uhlenbeck(np.full(4000, 100), 1).sample(1, 1)
    assert starts.shape == (4000, 1, 1)
    assert starts.var() == pytest.approx(1, abs=0.1)


def test_short_paths_of_a_batch_have_the_autocovariance():
    a, q, c, r = random_model(3, 2, radius=0.6)
    # Full, with a state that gets no noise, and singular off the axes.
    noises = np.array([q, np.diag([1, 0, 2]), np.ones((3, 3))])[:, None]
    for sensor in (r, np.diag([0, 2])):
        process = gb.StateSpace(np.broadcast_to(a, (20_000, 3, 3)), noises, c, sensor)
        paths, expected = process.sample(4, 0), process.autocov(4)[:, 0]
        for later, earlier in [(0, 0), (3, 3), (1, 0), (3, 1)]:
            found = np.einsum("kni,knj->kij", paths[:, :, later], paths[:, :, earlier]) / 20_000
            scales = np.sqrt(np.einsum("kii,kjj->kij", expected[:, 0], expected[:, 0]))
            assert_allclose(found / scales, expected[:, later - earlier] / scales, atol=0.04)
    assert not gb.StateSpace(np.full((2, 1, 1), 0.5), 0).sample(3, 0).any()


def test_pickles_and_files_hold_no_stacked_matrices(tmp_path):
    process = gb.oscillator([[0.2], [0.7]], [1e-5, 0.1, 1], observe="position", sensor_var=0.2)
    ib = process.bottleneck(past=5000, future=math.inf, target=[0, 1], modes=1)[1][::2]
    assert len(pickle.dumps(ib)) < 3000
    ib.save(tmp_path / "ib.npz")
    for copy in (pickle.loads(pickle.dumps(ib)), gb.load(tmp_path / "ib.npz")):
        assert_array_equal(copy.vectors, ib.vectors)
    encoder = gb.oscillator(0.5, 1).bottleneck().encoder(rate=[1, 2])
    assert_array_equal(pickle.loads(pickle.dumps(encoder)).matrix, encoder.matrix)


@pytest.mark.parametrize("target", [None, "signal", "state", 1, [1.0, 0, -2]], ids=str)
@pytest.mark.parametrize(("past", "future", "lag"), [(1, 1, 1), (7, 3, 2), (2, 9, 1), (4, 1, 0)])
def test_batches_of_short_windows(past, future, lag, target, instruction_set):
    models = [random_model(3, 2, seed) for seed in range(9)]
    batch = gb.StateSpace(*map(np.array, zip(*models, strict=True)))
    ib = batch.bottleneck(past=past, future=future, lag=lag, target=target)
    for i in (0, 8):
        assert_same_problem(ib[i], stacked_model(models[i], past, future, lag, target))


@pytest.mark.parametrize("states", [2, 8])
@pytest.mark.parametrize("batch", [(), (3,)])
def test_short_windows_keep_the_digits_of_small_eigenvalues(states, batch):
    """The stacked covariances would have lost them."""
    drift, diffusion = -np.eye(states), np.ones(states)
    drift[:2, :2], diffusion[:2] = [[0, 1], [-1, -1]], [0, 2]
    process = gb.StateSpace.from_sde(drift, diffusion, np.full(batch, 1e-3), np.eye(states)[0])
    found = process.bottleneck(past=5, future=5).eigenvalues[..., :2]
    assert_allclose(found / exact_eigenvalues(0.5, 1e-3, 1, 5), 1, rtol=1e-9)


def test_long_filters_of_a_batch_with_many_states():
    models = [random_model(80, 3, seed) for seed in range(2)]
    batch = gb.StateSpace(*map(np.array, zip(*models, strict=True))).bottleneck(past=430, future=30)
    one = gb.StateSpace(*models[1]).bottleneck(past=math.inf, future=30)
    assert_allclose(batch.eigenvalues[1], one.eigenvalues, atol=1e-12)
    assert_allclose(batch.filters[1, :5, :50], one.filters[:5, :50], atol=1e-10)


def test_autocovariances_at_long_lags():
    a, q, c, r = random_model(5, 2, radius=0.999)
    expected = c @ hidden_autocov(a, q, 3001) @ c.T
    process = gb.StateSpace(a, q, c, r)
    assert_allclose(process.autocov(3001)[1:], expected[1:], atol=1e-11 * expected.max())
    assert_allclose(process.bottleneck(lag=2999).cov_xy, expected[2999].T, rtol=1e-9)


@pytest.mark.parametrize("length", [1, 70, 20_011])
def test_samples_follow_the_recursion(length):
    a, _, c, _ = random_model(3, 2)
    process = gb.StateSpace(a, [4, 1, 9], np.vstack([np.eye(3), c]))
    path = process.sample(length + 1, 0)
    noise = np.random.default_rng(0).standard_normal((length + 2, 3))[2:] * [2, 1, 3]
    assert_allclose(path[1:, :3] - path[:-1, :3] @ a.T, noise, atol=1e-11)
    assert_allclose(path[:, 3:], path[:, :3] @ c.T, atol=1e-11)
