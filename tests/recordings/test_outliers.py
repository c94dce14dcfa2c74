"""Glitches and fill values are gaps on every route, however the samples arrive."""

import json
import pickle
from pathlib import Path

import dask
import dask.array as da
import numpy as np
import outlier_reference
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gaussib as gb
from gaussib.cli import main
from gaussib.sklearn import GaussianBottleneck, PredictiveBottleneck
from series import ar, assert_moments, explicit
from wild_series import KINDS

WINDOWS = {"past": 3, "future": 2}
CLEAN = ar(6000, 2) + 20
GLITCHES, FILLS = [0, 255, 2048, 5999], [*range(3000, 3700), 4100]


def spoilt(glitch=5000.0, fill=-9999.0):
    z = CLEAN.copy()
    z[GLITCHES, 1], z[FILLS, 0] = glitch, fill
    return z


GAPS = spoilt(np.nan, np.nan)


def streamed(z, step, **options):
    moments = gb.Moments(**WINDOWS, **options)
    for row in range(0, len(z), step):
        moments.extend(z[row : row + step])
    return moments.bottleneck()


def predictive(z, **options):
    return PredictiveBottleneck(**WINDOWS, **options).fit(z).bottleneck_


ROUTES = {
    "fit": lambda z, **options: gb.fit(z, **WINDOWS, **options),
    "target": lambda z, **options: gb.fit(z[:, :1], z[:, 1:], **WINDOWS, **options),
    "copula": lambda z, **options: gb.fit(z, **WINDOWS, copula=True, **options),
    "centred": lambda z, **options: gb.fit(z, **WINDOWS, centre="trial", **options),
    "groups": lambda z, **options: gb.fit(z, **WINDOWS, groups=np.arange(6000) // 900, **options),
    "bootstrap": lambda z, **options: gb.bootstrap(z, **WINDOWS, **options).fit,
    "choice": lambda z, **options: gb.choose_windows(z, past=[1, 3], future=2, **options).fit,
    "samples": lambda z, **options: streamed(z, 1, **options),
    "chunks": lambda z, **options: streamed(z, 1500, **options),
    "dask": lambda z, **options: gb.fit(da.from_array(z, (700, -1)), **WINDOWS, **options),
    "delayed": lambda z, **options: gb.fit([dask.delayed(z)], **WINDOWS, **options),
    "predictive": predictive,
}


@pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)
def test_outliers_are_gaps_that_are_counted_and_named(route):
    expected = route(GAPS)
    with pytest.warns(gb.RecordingWarning, match="rows 0, 255, 2048, 5999 .* 689 more") as caught:
        fit = pickle.loads(pickle.dumps(route(spoilt())))
    assert [each.message.outliers for each in caught] == [fit.outliers]
    assert fit.outliers.glitches == tuple((0, row, 1, 5000) for row in GLITCHES)
    assert (fit.outliers.fill_count, fit.outliers.fill_values[0]) == (701, (0, 3000, 0, -9999))
    assert "4 with a glitch and 701 with a fill value" in str(fit)
    declared = route(spoilt(3.25, -1), missing=[-1, 3.25], outliers="keep")
    assert not declared.outliers
    for each in (fit, declared):
        assert (each.windows, each.dropped_windows) == (expected.windows, expected.dropped_windows)
        assert_allclose(each.sample_correlations, expected.sample_correlations, atol=1e-9)
        assert_allclose(each.correlations, expected.correlations, atol=1e-9)
    assert route(spoilt(), outliers="keep").dropped_windows == 0


@pytest.mark.parametrize("seed", range(30))
def test_any_chunks_merges_and_saves_give_the_verdicts_of_whole_trials(seed):
    rng = np.random.default_rng(seed)
    trials, targets = [], []
    for length in rng.choice([40, 300, 321, 576, 2500], 4):
        z = np.column_stack([KINDS[kind](rng, length) for kind in rng.choice([*KINDS], 3)]) * 1.0
        for channel in z.T:  # Many are near their fence, where the earlier pages decide.
            rows = rng.integers(length, size=length // 250 + 1)
            channel[rows] += channel.std() * 10 ** rng.uniform(1, 3.5, len(rows))
        z[rng.integers(length), 0] = -9999
        trials.append(z[:, :2])
        targets.append(z[:, 2:])
    settings = {"past": 2, "future": 3, "lag": int(rng.choice([-4, 1, 70]))}
    weights = rng.uniform(0.5, 2, 4)

    def gaps(z):
        return np.where(
            np.transpose([np.any(outlier_reference.rejected(c), 0) for c in z.T]), np.nan, z
        )

    expected = explicit([*map(gaps, trials)], *settings.values(), [*map(gaps, targets)], weights)
    whole = gb.Moments(**settings).add(trials, targets, weights=weights)
    halves = [gb.Moments(**settings), gb.Moments(**settings)]
    for i, (x, y) in enumerate(zip(trials, targets, strict=True)):
        part = halves[i // 2].add(x[:1], y[:1], weights=weights[i])
        row = 1
        while row < len(x):
            rows = slice(row, row := row + int(rng.choice([1, 7, 100, 333, 1500])))
            part = halves[i // 2] = pickle.loads(pickle.dumps(part.extend(x[rows], y[rows])))
            part.windows, part.outliers  # noqa: B018 (a read leaves the waiting rows as they are)
    lazy = gb.Moments(**settings).add(
        [da.from_array(x, (int(rng.choice([50, 600])), -1)) for x in trials],
        targets,
        weights=weights,
    )
    for moments in (whole, sum(halves), lazy):
        assert moments.windows == expected[0]
        assert (moments.outliers, moments.dropped_windows) == (
            whole.outliers,
            whole.dropped_windows,
        )
        units = np.sqrt(np.outer(expected[1].diagonal(), expected[2].diagonal())) + 1e-300
        assert_allclose(moments.cov_xy / units, expected[3] / units, atol=1e-9)


def test_merged_moments_go_on_with_the_last_trial():
    z = spoilt()
    merged = gb.Moments(**WINDOWS).add(CLEAN) + gb.Moments(**WINDOWS).add(z[:100])
    assert_moments(merged.extend(z[100:]), explicit([CLEAN, GAPS], 3, 2))
    assert [each[:2] for each in merged.outliers.glitches] == [(1, row) for row in GLITCHES]
    with pytest.raises(ValueError, match="same missing and outliers"):
        merged + gb.Moments(**WINDOWS, missing=0)


def test_a_refused_chunk_changes_nothing_and_infinity_can_be_declared():
    z = spoilt(np.inf, np.nan)
    moments = gb.Moments(**WINDOWS).add(CLEAN[:100])
    with pytest.raises(ValueError, match="infinity in channel 1 at row 354"):
        moments.extend(z[1:])
    assert_moments(moments, explicit([CLEAN[:100]], 3, 2))
    assert_moments(gb.Moments(**WINDOWS, missing=np.inf).add(z), explicit([GAPS], 3, 2))


def test_a_table_is_named_by_its_own_rows_and_columns():
    table = pd.DataFrame(spoilt(), pd.date_range("2020", periods=6000, freq="h"), ["wind", "temp"])
    table = table.drop(table.index[3000:4200])[::-1]
    with pytest.warns(gb.RecordingWarning, match=r"\(5000 in temp\)") as caught:
        fit = gb.fit(table, **WINDOWS)
    assert caught[0].filename == __file__
    assert [table.iloc[each.row, each.channel] for each in fit.outliers.glitches] == [5000] * 4


def test_a_recording_with_nothing_left_says_why_and_what_to_do():
    z = np.column_stack([CLEAN, np.full(6000, 999)])
    with pytest.raises(ValueError, match=r'too few windows.*999 in channel 2.*outliers="keep"'):
        gb.fit(z, **WINDOWS)
    assert gb.fit(z, **WINDOWS, outliers="keep").information > 2


@pytest.mark.parametrize("options", [{}, {"copula": True}, {"centre": "trial"}])
def test_an_encoder_takes_fill_values_for_gaps(options, tmp_path):
    z = spoilt(3.25)
    with pytest.warns(gb.RecordingWarning):
        gb.fit(z, **WINDOWS, missing=3.25, **options).encoder(rate=2).save(tmp_path / "code.npz")
    encoder = gb.load(tmp_path / "code.npz")
    assert_array_equal(encoder.transform(z), encoder.transform(GAPS))
    assert np.isnan(encoder.encode(z[4100:4097:-1])).all()
    assert z[4100, 0] == -9999


def test_an_encoder_knows_new_fill_values_from_data():
    z = np.column_stack([CLEAN[:, 0], np.round(CLEAN[:, 1] + 979)])
    encoder, keeping = (gb.fit(z, **WINDOWS, outliers=o).encoder(rate=2) for o in ("gap", "keep"))
    z[50, 0] = -99.99
    assert np.flatnonzero(np.isnan(encoder.transform(z)[:, 0])).tolist() == [48, 49, 50]
    assert np.isfinite(encoder.encode(np.tile([20, 999], 3))).all()
    assert np.isfinite(keeping.transform(z)).all()


def test_pixels_keep_a_flash_but_not_a_fill_value():
    frames = np.random.default_rng(0).normal(50, 1, (1, 1000, 2, 2)).round()
    frames[0, 500, 0, 0] = 255
    assert not gb.fit(frames, **WINDOWS).outliers
    frames[0, 700, 1, 1] = -9999
    with pytest.warns(gb.RecordingWarning, match="1 with a fill value, row 700"):
        gb.fit(frames, **WINDOWS)
    patches = gb.movies.patches(frames[0], 1, cuts=())
    assert gb.fit(patches, **WINDOWS, missing=-9999).dropped_windows == 5


def test_recursive_filters_are_fitted_and_run_without_outliers():
    expected = gb.score_recursive(GAPS, [[1, 1]], 0.5)
    with pytest.warns(gb.RecordingWarning, match="701 with a fill value") as caught:
        found = pickle.loads(
            pickle.dumps(gb.score_recursive(spoilt(3.25), [[1, 1]], 0.5, missing=3.25))
        )
    assert len(caught) == 1
    assert found.relevance == pytest.approx(expected.relevance)
    assert_allclose(found.run(spoilt(3.25)), expected.run(GAPS), atol=1e-9)


@pytest.mark.parametrize("correct", [True, False])
def test_paired_samples_lose_the_same_rows_in_any_order(correct):
    rng = np.random.default_rng(0)
    x = rng.normal(size=(1000, 2))
    y = x[:, 0] + 0.5 * rng.normal(size=1000)
    x[17, 1], y[400] = -9999, 300
    for order in (np.arange(1000), np.argsort(y)):
        with pytest.warns(gb.RecordingWarning):
            model = GaussianBottleneck(correct=correct).fit(x[order], y[order])
        found = model.bottleneck_.outliers
        assert [order[each.row] for each in (*found.fill_values, *found.glitches)] == [17, 400]
        assert np.flatnonzero(np.isnan(model.predict(x))).tolist() == [17]
        assert model.score(x, y) == pytest.approx(0.8, abs=0.03)


@pytest.mark.filterwarnings("ignore:took rows for gaps")
def test_a_predictive_score_leaves_outliers_out():
    found, expected = (PredictiveBottleneck().fit(z).score(z) for z in (spoilt(), GAPS))
    assert found == pytest.approx(expected)


@pytest.mark.filterwarnings("always:took rows")
def test_the_command_line_names_fill_values_and_its_advice_works(capsys):
    path = Path(__file__).parents[1] / "inputs/files/fill.csv"
    command = ["fit", str(path), "--past", "2", "--future", "2", "--no-correct", "--json"]

    def run(*more):
        assert not main([*command, *more])
        printed = capsys.readouterr()
        return json.loads(printed.out), printed.err

    found, said = run()
    assert (found["information"], found["fill_count"]) == (pytest.approx(1.1641, abs=1e-4), 4)
    assert "rows 32, 92, 152, 212 (-99.99 in temp)" in said
    assert "--outliers keep" in said
    found, said = run("--outliers", "keep")
    assert (found["windows"], said) == (237, "")
    found, said = run("--outliers", "keep", "--missing", "-99.99")
    assert (found["information"], said) == (pytest.approx(1.1641, abs=1e-4), "")
