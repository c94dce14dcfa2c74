"""The learners and the retina's tools take glitches and fill values for gaps, as `fit` does."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gaussib as gb
from series import ar

CLEAN = ar(6000, 1)[:, 0]
SPIKES = np.random.default_rng(0).poisson(np.exp(CLEAN / 3 - 1))
ROWS = [700, 2000, 2001, 5000]
POINT = {"past": 3, "future": 2, "rate": 2}
ROUTES = {
    "learn": lambda z, **options: gb.learn_filters(z, **POINT, **options).filters,
    "path": lambda z, **options: (
        gb.learn_filter_path(z, past=2, future=1, beta=[9], **options)[0].filters
    ),
    "target": lambda z, **options: gb.learn_filters(CLEAN, z, **POINT, **options).filters,
    "evaluate": lambda z, **options: gb.evaluate_filters([1, 0.2], z, future=2, rate=2, **options),
    "whitened": lambda z, **options: gb.retina.spike_triggered_average(
        z, SPIKES, past=4, **options
    ),
    "plain": lambda z, **options: gb.retina.spike_triggered_average(
        z, SPIKES, past=4, whiten=False, **options
    ),
    "model": lambda z, **options: gb.retina.LinearNonlinear.fit(z, SPIKES, past=4, **options).rates,
}


def with_values(values, z=CLEAN):
    z = z.astype(float)
    z[ROWS] = values
    return z


@pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)
def test_outliers_are_gaps_with_one_warning(route):
    expected = route(with_values(np.nan))
    with pytest.warns(gb.RecordingWarning, match="rows 700, 5000 .* rows 2000, 2001") as caught:
        assert_allclose(route(with_values([400, -9999, -9999, -3e5])), expected, rtol=1e-6)
    assert [each.filename for each in caught] == [__file__]
    assert_allclose(route(with_values(7.5), missing=7.5), expected, rtol=1e-6)
    assert not np.allclose(route(with_values(200), outliers="keep"), expected, rtol=0.01)


def test_a_fill_value_among_spikes_is_a_gap_and_not_a_negative_count():
    with pytest.warns(gb.RecordingWarning, match="4 with a fill value"):
        found = gb.retina.spike_triggered_average(CLEAN, with_values(-999, SPIKES), past=4)
    expected = gb.retina.spike_triggered_average(CLEAN, with_values(np.nan, SPIKES), past=4)
    assert_allclose(found, expected)


def test_fitted_filters_remember_their_fill_values():
    spoilt, gaps = with_values([7.5, 7.5, -9999, -99.99]), with_values(np.nan)
    with pytest.warns(gb.RecordingWarning):
        learned = pickle.loads(pickle.dumps(gb.learn_filters(spoilt, **POINT, missing=7.5)))
    assert [each.row for each in learned.outliers.fill_values] == [2001, 5000]
    assert_array_equal(learned.transform(spoilt), learned.transform(gaps))
    assert learned.evaluate(with_values(7.5)) == learned.evaluate(gaps)
    model = pickle.loads(
        pickle.dumps(gb.retina.LinearNonlinear.fit(CLEAN, SPIKES, past=4, missing=7.5))
    )
    assert_array_equal(model.predict(spoilt), model.predict(gaps))
    keeping = gb.learn_filters(CLEAN, **POINT, outliers="keep")
    assert np.isfinite(keeping.transform(spoilt)).all()


def test_a_movie_keeps_its_pixels_but_for_the_declared_value():
    frames = ar(1500, 9).reshape(-1, 3, 3)
    frames[[400, 900], 1, 1] = 500, -7
    gaps = np.where(frames == -7, np.nan, frames)
    given, expected = (gb.movies.patches(each, 2, cuts=()) for each in (frames, gaps))
    learned = gb.learn_filters(given, **POINT, missing=-7)
    assert_allclose(learned.filters, gb.learn_filters(expected, **POINT).filters)
    assert_array_equal(learned.transform(given), learned.transform(expected))
