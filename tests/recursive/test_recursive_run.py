import copy

import numpy as np
import pytest
import scipy.signal
from numpy.testing import assert_allclose, assert_array_equal

import gaussib as gb


def some_filter(states, channels, radius=0.9):
    rng = np.random.default_rng(states)
    feedback = radius * np.linalg.qr(rng.standard_normal((states, states)))[0]
    gain = rng.standard_normal((states, channels))
    return gb.RecursiveFilter(gain, feedback, mean=rng.standard_normal(channels))


def looped(f, series, noise=None):
    y, outputs = np.zeros(f.states), []
    for t, z in enumerate(series):
        y = f.gain @ (z - f.mean) + f.feedback @ y + (0 if noise is None else noise[t])
        outputs.append(y)
    return np.array(outputs)


@pytest.mark.parametrize("states", [*range(1, 10), 21])
@pytest.mark.parametrize("channels", [1, 3])
def test_run_is_the_recursion(states, channels, instruction_set):
    f = some_filter(states, channels)
    z = np.random.default_rng(0).standard_normal((200, channels))
    assert_allclose(f.run(z), looped(f, z), atol=1e-12)
    noise = np.random.default_rng(5).standard_normal((200, states))
    assert_allclose(f.run(z, 5), looped(f, z, noise), atol=1e-12)


@pytest.mark.parametrize("pole", [0, 0.5, -0.99, 0.99999])
def test_long_series_are_the_same_on_any_threads(pole):
    z = np.random.default_rng(0).standard_normal(2_000_000)
    f = gb.RecursiveFilter(2, pole)
    y = f.run(z, threads=1)
    assert np.abs(y[:, 0] - scipy.signal.lfilter([2], [1, -pole], z)).max() < 1e-12 * y.std()
    assert np.array_equal(f.run(z, threads=3), y)


def test_trials_layouts_and_types():
    f = some_filter(3, 2)
    z = np.random.default_rng(0).integers(-99, 99, (4, 50, 2))
    expected = np.array([looped(f, trial) for trial in z])
    for given in (z, z.astype(np.float32), z.astype(">f8"), np.asfortranarray(z, float), list(z)):
        assert_allclose(f.run(given), expected, atol=1e-11)
    assert_allclose(f.run(z.astype(float)[0, ::-1]), looped(f, z[0, ::-1]), atol=1e-11)
    assert [y.shape for y in f.run([z[0], z[1, :7], z[2, :0]])] == [(50, 3), (7, 3), (0, 3)]


@pytest.mark.parametrize("states", [2, 12])
def test_a_gap_restarts_the_filter(states):
    f = some_filter(states, 2)
    z = np.random.default_rng(0).standard_normal((30, 2))
    z[10, 1] = np.nan
    y = f.run(z)
    assert np.isnan(y[10]).all()
    assert_array_equal(np.delete(y, 10, axis=0), np.vstack([f.run(z[:10]), f.run(z[11:])]))
    z[20, 0] = np.inf
    with pytest.raises(ValueError, match="sample 20 of the series is infinite"):
        f.run(z)


def test_responses_and_scipy_agree_with_run():
    f = some_filter(3, 2, radius=0.7)
    z = np.random.default_rng(0).standard_normal((128, 2))
    system = f.to_scipy(dt=0.01)
    assert system.dt == 0.01
    assert_allclose(scipy.signal.dlsim(system, z - f.mean)[1], f.run(z), atol=1e-12)
    response = f.impulse_response(128)
    assert_allclose(np.einsum("tij,tj->i", response, z[::-1] - f.mean), f.run(z)[-1], atol=1e-12)
    hertz = np.fft.rfftfreq(128, 0.01)
    assert_allclose(f.frequency_response(hertz, dt=0.01), np.fft.rfft(response, axis=0), atol=1e-12)


@pytest.mark.parametrize(
    "feedback",
    [
        [[0.9, 1], [0, 0.9]],
        [[0.7, 3e7], [-3e-9, 0.7]],
        np.zeros((3, 3)),
        0.99 * np.roll(np.eye(13), 1, axis=0),
    ],
    ids=["defective", "unbalanced", "none", "ring"],
)
def test_the_frequency_response_solves_its_equation(feedback):
    rng = np.random.default_rng(0)
    f = gb.RecursiveFilter(rng.standard_normal((len(feedback), 2)), feedback)
    cycles = rng.uniform(-3, 3, (7, 997))
    systems = np.eye(f.states) - np.exp(-2j * np.pi * cycles)[..., None, None] * f.feedback
    assert_allclose(f.frequency_response(cycles), np.linalg.inv(systems) @ f.gain, rtol=1e-9)
    assert f.frequency_response([]).shape == (0, f.states, 2)
    assert f.frequency_response(0).shape == (f.states, 2)


def test_text_and_copies_keep_every_bit():
    f = some_filter(3, 2)
    numbers = np.concatenate([[3, 2], f.gain.ravel(), f.feedback.ravel(), f.mean])
    assert_array_equal(np.array(f.to_text().split()[1:], float), numbers)
    assert copy.deepcopy(f).to_text() == f.to_text()


@pytest.mark.parametrize(
    ("gain", "feedback", "words"),
    [
        (1, 1, "spectral radius is 1,"),
        (1, -1.5, "spectral radius is 1.5"),
        ([1, 1], [[0.6, -0.8], [0.8, 0.6]], "unstable"),
        ([1, 1], [[0.5, 3], [3, 0.5]], "spectral radius is 3.5"),
        ([[1], [1]], 0.5, "feedback must be 2 x 2"),
        (np.nan, 0.5, "gain holds NaN"),
        (1, np.inf, "feedback holds NaN or infinity"),
        (np.ones((2, 1, 1)), 0.5, "gain must be one matrix"),
        ([], 0.5, "at least one state and one channel"),
    ],
)
def test_bad_filters_are_refused(gain, feedback, words):
    with pytest.raises(ValueError, match=words):
        gb.RecursiveFilter(gain, feedback)


def test_time_must_be_the_first_axis():
    with pytest.raises(ValueError, match="2 channels, with time as the first axis"):
        some_filter(1, 2).run(np.zeros((2, 1000)))
