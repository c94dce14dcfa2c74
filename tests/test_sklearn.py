import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import gaussib as gb
from gaussib.sklearn import GaussianBottleneck, PredictiveBottleneck

PROCESS = gb.oscillator(0.1, 0.5, observe="position", sensor_var=0.2)
SERIES = 50 + PROCESS.sample(30_000, 0).reshape(-1, 1)


def best_score(past, lag):
    return pytest.approx(PROCESS.bottleneck(past=past, lag=lag).correlations[0] ** 2, abs=0.03)


@pytest.mark.filterwarnings("ignore:predicting the mean")
@parametrize_with_checks([GaussianBottleneck()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_high_rate_gives_least_squares():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((500, 4))
    y = x @ rng.standard_normal((4, 2)) + rng.standard_normal((500, 2)) + 3
    model = GaussianBottleneck(rate=40, correct=False).fit(x, y)
    assert_allclose(model.predict(x), LinearRegression().fit(x, y).predict(x), atol=1e-8)


def test_too_few_samples_give_the_mean():
    x = np.random.default_rng(0).standard_normal((9, 10))
    with pytest.warns(gb.RecordingWarning, match="too few"):
        model = GaussianBottleneck().fit(x, x[:, 0])
    assert model.transform(x).shape == (9, 0)
    assert_allclose(model.predict(x), x[:, 0].mean())


def test_more_features_than_samples_are_shrunk_and_not_given_up_on():
    rng = np.random.default_rng(0)
    cause = rng.standard_normal(400)
    x = np.outer(cause, rng.standard_normal(150)) + 2 * rng.standard_normal((400, 150))
    y = cause + 0.3 * rng.standard_normal(400)
    model = GaussianBottleneck().fit(x[:100], y[:100])
    assert model.bottleneck_.shrinkage > 0
    assert model.score(x[100:], y[100:]) > 0.8
    assert GaussianBottleneck().fit(x, y).bottleneck_.shrinkage == 0
    with pytest.raises(ValueError, match="too few windows"):
        GaussianBottleneck(shrinkage=0).fit(x[:100], y[:100])


def test_tables_and_arrays_can_follow_each_other():
    x = np.random.default_rng(0).standard_normal((200, 3))
    y = x[:, 0] + x[::-1, 1]
    model = GaussianBottleneck().set_output(transform="pandas")
    named = model.fit_transform(pd.DataFrame(x, columns=list("abc")), y)
    with pytest.warns(UserWarning, match="feature names"):
        model.transform(x)
    assert_allclose(model.fit_transform(x, y), named)
    assert not hasattr(model, "feature_names_in_")


def test_chunks_give_the_whole_fit():
    model = PredictiveBottleneck(past=5, future=3, rate=3, correct=False)
    for chunk in np.split(SERIES, [1, 8, 1000]):
        model = pickle.loads(pickle.dumps(model.partial_fit(chunk)))
    expected = gb.fit(SERIES, past=5, future=3, correct=False).encoder(rate=3)
    assert_allclose(model.transform(SERIES)[4:], expected.transform(SERIES), atol=1e-8)


def test_the_score_is_that_of_the_right_rows():
    model = PredictiveBottleneck(past=4, future=1, lag=3).fit(SERIES[:2000])
    test = SERIES[2000:]
    errors = model.predict(test)[3:-3] - test[6:]
    assert model.score(test) == pytest.approx(1 - np.mean(errors**2) / test[6:].var())
    assert model.score(test) == best_score(past=4, lag=3)


def test_a_search_finds_that_memory_pays():
    pipeline = make_pipeline(StandardScaler(), PredictiveBottleneck(future=4))
    search = GridSearchCV(pipeline, {"predictivebottleneck__past": [1, 8]}, cv=TimeSeriesSplit(3))
    assert search.fit(SERIES).best_params_ == {"predictivebottleneck__past": 8}


def test_the_code_feeds_a_regressor():
    x, y = SERIES[:-2], SERIES[2:, 0]
    pipeline = make_pipeline(PredictiveBottleneck(lag=0), Ridge()).set_output(transform="pandas")
    assert pipeline.fit(x, y).score(x, y) == best_score(past=8, lag=2)


def test_the_order_of_paired_rows_does_not_matter():
    from sklearn.datasets import load_iris

    x, y = load_iris(return_X_y=True)  # sorted by species
    shipped = GaussianBottleneck().fit(x, y)
    assert shipped.score(x, y) == pytest.approx(LinearRegression().fit(x, y).score(x, y), abs=0.01)
    for order in (np.arange(150)[::-1], np.random.default_rng(0).permutation(150)):
        assert_allclose(GaussianBottleneck().fit(x[order], y[order]).predict(x), shipped.predict(x))
