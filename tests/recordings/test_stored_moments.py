"""Moments of every format open whole, and resume in mid-trial."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gaussib as gb
from gaussib._state import FORMAT_VERSION
from recordings.stored_streams import (
    RESUMED_AT,
    SAVED,
    SCREENED_TO,
    begun,
    spoilt_stream,
    streams,
    waves,
)
from series import assert_moments, explicit

STREAMS = streams()
pytestmark = pytest.mark.filterwarnings("ignore::gaussib.RecordingWarning")


def saved(version, name):
    return SAVED / f"format-{version}" / "streams" / f"{name}.npz"


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize("name", STREAMS)
def test_a_saved_stream_resumes(name, version, tmp_path):
    stream = STREAMS[name]
    gb.load(saved(version, name)).save(tmp_path / "again.npz")
    moments = gb.load(tmp_path / "again.npz")
    rest = [side[-1][RESUMED_AT:] for side in (stream.trials, stream.targets) if side]
    moments.extend(*rest)
    windows = [stream.windows[key] for key in ("past", "future", "lag")]
    expected = explicit(stream.trials, *windows, stream.targets, stream.weights)
    assert_moments(moments, expected, atol=1e-11 * np.abs(expected[1]).max())
    assert moments.dropped_windows == begun(stream).extend(*rest).dropped_windows

    outliers = "gap" if version == 1 else "keep"
    fresh = gb.Moments(**{**stream.windows, "blocks": moments.blocks}, outliers=outliers).add(*rest)
    assert (moments + fresh).windows == moments.windows + fresh.windows
    fit = moments.bottleneck()
    assert_allclose(fit.sample_correlations, gb.solve(*expected[1:4]).correlations, atol=1e-8)


@pytest.mark.parametrize("version", range(2, FORMAT_VERSION + 1))
def test_a_saved_screen_resumes(version):
    z = spoilt_stream()
    moments = gb.load(saved(version, "screened")).extend(z[SCREENED_TO:])
    assert [each.row for each in moments.outliers.glitches] == [100, 590]
    assert moments.outliers.fill_values == ((0, 300, 1, -9999),)
    z[[100, 300, 590, 900]] = np.nan
    assert_moments(moments, explicit([z], 3, 2))


def test_glitches_in_the_sums_of_format_1_are_still_named(tmp_path):
    with np.load(saved(1, "gap")) as archive:
        arrays = dict(archive)
    arrays["trial_counts"][3], arrays["glitches"] = 1, np.array([[0, 12]])
    np.savez(tmp_path / "named.npz", **arrays)
    with pytest.warns(gb.RecordingWarning, match="in their sums, from rows 12 of trial 0"):
        sum([gb.load(tmp_path / "named.npz")]).bottleneck()


def test_the_manual_names_every_stored_array(tmp_path):
    gb.Moments(past=2, future=2).add([waves(50, 1, 0)] * 2, groups=1).save(tmp_path / "groups.npz")
    stored = set()
    for path in [
        tmp_path / "groups.npz",
        *(saved(FORMAT_VERSION, name) for name in [*STREAMS, "screened"]),
    ]:
        with np.load(path) as arrays:
            stored |= {name.removeprefix("sums.") for name in arrays if not name.startswith("__")}
    page = (Path(__file__).parents[2] / "docs" / "saved-moments.md").read_text("utf-8")
    assert stored <= set(re.findall(r"`(\w+)`", page))


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
@pytest.mark.parametrize("name", ["target", "weights", "loud_start"])
def test_damaged_sums_are_refused(name, version, tmp_path):
    with np.load(saved(version, name)) as archive:
        arrays = dict(archive)
    key = "sums" if version == 1 else "sums.products"
    with_nan = arrays[key].copy()
    with_nan[5] = np.nan
    for damaged in (arrays[key][:-3], np.append(arrays[key], 1), with_nan):
        np.savez(tmp_path / "damaged.npz", **{**arrays, key: damaged})
        with pytest.raises(ValueError, match=r"too soon|more numbers|followed by|NaN"):
            gb.load(tmp_path / "damaged.npz")
