"""Hard recordings on the routes that learn from them, or that average them."""

import math
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter

import gaussib as gb
from fresh_process import run_python
from gaussib import retina

rng = np.random.default_rng(0)
# Whole numbers near the full scale of int16, so that every variant holds them exactly.
SERIES = np.rint(lfilter([2500], [1, -0.9], rng.standard_normal((6000, 2)), axis=0))
SPIKES = rng.poisson(np.exp(SERIES[:, 0] / 8000))


def cell(series, spikes):
    return retina.LinearNonlinear.fit(series, spikes, past=3, ridge=0).rates


ROUTES = {
    "learn_filters": lambda z, _: gb.learn_filters(z, past=2, future=2, beta=5).heldout,
    "learn_filters by rate": lambda z, _: gb.learn_filters(z, past=2, future=2, rate=2).heldout,
    "learn_recursive": lambda z, _: gb.learn_recursive(z, beta=5, order=2).objective,
    "cell": cell,
}
SAME_INFORMATION = {
    "offset": SERIES + 1e12,
    "int16": SERIES.astype(np.int16),
    "float32, strided": np.asfortranarray(SERIES[::-1].astype(">f4"))[::-1],
    "units": SERIES * [1e-13, 1e6],
    "tiny": SERIES * 1e-120,
    "huge": SERIES * 1e120,
    "average reference": np.column_stack([SERIES, -SERIES.sum(axis=1)]),
    "duplicated and constant": np.column_stack([SERIES, SERIES[:, 0], np.full(len(SERIES), 0.1)]),
    "table": pd.DataFrame(SERIES, columns=["a", "b"]),
}


@pytest.mark.parametrize("variant", SAME_INFORMATION)
@pytest.mark.parametrize("route", ROUTES)
def test_the_form_of_a_recording_changes_nothing(route, variant):
    found = ROUTES[route](SAME_INFORMATION[variant], SPIKES)
    assert_allclose(found, ROUTES[route](SERIES, SPIKES), rtol=2e-3)


@pytest.mark.parametrize("route", ROUTES)
def test_every_kind_of_gap_is_the_same(route):
    gappy = SERIES.copy()
    gappy[2500, 1] = np.nan
    expected = ROUTES[route](gappy, SPIKES)
    for variant in (np.ma.masked_invalid(gappy), pd.DataFrame(gappy).astype("Float64")):
        assert_allclose(ROUTES[route](variant, SPIKES), expected, rtol=1e-9)


@pytest.mark.parametrize("route", ROUTES)
@pytest.mark.parametrize(
    ("series", "words"),
    [
        (np.zeros_like(SERIES), "varies|must vary"),
        (np.where(SERIES > 15000, np.inf, SERIES), "infinit"),
        (SERIES * 1e200, "overflow"),
        (np.broadcast_to(0.0, (8, 100_000)), "time (is|as) the first axis"),
    ],
)
def test_unusable_recordings_are_refused(route, series, words):
    with pytest.raises(ValueError, match=words):
        ROUTES[route](series, SPIKES)


@pytest.mark.filterwarnings("ignore:took rows for gaps")
@pytest.mark.parametrize("glitch", [1e5, 1e7, 1e30])
@pytest.mark.parametrize("place", [1000, 5500])
def test_a_glitch_leaves_the_scores_of_filters_alone(glitch, place):
    clean = SERIES[:, 0] / SERIES.std()
    spoilt = clean + glitch * (np.arange(len(clean)) == place)
    found, expected = (gb.evaluate_filters([1, 0.2], z, future=2, rate=2) for z in (spoilt, clean))
    assert_allclose(found[:2], expected[:2], atol=0.03)
    for point in ({"beta": 10}, {"rate": 2}):
        found, expected = (
            gb.learn_filters(z, past=3, future=2, **point).heldout for z in (spoilt, clean)
        )
        assert_allclose(found[:2], expected[:2], atol=0.05)


@pytest.mark.parametrize(("channels", "cells", "lag"), [(1, 1, 0), (3, 2, -7), (17, 9, 2)])
def test_the_plain_average_skips_gaps_and_short_trials(channels, cells, lag, instruction_set):
    rng = np.random.default_rng(0)
    stimuli = [rng.standard_normal((n, channels)) for n in (0, 20_011, 3, 700)]
    counts = [rng.poisson(1.0, (len(trial), cells)).astype(np.float32) for trial in stimuli]
    for trial in (stimuli[1], counts[1], stimuli[3]):
        trial[rng.integers(len(trial), size=40), -1] = np.nan
    windows, weights = [], []
    for stimulus, spikes in zip(stimuli[1::2], counts[1::2], strict=True):
        newest = np.arange(max(4, -lag), len(stimulus) - max(lag, 0))
        windows.append(sliding_window_view(stimulus, 5, axis=0)[newest - 4, :, ::-1])
        weights.append(spikes[newest + lag].astype(float))
    x, y = np.concatenate(windows), np.concatenate(weights)
    known = ~np.isnan(x.sum(axis=(1, 2)) + y.sum(axis=1))
    expected = np.einsum("tk,tcp->kpc", y[known] / y[known].sum(axis=0) - 1 / known.sum(), x[known])
    shifted = [trial + 1e8 for trial in stimuli]
    found = retina.spike_triggered_average(shifted, counts, past=5, lag=lag, whiten=False)
    assert_allclose(found, expected, atol=1e-8)


def test_the_plain_average_needs_no_covariance():
    """That of these windows would take 320 GB."""
    stimulus = np.random.default_rng(0).integers(2, size=(60, 100, 100), dtype=np.uint8)
    spikes = np.arange(60) == 40
    found = retina.spike_triggered_average(stimulus, spikes, past=20, whiten=False)
    assert_allclose(found[3], stimulus[37] - stimulus[16:57].mean(axis=0), atol=1e-12)


def test_a_list_of_trials_is_transformed_trial_by_trial():
    learned = gb.learn_filters(SERIES + 50, past=3, future=2, beta=5)
    whole = learned.transform(SERIES + 50)
    parts = learned.transform([SERIES[:10] + 50, SERIES[:2], SERIES[7:10] + 50])
    assert [len(part) for part in parts] == [8, 0, 1]
    assert_allclose(parts[2][0], whole[7], rtol=1e-12)
    with pytest.raises(ValueError, match="infinity"):
        learned.transform(np.full((5, 2), np.inf))


@pytest.mark.parametrize("scale", [1e-300, 1e300])
def test_only_the_shape_of_a_measured_filter_matters(scale):
    stimulus = gb.fractional_noise(0.9).bottleneck(past=8, future=2)
    kernel = np.sin(np.arange(8.0)) / np.arange(1, 9)
    for use in (
        lambda w: retina.place(w, stimulus, rate=2),
        lambda w: retina.place([w, w[::-1]], stimulus, rate=[0, 1e-9, 30]),
        lambda w: retina.nearest_biphasic(w).similarity,
        lambda w: retina.nearest_optimal(w, stimulus, future=2).similarity,
        lambda w: gb.evaluate_filters(w, SERIES[:, 0], future=2, rate=2),
    ):
        assert_allclose(use(scale * kernel), use(kernel), rtol=1e-4)


def test_points_at_no_rate_have_no_nan():
    placed = retina.place_points(0, [0, 0.1], gb.solve(1, 1, 0.5), relevance_error=[0, 0.1])
    assert_array_equal(placed.efficiency, [1, math.inf])
    assert_array_equal(placed.efficiency_error, [0, math.inf])


def test_threads_change_nothing():
    series = np.tile(SERIES, (10, 1))

    def learn(threads):
        learned = gb.learn_filters(series, past=4, future=2, beta=5, threads=threads)
        recursive = gb.learn_recursive(SERIES, beta=5, threads=threads)
        return pickle.dumps((learned.filters, learned.heldout, recursive.feedback))

    with ThreadPoolExecutor(3) as pool:
        assert len({learn(1), *pool.map(learn, [2, 3, 7])}) == 1


@pytest.mark.skipif(sys.platform == "win32", reason="needs setitimer")
def test_ctrl_c_stops_learning():
    """Each call would take minutes. Python drops an interrupt that lands in a finaliser, so the
    key is pressed every two seconds."""
    program = """
        import signal, time
        x = gb.oscillator(0.5, 1, sensor_var=1).sample(6000, 0)
        gb.learn_recursive(x, beta=5)
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        for call in (
            lambda: gb.learn_recursive(x, states=100, beta=50, order=40),
            lambda: gb.learn_filter_path(x, past=8, future=4, beta=np.linspace(2, 5, 100_000)),
        ):
            start = time.monotonic()
            signal.setitimer(signal.ITIMER_REAL, 0.3, 2)
            try:
                call()
            except KeyboardInterrupt:
                signal.setitimer(signal.ITIMER_REAL, 0)
                print(time.monotonic() - start < 10)
    """
    assert run_python(program).split() == [b"True"] * 2


@pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_AS and fork")
def test_large_requests_are_refused_and_a_fork_can_learn(tmp_path):
    np.lib.format.open_memmap(tmp_path / "a.npy", "w+", np.uint8, (300, 1000, 1000))  # sparse
    calls = [
        f"gb.movies.read([{str(tmp_path / 'a.npy')!r}] * 10)",
        "gb.retina.resample(np.ones(50), past=10**9, time_scale=2)",
        "gb.retina.spike_triggered_average(x, x > 0, past=10**9, whiten=False)",
        "gb.retina.spike_triggered_average(x, x > 0, past=10**5)",
        "gb.learn_filters(np.broadcast_to(1.0, 10**9), past=2, future=2, beta=5)",
        "gb.learn_filters(x, past=30_000, future=2, beta=5, holdout=0.5)",
        "f.frequency_response(np.broadcast_to(0.1, 10**9))",
        "f.impulse_response(10**9)",
        "f.stacked_map(10**9)",
    ]
    program = f"""
        import multiprocessing, resource
        import gaussib.retina
        x = gb.oscillator(0.5, 1, observe="position", sensor_var=1).sample(200_000, 0)
        def learn(_):
            gb.learn_filters(x[:50_000], past=2, future=2, beta=5)
            return gb.learn_recursive(x[:5000], beta=5)
        f = learn(0)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.map(learn, [0])[0].rate == f.rate)
        resource.setrlimit(resource.RLIMIT_AS, (2**31, 2**31))
        for call in {calls}:
            try:
                eval(call)
            except ValueError as error:
                print("GB" in str(error))
    """
    assert run_python(program, OPENBLAS_NUM_THREADS="1").split() == [b"True"] * (len(calls) + 1)
