"""The default estimator: against its reference, on known answers, and along every route."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gaussib as gb
from recordings import estimator_reference
from recordings.known_answers import FIRST, PAIRED, SECOND, both, judge
from series import ar, coupled


def slow_pair(length, channels, correlation, a, seed):
    x, noise = ar(length, channels, [seed, 0], a), ar(length, channels, [seed, 1], a)
    return [x], [correlation * x + np.sqrt(1 - correlation**2) * noise]


def drifting_pair(seed):
    (x,), (y,) = slow_pair(3000, 3, np.array([0.6, 0.2, 0]), 0, seed)
    return [x + ar(3000, 3, [seed, 2], 0.999) / 30], [y + ar(3000, 3, [seed, 3], 0.999) / 30]


def subjects(seed):
    rng = np.random.default_rng(seed)
    x = [
        coupled(n, 3, [seed, n]) + rng.standard_normal(3) for n in (90, 200, 150, 60, 120, 130, 99)
    ]
    return x, [each[:, :2] + 2 * rng.standard_normal((len(each), 2)) for each in x]


def loud_event(seed):
    z = coupled(2000, 3, seed)
    z[700:720, 2] += 300 * np.sin(np.arange(20))
    return [z], None


CASES = {
    "a few modes": (lambda s: ([coupled(1500, 3, s)], None), both(6), "time"),
    "noise": (lambda s: ([ar(400, 2, s, 0)], None), both(7), "time"),
    "short, with long windows": (lambda s: ([ar(130, 1, s)], None), both(10), "time"),
    "tied slow modes": (lambda s: ([ar(300, 10, s)], None), both(1), "time"),
    "one loud event": (loud_event, both(2), "time"),
    "a long lag": (lambda s: ([coupled(900, 2, s)], None), both(3, lag=4), "time"),
    "a weak bulk": (lambda s: slow_pair(1500, 40, 0.2, 0, s), PAIRED, "rows"),
    "slow pairs": (lambda s: slow_pair(600, 12, 0.6, 0.9, s), PAIRED, "time"),
    "drifts": (drifting_pair, {"past": 2, "future": 3, "lag": -1}, "time"),
    "many trials": (
        lambda s: ([coupled(20 + i % 7, 2, [s, i]) for i in range(70)], None),
        both(3),
        "trials",
    ),
    "three trials": (
        lambda s: ([coupled(n, 2, [s, n]) for n in (300, 40, 500)], None),
        both(2),
        "time",
    ),
    "a few trials": (subjects, both(2, lag=0), "trials"),
    "groups": (subjects, both(2, lag=0), "groups"),
}


@pytest.mark.filterwarnings("ignore::gaussib.RecordingWarning")
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("case", CASES)
def test_the_core_matches_the_reference(case, seed):
    make, windows, held_out = CASES[case]
    x, y = make(seed)
    expected = estimator_reference.estimate(x, y, **windows, groups=held_out == "groups")
    fit = gb.fit(x, y, **windows, groups=range(len(x)) if held_out == "groups" else None)
    assert fit.held_out == expected.held_out == held_out
    assert fit.kept.tolist() == expected.kept
    for name in ("heldout_correlations", "heldout_errors", "p_values", "correlations"):
        assert_allclose(
            getattr(fit, name), getattr(expected, name), rtol=1e-5, atol=1e-12, err_msg=name
        )


@pytest.mark.filterwarnings("ignore::gaussib.RecordingWarning")
@pytest.mark.parametrize("row", FIRST + SECOND, ids=lambda row: row.name)
def test_a_known_answer(row):
    verdict = judge(row)
    assert verdict.holds, verdict


@pytest.mark.parametrize("has_target", [False, True])
def test_streams_give_the_estimate_of_the_whole(has_target):
    z = coupled(3000, 3)
    w = z[:, :2] + ar(3000, 2, 1, 0) if has_target else None
    whole = gb.fit(z, w, past=4, future=3)
    stream = gb.Moments(past=4, future=3)
    for first, end in [(0, 1), (1, 9), (9, 700), (700, 701), (701, 3000)]:
        stream.extend(z[first:end], None if w is None else w[first:end])
    assert_allclose(stream.bottleneck().correlations, whole.correlations, atol=1e-10)


def test_trials_give_one_estimate_however_they_are_added():
    trials = [coupled(30 + 7 * (i % 11), 2, i) for i in range(60)]
    whole = gb.fit(trials, past=3, future=3)
    stream = gb.Moments(past=3, future=3)
    for trial in trials:
        stream.add(trial[:11]).extend(trial[11:])
    found = stream.bottleneck()
    assert_allclose(found.correlations, whole.correlations, atol=1e-10)
    assert_allclose(found.between_trials, whole.between_trials, atol=1e-10)


def test_the_estimate_moves_far_less_than_its_error_with_the_cut_and_order_of_trials():
    z = ar(6000, 6, 0, 0.6)
    rng = np.random.default_rng(0)
    found = [gb.fit(z[start:], past=2, future=2).information for start in (0, 7, 33)]
    for count in (2, 4, 5, 6, 19, 20, 21, 40):
        trials = np.array_split(z, count)
        for order in (range(count), rng.permutation(count)):
            found.append(gb.fit([trials[i] for i in order], past=2, future=2).information)
    halves = [gb.Moments(past=2, future=2).add(half) for half in np.array_split(z, [1700])]
    found.append(sum(halves).bottleneck().information)
    low, high = gb.bootstrap(z, past=2, future=2).information
    assert np.ptp(found) < (high - low) / 4


def test_dask_chunks_are_not_taken_for_trials():
    import dask.array as da

    z = coupled(6000, 2)
    whole, lazy = (gb.fit(each, past=3, future=3) for each in (z, da.from_array(z, (500, -1))))
    assert lazy.held_out == "time"
    assert not lazy.between_trials.any()
    assert lazy.information == pytest.approx(whole.information, rel=0.005)


def test_one_long_trial_among_short_ones_is_still_split():
    trials = [ar(5000, 2), *(ar(12, 2, seed) for seed in range(1, 30))]
    fit = gb.fit(trials, past=2, future=2)
    assert fit.held_out == "time"
    textbook = gb.fit(trials, past=2, future=2, correct=False)
    assert fit.information == pytest.approx(textbook.information, rel=0.01)


@pytest.mark.filterwarnings("ignore::gaussib.RecordingWarning")
@pytest.mark.parametrize("size", [1e2, 1e4, 1e6])
def test_a_loud_event_in_one_channel_leaves_the_others_modes(size):
    z = ar(5000, 3, 1, 0.8)
    z[2000:2100, 2] += size * ar(100, 1, 2, 0)[:, 0]
    clean = gb.fit(z[:, :2], past=2, future=2)
    assert gb.fit(z, past=2, future=2).information == pytest.approx(clean.information, rel=0.2)


def test_sorted_classes_are_related_to_their_measurements():
    from sklearn.datasets import load_iris

    x, y = load_iris(return_X_y=True)
    for target in (y, np.eye(3)[y]):
        textbook = gb.fit(x, target, **PAIRED, correct=False).information
        assert gb.fit(x, target, **PAIRED).information == pytest.approx(textbook, rel=0.1)
