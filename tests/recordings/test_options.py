"""`groups`, `centre` and `noise_floor`, and what a fit prints."""

import pickle
import re

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import signal

import gaussib as gb
import reference
from gaussib.cli import main
from series import ar, coupled

WINDOWS = {"past": 3, "future": 3}
AR_BITS = -np.log2(1 - 0.81) / 2


def baselines(subjects, trials, seed):
    """Trials in turn from each subject, who has a baseline of their own."""
    rng = np.random.default_rng(seed)
    own = 3 * rng.standard_normal((subjects, 1, 4))
    return rng.standard_normal((subjects * trials, 100, 4)) + np.tile(own, (trials, 1, 1))


@pytest.mark.parametrize("subjects", [6, 30])
def test_named_groups_are_never_split(subjects):
    names = [f"subject {i}" for i in range(subjects)] * 8
    samples = [
        (baselines(subjects, 8, 2 * i), baselines(subjects, 8, 2 * i + 1)) for i in range(10)
    ]
    fits = [gb.fit(*each, **WINDOWS, groups=names) for each in samples]
    assert {fit.held_out for fit in fits} == {"groups"}
    assert sum(fit.information > 0 for fit in fits) <= 1
    assert all(gb.fit(*each, **WINDOWS).information > 0 for each in samples)


def test_groups_reach_across_calls_merges_files_and_dask():
    import dask.array as da

    trials = np.array([coupled(100, 2, seed) for seed in range(21)])
    names = np.array([*"abcdefg"] * 3)
    whole = gb.fit(trials, **WINDOWS, groups=names)
    stream = gb.Moments(**WINDOWS)
    for trial, name in zip(trials, names, strict=True):
        stream = pickle.loads(pickle.dumps(stream.add(trial[:50], groups=name))).extend(trial[50:])
    assert_allclose(stream.bottleneck().correlations, whole.correlations, atol=1e-10)

    parts = [
        gb.Moments(**WINDOWS).add(trials[s], groups=names[s]) for s in (slice(9), slice(9, 21))
    ]
    lazy = gb.Moments(**WINDOWS).add(da.from_array(trials, (4, -1, -1)), groups=names)
    for merged in (sum(parts), lazy):
        assert merged.bootstrap().blocks == 7
        assert_allclose(
            merged.bottleneck().heldout_correlations, whole.heldout_correlations, atol=1e-9
        )


def test_groups_may_name_the_rows_of_paired_samples():
    x, y = (baselines(6, 2, seed) for seed in (0, 1))
    y[..., 0] += x[..., 0] - x[..., 0].mean(axis=1, keepdims=True)
    paired = {"past": 1, "future": 1, "lag": 0, "centre": "group"}
    by_trial = gb.fit(x, y, **paired, groups=[*range(6)] * 2)
    by_row = gb.fit(np.vstack(x), np.vstack(y), **paired, groups=np.repeat([*range(6)] * 2, 100))
    assert_allclose(by_row.correlations, by_trial.correlations, atol=1e-12)
    assert by_row.correlations[0] == pytest.approx(np.sqrt(0.5), abs=0.04)


@pytest.mark.parametrize("centre", ["trial", "group", "time"])
def test_centring_takes_off_the_mean_that_it_names(centre):
    trials = np.array([coupled(60, 2, seed) + seed for seed in range(6)])
    groups = np.array([0, 1, 0, 1, 2, 2])
    means = {
        "trial": trials.mean(axis=1, keepdims=True),
        "group": np.array([trials[groups == each].mean(axis=(0, 1)) for each in groups])[:, None],
        "time": trials.mean(axis=0),
    }[centre]
    found = gb.fit(trials, **WINDOWS, centre=centre, groups=groups, correct=False)
    by_hand = gb.fit(trials - means, **WINDOWS, correct=False)
    assert_allclose(
        found.correlations, by_hand.correlations, atol=0.01 if centre == "time" else 1e-12
    )


def test_centring_keeps_gaps_and_takes_ragged_trials():
    trials = [ar(n, 1, n) + 5 * np.sin(np.arange(n))[:, None] + 9 for n in range(900, 1100, 10)]
    trials[0][5] = trials[3][700] = np.nan
    fit = gb.fit(trials, **WINDOWS, centre="time", weights=1 + np.arange(20) % 2)
    assert fit.information == pytest.approx(AR_BITS, rel=0.05)
    assert gb.fit(trials, **WINDOWS, centre="trial").dropped_windows == 12


def test_a_mode_in_the_trials_means_is_pointed_out():
    trials = np.array([ar(300, 2, seed, 0.5) for seed in range(40)])
    trials[..., 0] += 5 * np.random.default_rng(0).standard_normal((40, 1))
    fit = gb.fit(trials, **WINDOWS)
    assert fit.between_trials[0] > 0.9
    assert np.all(fit.between_trials[1:] < 0.1)
    assert "Most of mode 1 lies in the differences between the trials' means" in repr(fit)
    for centred in (gb.fit(trials, **WINDOWS, centre="trial"), gb.fit(trials[0], **WINDOWS)):
        assert "trials' means" not in repr(centred)
    assert gb.fit(trials, **WINDOWS, centre="trial").information == pytest.approx(
        -np.log2(0.75), 0.07
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"centre": "subject"}, "centre must be"),
        ({"centre": "group"}, "needs groups"),
        ({"groups": [1, 2]}, "groups must have one .* for each of the 3 trials"),
        ({"groups": [1, np.nan, 2]}, "name a group for every trial"),
        ({"groups": ["a", None, "b"]}, "name a group for every trial"),
        ({"noise_floor": -0.1}, "noise_floor must be at least 0"),
    ],
)
def test_a_bad_option_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        gb.fit(ar(300, 3).T[..., None], **WINDOWS, **options)


def test_centring_in_time_needs_trials():
    with pytest.raises(ValueError, match="at least 2 trials"):
        gb.fit(ar(300, 2), **WINDOWS, centre="time")


def low_pass(length=300_000):
    sections = signal.butter(4, 40, fs=1000, output="sos")
    return signal.sosfilt(sections, np.random.default_rng(0).standard_normal(length + 999))[999:]


@pytest.mark.parametrize("correct", [True, False])
def test_a_filtered_series_is_never_infinite(correct):
    import pandas as pd

    table = pd.DataFrame({"Fz": ar(300_000, 1)[:, 0], "Cz": low_pass()})
    with pytest.raises(ValueError, match=r"channel 'Cz'.*noise_floor=") as refusal:
        gb.fit(table, past=16, future=16, correct=correct)
    advised = float(re.search(r"noise_floor=([\d.]+\d)", str(refusal.value))[1])
    assert gb.fit(table, past=16, future=16, correct=correct, noise_floor=advised).information < 10


@pytest.mark.parametrize("correct", [True, False])
def test_windows_that_repeat_each_other_are_infinite(correct):
    z, t = low_pass(5000), np.arange(5000)
    options = {"past": 16, "future": 16, "correct": correct}
    assert gb.fit(np.sin(0.3 * t) + np.sin(0.7 * t), **options).information == np.inf
    assert gb.fit(z, **options, lag=0).information == np.inf
    rough = ar(5000, 2)
    assert gb.fit(rough[20:], rough[:-20] @ [1, 2], **options).information == np.inf


@pytest.mark.parametrize("correct", [True, False])
@pytest.mark.parametrize(
    ("order", "cutoff", "window"),
    [
        (4, 40, 16),
        (4, 20, 16),
        (4, 40, 64),
        (8, 100, 16),
        (8, 40, 4),
        (8, 20, 4),
        (2, 5, 16),
        (4, 5, 8),
    ],
)
def test_a_smooth_series_reads_its_true_value_or_is_refused(order, cutoff, window, correct):
    sections = signal.butter(order, cutoff, fs=1000, output="sos")
    z = signal.sosfilt(sections, np.random.default_rng(0).standard_normal(22_000))[2000:]
    x, y = (each - each.mean(0) for each in reference.windows(z, window, window))
    roots = [np.abs(np.diag(np.linalg.qr(each, mode="r"))) for each in (x, y, np.hstack([x, y]))]
    truth = np.log2(roots[0]).sum() + np.log2(roots[1]).sum() - np.log2(roots[2]).sum()
    if truth > 40:
        with pytest.raises(ValueError, match="noise_floor"):
            gb.fit(z, past=window, future=window, correct=correct)
    else:
        found = gb.fit(z, past=window, future=window, correct=correct)
        assert found.information == pytest.approx(truth, rel=0.005)


def test_the_noise_floor_is_white_noise_on_both_sides():
    z, w = coupled(2000, 2), 100 * coupled(2000, 3)
    cov_x, cov_y, cov_xy = reference.sample_covariances(*reference.windows(z, 3, 2, 1, w))
    fit = gb.fit(z, w, past=3, future=2, noise_floor=0.2, correct=False)
    assert_allclose(fit.cov_x, cov_x + 0.2 * np.diag(np.tile(z.var(0), 3)), rtol=1e-3)
    assert_allclose(fit.cov_y, cov_y + 0.2 * np.diag(np.tile(w.var(0), 2)), rtol=1e-3)
    assert_allclose(fit.cov_xy, cov_xy)
    assert pickle.loads(pickle.dumps(fit)).noise_floor == 0.2


@pytest.mark.parametrize(
    "options",
    [
        {"modes": 1},
        {"correct": False},
        {"shrinkage": 0.1},
        {"shrinkage": "auto"},
        {"noise_floor": 0.1},
        {"weights": np.arange(1, 9)},
        {"groups": [0, 1, 2, 3, 4, 5, 5, 5], "centre": "group"},
        {"copula": True, "threads": 1},
    ],
    ids=lambda options: "-".join(options),
)
def test_bootstrap_and_choose_windows_take_every_option_of_fit(options):
    trials = np.exp([coupled(200, 2, seed) / 4 for seed in range(8)])
    fit = gb.fit(trials, **WINDOWS, **options)
    intervals = gb.bootstrap(trials, **WINDOWS, **options)
    for other in (intervals.fit, gb.choose_windows(trials, **WINDOWS, **options).fit):
        assert_allclose(other.correlations, fit.correlations, atol=1e-12)
        assert_allclose(*(each.encoder(rate=0.1).transform(trials[0]) for each in (other, fit)))
    assert intervals.information[0] < fit.information <= intervals.information[1]
    low, high = intervals.curve(rate=0.1).relevance
    assert low < fit.curve(rate=0.1).relevance < high


def test_a_fit_prints_the_evidence_beside_each_mode():
    fit = gb.fit(coupled(2000, 2), **WINDOWS)
    header, first = repr(fit).splitlines()[1:3]
    assert header.split("  ")[-1].strip() == "p"
    assert f"{fit.heldout_correlations[0]:.4f} ± {fit.heldout_errors[0]:.4f}" in first
    assert f"{fit.sample_correlations[0]:.4f}" in first
    assert "<th>held out</th>" in fit._repr_html_()
    assert "held out" not in repr(gb.fit(coupled(2000, 2), **WINDOWS, correct=False))


def test_a_fit_says_why_it_has_no_mode():
    noise = repr(gb.fit(ar(500, 2, a=0), **WINDOWS))
    assert "No mode can be told from noise" in noise
    assert "needs a longer recording" in noise
    trends = [ar(2000, 1, seed, 0).cumsum() + np.arange(2000) / 10 for seed in (1, 2)]
    assert "shared drift" in repr(gb.fit(*trends, **WINDOWS))


def test_the_command_line_takes_these_options(tmp_path, capsys):
    np.save(smooth := tmp_path / "smooth.npy", low_pass())
    assert main(["fit", str(smooth), "--past", "16", "--future", "16"]) != 0
    advice = re.search(r"--noise-floor [\d.]+\d", capsys.readouterr().err)[0].split()
    assert main(["fit", str(smooth), "--past", "16", "--future", "16", *advice]) == 0

    np.save(path := tmp_path / "trials.npy", trials := baselines(5, 2, 0) + ar(100, 4))
    names = [*"abcde"] * 2
    capsys.readouterr()
    main(
        ["fit", str(path), "--past", "3", "--future", "3", "--centre", "group", "--groups", *names]
    )
    expected = gb.fit(trials, **WINDOWS, centre="group", groups=names).information
    assert f"{expected:.4f} bits" in capsys.readouterr().out
