"""Which samples the screen rejects: all that spoil a recording, and none that are real."""

import numpy as np
import outlier_reference
import pytest
from numpy.testing import assert_array_equal

from gaussib._series.screening import Screening, screen_rows
from series import ar
from wild_series import KINDS


def screen(z, threads=0, **options):
    z = z if z.ndim == 2 else z[:, None]
    kept, _, found = screen_rows(z, None, range(len(z)), Screening.of(**options), threads)
    return np.isnan(kept), found


def gaps(z, **options):
    return np.flatnonzero(screen(z, **options)[0].any(axis=1)).tolist()


def spoilt(z, rng):
    """With glitches of every size and of a few lengths, fill values, and gaps."""
    z, size = z.astype(float), z.std()
    for row in rng.integers(len(z), size=len(z) // 300 + 1):
        z[row : row + rng.choice([1, 1, 2, 4])] += size * 10 ** rng.uniform(1, 7)
    z[rng.integers(len(z), size=5)] = rng.choice([np.nan, -99, 999, -9999, 1e20], 5)
    return z


@pytest.mark.parametrize("kind", KINDS)
def test_real_extremes_lose_nothing(kind):
    z = KINDS[kind](np.random.default_rng(0), 100_000).astype(float)
    assert gaps(z) == []


@pytest.mark.parametrize("seed", range(len(KINDS)))
def test_the_core_follows_the_reference(seed, instruction_set):
    rng = np.random.default_rng(seed)
    z = spoilt([*KINDS.values()][seed](rng, int(10 ** rng.uniform(1.2, 3.6))), rng)
    glitches, fills = outlier_reference.rejected(z)
    rejected, found = screen(z)
    assert_array_equal(rejected[:, 0], glitches | fills | np.isnan(z))
    assert (found.glitch_count, found.fill_count) == (glitches.sum(), fills.sum())
    assert [each.row for each in found.glitches] == np.flatnonzero(glitches)[:12].tolist()


@pytest.mark.parametrize("channels", [1, 2, 3, 8, 11])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_each_channel_is_judged_alone_in_any_layout(channels, dtype, instruction_set):
    rng = np.random.default_rng(channels)
    z = np.column_stack([spoilt(each, rng) for each in ar(1500, channels).T]).astype(dtype)
    expected = np.column_stack([np.any(outlier_reference.rejected(c), axis=0) for c in z.T])
    padded = np.repeat(z, 2, axis=1)[:, ::2]
    for layout in (z, np.asfortranarray(z), padded, z[::-1].copy()[::-1]):
        assert_array_equal(screen(layout)[0], expected | np.isnan(z))


def test_threads_find_the_same():
    z = spoilt(ar(1_500_000, 1)[:, 0], np.random.default_rng(0))
    (alone, found), (shared, also_found) = screen(z, threads=1), screen(z, threads=3)
    assert_array_equal(alone, shared)
    assert found == also_found
    assert found.glitch_count > 1000


@pytest.mark.parametrize("a", [0, 0.9, 0.999])
@pytest.mark.parametrize("length", [240, 330, 3000])
def test_a_sample_of_40_deviations_is_found_anywhere(a, length):
    rows = [0, 1, 239, length - 1, *np.random.default_rng(0).integers(length, size=196)]
    found = []
    for seed, row in enumerate(rows):
        z = ar(length, 1, seed, a) * np.sqrt(1 - a * a)
        z[row] = 40
        found.append(gaps(z) == [row])
    assert np.mean(found) >= 0.97


@pytest.mark.parametrize(("scale", "offset"), [(1e-120, 0), (1e-13, 0), (1, 1e8), (1e120, 0)])
def test_units_do_not_matter(scale, offset):
    z = ar(2000, 1)
    z[[300, 301, 1500]] += 500
    assert gaps(z * scale + offset) == [300, 301, 1500]


def test_glitches_in_one_row_of_a_hundred_are_all_found():
    rng = np.random.default_rng(0)
    z, rows = ar(20_000, 1), np.flatnonzero(rng.random(20_000) < 0.01)
    z[rows, 0] = rng.uniform(-1e6, 1e6, len(rows))
    assert gaps(z) == rows.tolist()


@pytest.mark.parametrize("fill", [-9999, -99.99, -99, 999.9, 9999, -32768, 1e20, 9.96921e36])
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_fill_values_are_found_scattered_or_in_a_run(fill, dtype):
    rng, rows = np.random.default_rng(0), np.arange(5000)
    kinds = ar(5000, 1)[:, 0] + 25, KINDS["rainfall"](rng, 5000) / 9, rng.random(5000) < 0.01
    scattered = [rng.random(5000) < share for share in (0.01, 0.3)]
    for clean in kinds:
        for where in (*scattered, rows < 1500, rows > 3500, abs(rows - 2500) < 750):
            rejected, found = screen(np.where(where, fill, clean).astype(dtype))
            assert_array_equal(rejected[:, 0], where)
            assert (found.fill_count, found.glitch_count) == (where.sum(), 0)


def test_a_fill_value_near_the_data_is_found_beyond_their_fence():
    z = ar(2000, 1) + 15_000
    z[::7] = 9999
    assert gaps(z) == list(range(0, 2000, 7))


def test_declared_values_are_gaps_but_no_outliers():
    z = ar(1000, 1).astype(np.float32)
    z[[5, 400, 600, 900], 0] = 0.1, -7, 1e5, -9999
    assert gaps(z, missing=[0.1, -7], outliers="keep") == [5, 400]
    rejected, found = screen(z, missing={0.1, -9999})
    assert np.flatnonzero(rejected).tolist() == [5, 600, 900]
    assert str(found) == "1 with a glitch, row 600 (100000 in channel 0)"


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"outliers": "drop"}, ValueError),
        ({"outliers": None}, ValueError),
        ({"missing": "NA"}, TypeError),
    ],
)
def test_bad_options_are_refused_by_name(options, error):
    with pytest.raises(error, match=next(iter(options))):
        Screening.of(**options)


def test_a_blip_does_not_hide_a_glitch_in_its_page():
    z = ar(2000, 1, a=0)
    z[[1300, 1400], 0] = 20, 1000
    assert gaps(z) == [1400]
