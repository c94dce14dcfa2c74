"""gb.fit: the textbook estimate, every kind of series, and bad input."""

import contextlib
import io
import pickle
import sys
from importlib.resources import files

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gaussib as gb
import reference
from gaussib import _progress as progress
from gaussib._series import pieces
from series import ar, coupled, explicit


def textbook(series, target=None, **options):
    return gb.fit(series, target, **{"past": 4, "future": 4, "correct": False, **options})


def assert_same(found, expected, atol=1e-10):
    assert found.windows == expected.windows
    assert_allclose(found.correlations, expected.correlations, atol=atol)


@pytest.fixture
def small_pieces(monkeypatch):
    """Makes short series take the routes of long ones."""
    monkeypatch.setattr(pieces, "PIECE_VALUES", 500)
    monkeypatch.setattr(pieces, "_FEWEST_ROWS", 1)
    monkeypatch.setattr("gaussib._series.coding.PIECE_VALUES", 500)


@pytest.mark.parametrize(("past", "future", "lag"), [(1, 1, 1), (5, 2, 1), (2, 7, 4), (12, 9, 30)])
def test_it_equals_the_reference_on_explicit_windows(past, future, lag):
    z = coupled(900, 3)
    x, y = reference.windows(z, past, future, lag)
    covariances = reference.sample_covariances(x, y)
    eigenvalues, vectors = reference.modes(*covariances)
    fit = textbook(z, past=past, future=future, lag=lag)
    assert fit.windows == len(x)
    assert_allclose(fit.eigenvalues, eigenvalues, atol=1e-11)
    assert_allclose(fit.vectors, vectors, atol=1e-8)
    assert_array_equal(fit.sample_correlations, fit.correlations)
    matrix = reference.encoder_matrix(*covariances, 20)
    assert_allclose(fit.encoder(beta=20).encode(x), (x - x.mean(axis=0)) @ matrix.T, atol=1e-8)


def test_sunspots():
    with (files("gaussib") / "data" / "sunspots.csv").open() as file:
        counts = np.loadtxt(file, delimiter=",", skiprows=1)[:, 1]
    fit = textbook(counts, past=11, future=11)
    assert_allclose(fit.correlations[:3], [0.94425545, 0.80804685, 0.65893963], atol=5e-9)
    assert fit.information == pytest.approx(3.111759, abs=5e-7)


def test_paired_samples_give_the_published_wilks_lambdas():
    from sklearn.datasets import load_linnerud

    fit = textbook(*load_linnerud(return_X_y=True), past=1, future=1, lag=0)
    lambdas = np.cumprod(fit.eigenvalues[::-1])[::-1]
    assert_allclose(lambdas, [0.35039053, 0.95472266, 0.99473355], atol=5e-9)


def as_memory_map(z, folder):
    np.save(folder / "z.npy", z)
    return np.load(folder / "z.npy", mmap_mode="r")


KINDS = {
    "nested lists": lambda z, folder: z.tolist(),
    "Fortran order": lambda z, folder: np.asfortranarray(z),
    "strided": lambda z, folder: np.repeat(z[::-1], 2, axis=1)[::-1, ::2],
    "big-endian": lambda z, folder: z.astype(">f8"),
    "float32": lambda z, folder: z.astype(np.float32),
    "int16": lambda z, folder: z.astype(np.int16),
    "masked": lambda z, folder: np.ma.array(z),
    "table": lambda z, folder: pd.DataFrame(z),
    "nullable table": lambda z, folder: pd.DataFrame(z).astype("Int64"),
    "memory map": as_memory_map,
}


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_series_is_fitted_and_transformed_alike(kind, tmp_path, small_pieces):
    z = np.round(20 * coupled(700, 3)) + 32000
    given = KINDS[kind](z, tmp_path)
    fit = textbook(given)
    assert_allclose(fit.cov_xy, explicit([z], 4, 4)[3], atol=1e-9)
    encoder = fit.encoder(rate=4)
    assert_allclose(encoder.transform(given), encoder.transform(z), atol=1e-12)


def test_every_kind_of_collection(tmp_path, small_pieces):
    stack = coupled(1200, 4).reshape(30, 40, 4)
    expected = explicit(stack, 4, 4)
    images = stack.reshape(30, 40, 2, 2)
    encoder = textbook(images).encoder(rate=3)
    assert encoder.filters.shape[1:] == (4, 2, 2)
    codes = np.array([encoder.transform(trial) for trial in stack])
    tables = [pd.DataFrame(trial) for trial in stack]
    for given in (
        stack,
        images,
        list(images),
        tuple(stack),
        tables,
        as_memory_map(stack, tmp_path),
    ):
        assert_allclose(textbook(given).cov_xy, expected[3], atol=1e-12)
        assert_allclose(encoder.transform(given), codes, atol=1e-12)
    assert textbook(iter(stack)).windows == expected[0]
    assert textbook([stack[0, :, 0].tolist(), stack[1, 1:, 0].tolist()]).windows == 33 + 32
    assert [len(code) for code in encoder.transform([stack[0], stack[0, :3], []])] == [37, 0, 0]


@pytest.mark.parametrize("mode", ["r+", "c"])
def test_changes_to_a_memory_map_survive_a_fit(mode, tmp_path, small_pieces):
    z = coupled(2000, 2)
    np.save(tmp_path / "z.npy", np.zeros_like(z))
    mapped = np.load(tmp_path / "z.npy", mmap_mode=mode)
    mapped[:] = z
    assert_same(textbook(mapped), textbook(z))
    assert_array_equal(mapped, z)


def test_names_carry_through_and_columns_are_matched_by_name():
    table = pd.DataFrame(coupled(600, 3), columns=["Fz", "Cz", "Pz"])
    fit = gb.fit(table, table["Cz"].rename("goal"), past=3, future=2)
    for each in (fit, pickle.loads(pickle.dumps(fit))):
        assert (each.channels, each.target_channels) == (("Fz", "Cz", "Pz"), ("goal",))
    shuffled = table[["Pz", "Fz", "Cz"]]
    encoder = fit.encoder(rate=2)
    assert_array_equal(encoder.transform(shuffled), encoder.transform(table))
    assert_same(textbook([table, shuffled]), textbook([table, table]))
    with pytest.raises(ValueError, match="must have the columns"):
        encoder.transform(table.rename(columns={"Fz": "Oz"}))
    with pytest.raises(TypeError, match="column 'wave'"):
        textbook(table.assign(wave=1j))


@pytest.mark.parametrize("correct", [False, True])
def test_offsets_scales_and_redundant_channels_change_nothing(correct):
    z = ar(3000, 4)
    plain = textbook(z, correct=correct)
    assert_same(textbook(z + 1e8, correct=correct), plain, 1e-7)
    assert_same(textbook(z * [1e-13, 1, 1e6, 1], correct=correct), plain)
    padded = textbook(np.column_stack([z, np.full(len(z), 0.1), z[:, 0]]), correct=correct)
    assert_same(padded, plain)
    assert not padded.filters[..., 4].any()
    for dtype, offset, atol in [(np.float64, 0, 1e-10), (np.float32, 300, 1e-4)]:
        referenced = (z - z.mean(axis=1, keepdims=True) + offset).astype(dtype)
        fit = textbook(referenced, correct=correct)
        assert_same(fit, textbook(referenced[:, 1:], correct=correct), atol)
        assert fit.rank_x == 12


@pytest.mark.parametrize("correct", [False, True])
def test_a_pure_sine_holds_infinite_information(correct):
    fit = textbook(np.sin(0.3 * np.arange(5000)) + 7, past=8, future=8, correct=correct)
    assert fit.information == np.inf
    assert fit.curve(rate=3).relevance == pytest.approx(3)


def test_channels_that_vary_in_one_fold_only_are_no_obstacle():
    t = np.arange(580)
    z = np.column_stack([np.exp(-t / 9), t == 0, (t > 500) * np.sin(t * t), ar(580, 1)])
    for window in (2, 12):
        assert gb.fit(z, past=window, future=window).information > 0.9


def test_short_trials_are_skipped_with_one_warning():
    trials = [ar(5, 2), ar(200, 2), np.empty((0, 2))]
    with pytest.warns(gb.RecordingWarning, match="skipped 2 of 3 trials") as caught:
        assert textbook(trials).windows == 193
    assert [warning.filename for warning in caught] == [__file__]


def test_every_kind_of_gap_is_left_out_and_counted():
    z = coupled(400, 2)
    missing = np.zeros(z.shape, bool)
    missing[[50, 51, 300], [0, 1, 1]] = True
    expected = textbook([z[:50], z[52:300], z[301:]])
    nullable = pd.DataFrame(z).astype("Float64").mask(missing)
    kinds = np.where(missing, np.nan, z), np.ma.array(z, mask=missing), nullable
    for given in (*kinds, nullable.astype(object)):
        fit = textbook(given)
        assert_same(fit, expected)
        assert fit.dropped_windows == 17
        assert np.isnan(fit.encoder(rate=1).transform(given)[:, 0]).sum() == 9


def test_one_window_encodes_as_its_row_of_the_transform():
    z = coupled(500, 2) + 50
    encoder = gb.fit(z, past=4, future=4).encoder(rate=3)
    assert_allclose(encoder.encode(z[100:104][::-1]), encoder.transform(z)[100], atol=1e-12)


@pytest.mark.parametrize(
    ("series", "options", "error", "words"),
    [
        (ar(9, 10), {"past": 1, "future": 1}, ValueError, "9 samples of 10 .* shrinkage"),
        (
            ar(20, 10),
            {"past": 1, "future": 1},
            ValueError,
            "found 19 of 2 samples each, but 10 .* shrinkage",
        ),
        (np.zeros((100, 3)), {}, ValueError, "no channel of series varies"),
        (np.zeros((8, 100_000)), {}, ValueError, "time is the first axis"),
        ([ar(8, 60)], {}, ValueError, "time as the first axis"),
        (ar(100, 4), {"past": 10**6}, ValueError, r"bytes\).*shorter windows"),
        (np.broadcast_to(1.0, (10**12, 4)), {"copula": True}, ValueError, "copula would need"),
        (ar(100, 4), {"lag": 10**15}, ValueError, "at most"),
        (np.full((100, 2), np.nan), {}, ValueError, "93 more touch a gap"),
        (np.r_[ar(99, 1), [[np.inf]]], {}, ValueError, "infinity in channel 0 at row 99"),
        (np.r_[ar(99, 1), [[-1e200]]], {}, ValueError, "overflows in channel 0 at row 99"),
        (ar(100, 2) * 1e140, {"weights": 1e90}, ValueError, "squares overflow"),
        ([], {}, ValueError, "no samples"),
        (3.0, {}, ValueError, "time as its first axis"),
        ("series.csv", {}, TypeError, "real numbers"),
        (ar(100, 2) * 1j, {}, TypeError, "complex"),
        ([ar(50, 2), ar(50, 3)], {}, ValueError, "2 channels.* in trial 1"),
        (ar(100, 2), {"target": ar(99, 1)}, ValueError, "found 99 and 100"),
        (ar(100, 2), {"target": np.ones(100)}, ValueError, "no channel of target"),
        ([ar(50, 2)] * 2, {"target": ar(50, 1)}, ValueError, "as many trials"),
        (ar(100, 2), {"weights": np.ones(100)}, ValueError, "each of the 1 trials"),
        (ar(100, 2), {"weights": -1}, ValueError, "weights must be"),
        ([ar(12, 2), ar(200, 2)], {"weights": [1, 1e-9]}, ValueError, "worth 5"),
        (ar(100, 2), {"past": 0}, ValueError, "past must be at least 1"),
        (ar(100, 2), {"future": 2.5}, TypeError, "future must be an integer"),
        (ar(100, 2), {"shrinkage": 1}, ValueError, "shrinkage must be"),
        (ar(100, 2), {"shrinkage": "much"}, TypeError, "shrinkage must be"),
    ],
)
@pytest.mark.parametrize("correct", [False, True])
def test_bad_input_is_refused(series, options, error, words, correct):
    with pytest.raises(error, match=words):
        textbook(series, correct=correct, **options)


@pytest.mark.parametrize("is_terminal", [False, True])
def test_a_bar_shows_only_in_a_terminal(is_terminal, monkeypatch, small_pieces):
    monkeypatch.setattr(progress, "PATIENCE", 0)
    with contextlib.redirect_stderr(io.StringIO()) as stream:
        sys.stderr.isatty = lambda: is_terminal
        textbook(ar(3000, 2))
    assert ("reading" in stream.getvalue()) if is_terminal else stream.getvalue() == ""
