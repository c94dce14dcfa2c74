"""Moments against explicit windows, however the samples arrive."""

import copy
import itertools
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gaussib as gb
from fresh_process import run_python
from series import ar, assert_moments, coupled, explicit, summary


def moments(past=4, future=3, lag=1, **options):
    return gb.Moments(past=past, future=future, lag=lag, **options)


@pytest.mark.parametrize("channels", [1, 2, 3, 7, 8, 15, 33])
def test_every_kernel_shape_matches_explicit_windows(channels, instruction_set):
    past = max(70 // channels, 2)
    z = coupled(500, channels)
    assert_moments(moments(past, 2).add(z), explicit([z], past, 2))


@pytest.mark.parametrize("seed", range(60))
def test_any_lags_trials_gaps_weights_and_targets(seed):
    rng = np.random.default_rng(seed)
    past, future, channels = rng.integers(1, 6, 3)
    lag = rng.choice([-9, -4, -1, 0, 1, 1, 2, 3, 11])
    lengths = rng.integers(25, 90, rng.choice([2, 70]))
    trials = [coupled(length, channels, [seed, i]) for i, length in enumerate(lengths)]
    targets = [ar(len(z), 2, [seed, 1, i]) + z[:, :1] for i, z in enumerate(trials)]
    for z in trials + targets:
        z[rng.random(z.shape) < 0.004 * (seed % 3)] = np.nan
    targets = targets if seed % 2 else None
    weights = rng.uniform(0.1, 3, len(trials)) if seed % 5 < 2 else None
    expected = explicit(trials, past, future, lag, targets, weights)

    whole = moments(past, future, lag).add(trials, targets, weights=weights)
    assert_moments(whole, expected)
    span = max(lag + future, 1) - min(1 - past, lag)
    assert whole.windows + whole.dropped_windows == sum(lengths - span + 1)

    halves = [moments(past, future, lag), moments(past, future, lag)]
    for i, z in enumerate(trials):
        part = halves[2 * i >= len(trials)]
        cuts = [0, *np.sort(rng.integers(0, len(z), 3)), len(z)]
        for first, end in itertools.pairwise(cuts):
            chunk = z[first:end], targets and targets[i][first:end]
            if first == 0 and end > 0:
                part.add(*chunk, weights=None if weights is None else weights[i])
            elif first > 0:
                part.extend(*chunk)
    assert_moments(halves[0] + halves[1], expected)


@pytest.mark.parametrize("size", [1, 7, 333])
def test_chunks_give_the_whole_even_when_read_in_mid_stream(size):
    z = coupled(1500, 3) + 1e8
    z[700] = np.nan
    streamed = moments()
    for first in range(0, len(z), size):
        streamed.extend(z[first : first + size])
        if first <= 600 < first + size:
            assert_moments(streamed, summary(moments().add(z[: first + size])), 1e-10)
    whole = moments().add(z)
    assert_moments(streamed, summary(whole), 1e-10)
    assert_allclose(streamed.cov_xy, explicit([z - 1e8], 4, 3)[3], atol=1e-10)
    ours, theirs = streamed.bottleneck(), whole.bottleneck()
    assert_allclose(ours.vectors, theirs.vectors, atol=1e-8)
    assert_allclose(ours.heldout_correlations, theirs.heldout_correlations, atol=1e-8)


def test_merged_parts_with_different_means():
    trials = [coupled(40, 2, seed) + 1e8 + 30 * (seed // 100) for seed in range(300)]
    parts = [moments(blocks=2).add(trials[first : first + 100]) for first in (0, 100, 200)]
    before = summary(parts[0])
    expected = explicit([z - 1e8 for z in trials], 4, 3)
    assert_moments(sum(parts), (*expected[:4], expected[4] + 1e8, expected[5] + 1e8), 1e-10)
    assert_moments(parts[0], before, 0)


def test_merged_moments_can_be_corrected_and_extended():
    z = coupled(4000, 2)
    merged = sum(moments().add(z[first : first + 500]) for first in range(0, 3500, 500))
    merged.extend(z[3500:])
    whole = moments().add([*np.split(z[:3000], 6), z[3000:]])
    assert_moments(merged, summary(whole))
    assert merged.bottleneck().information == pytest.approx(whole.bottleneck().information, 0.02)


def test_only_like_moments_merge():
    with pytest.raises(ValueError, match="same settings"):
        moments(past=2) + moments(past=3)
    with pytest.raises(ValueError, match="same channels"):
        moments().add(ar(50, 2)) + moments().add(ar(50, 3))


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_a_copy_in_mid_stream_continues_to_the_same_result(duplicate):
    x, y = coupled(3000, 2), ar(3000, 1, 5)
    x[::29] = np.nan
    original = moments(lag=-2, blocks=5).add(x[:2001], y[:2001] + x[:2001, :1], weights=2)
    both = [each.extend(x[2001:], y[2001:]) for each in (duplicate(original), original)]
    assert_moments(both[0], summary(both[1]), 0)
    assert_array_equal(*(each.bottleneck().heldout_correlations for each in both))
    assert_array_equal(*(each.bottleneck().heldout_errors for each in both))
    assert duplicate(moments()).windows == 0


def test_the_thread_count_changes_no_bit():
    z = coupled(60_000, 8)
    fits = [gb.fit(z, past=8, future=8, threads=threads) for threads in (1, 2, 5)]
    for other in fits[1:]:
        assert_array_equal(other.cov_x, fits[0].cov_x)
        assert_array_equal(other.heldout_correlations, fits[0].heldout_correlations)


def test_many_threads_share_one_accumulator():
    trials = [coupled(2000, 3, seed) for seed in range(24)]
    shared = moments()
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda z: shared.add(z).bottleneck(), trials))
    assert_moments(shared, summary(moments().add(trials)))


def test_a_refused_chunk_changes_nothing():
    z = coupled(300, 2)
    streamed = moments().add(z[:100])
    bad = z[100:].copy()
    bad[17, 1] = -np.inf
    with pytest.raises(ValueError, match="infinity in channel 1 at row 117 of trial 0"):
        streamed.extend(bad)
    with pytest.raises(ValueError, match="must have 2 channels"):
        streamed.add(ar(50, 3))
    with pytest.raises(ValueError, match="target must have 0 channels"):
        streamed.extend(z[100:], z[100:])
    assert_moments(streamed.extend(z[100:]), explicit([z], 4, 3))


@pytest.mark.parametrize("is_new", [False, True])
@pytest.mark.parametrize("method", ["add", "extend"])
def test_a_long_series_that_is_refused_at_its_end_changes_nothing(method, is_new):
    z = np.tile(coupled(1000, 2), (1200, 1))
    z[500], z[-1] = 1e9, np.inf
    kept = moments() if is_new else moments().add(z[:100])
    before = pickle.dumps(kept)
    with pytest.raises(ValueError, match="infinity"):
        getattr(kept, method)(z)
    assert pickle.dumps(kept) == before


@pytest.mark.usefixtures("ctrl_c")
@pytest.mark.parametrize("at_once", [False, True])
def test_an_interrupted_call_adds_all_or_nothing(at_once):
    period = ar(1000, 16)
    trials = np.broadcast_to(period, (10**6 if at_once else 100, *period.shape))
    kept = moments(8, 8).add(trials[:100])
    timer = threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT))
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        list(map(kept.add, itertools.repeat(trials, 1 if at_once else 5000)))
    timer.join()
    calls, rest = divmod(kept.windows, 100 * 985)
    assert (rest, kept._sums.remarks.trials) == (0, 100 * calls)
    assert calls == 1 or not at_once


def test_weights_act_as_repeats_and_zero_leaves_a_trial_out():
    a, b, c = (coupled(200, 2, seed) for seed in range(3))
    weighted = gb.fit([a, b, c], past=3, future=3, weights=[2, 1, 0], correct=False)
    repeated = gb.fit([a, a, b], past=3, future=3, correct=False)
    assert weighted.windows == 2 * 195
    assert_allclose(weighted.correlations, repeated.correlations, atol=1e-12)


def test_a_stream_continues_in_a_new_process_and_in_a_forked_one():
    z = coupled(40_000, 4)
    half = moments().add(z[:20_001], z[:20_001, 0] ** 2)
    program = """
        import multiprocessing
        half, z = pickle.load(sys.stdin.buffer)
        def finish(_):
            copy = pickle.loads(pickle.dumps(half))
            return copy.extend(z, z[:, 0] ** 2).bottleneck().heldout_errors
        here = finish(0)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            pickle.dump([here, *pool.map(finish, [0])], sys.stdout.buffer)
    """
    found = pickle.loads(run_python(program, pickle.dumps((half, z[20_001:]))))
    expected = half.extend(z[20_001:], z[20_001:, 0] ** 2).bottleneck().heldout_errors
    assert_allclose(found, [expected, expected], rtol=1e-10)
