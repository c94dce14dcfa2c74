"""One table means the same from a file, pandas, polars and Arrow, on every route."""

import pickle

import dask
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gaussib as gb
from gaussib.sklearn import PredictiveBottleneck
from series import ar

N = 360
Z = ar(N, 2).round(3)
PLAIN = pd.DataFrame(Z, columns=["a", "b"])
STEPS = np.arange(N)
HOURS = pd.date_range("2024-03-20", periods=N, freq="h")
MONTHS = pd.date_range("1990", periods=N, freq="MS")
RNG = np.random.default_rng(1)
THIRDS = np.split(Z, 3)
GAPPED = [Z[:100], Z[103:250], Z[251:]]
DROPPED = [100, 101, 102, 250]
IN_TRIALS = PLAIN.assign(trial=STEPS // 120, time=STEPS % 120 / 10)


def shuffled(frame):
    return frame.sample(frac=1, random_state=0)


TABLES = {
    "plain": (PLAIN, [Z]),
    "dates": (PLAIN.assign(when=HOURS), [Z]),
    "a time zone, over a change of clocks": (
        PLAIN.assign(when=HOURS.tz_localize("UTC").tz_convert("Europe/Paris")),
        [Z],
    ),
    "durations": (PLAIN.assign(since=HOURS - HOURS[0]), [Z]),
    "rows missing": (PLAIN.assign(when=HOURS).drop(DROPPED), GAPPED),
    "unsorted": (shuffled(PLAIN.assign(when=HOURS).drop(DROPPED)), GAPPED),
    "unsorted seconds": (shuffled(PLAIN.assign(time=STEPS / 50)), [Z]),
    "halves swapped": (PLAIN.assign(time=STEPS / 50).iloc[np.roll(STEPS, 99)], [Z]),
    "newest first": (PLAIN.assign(when=HOURS).drop(DROPPED)[::-1], GAPPED),
    "working days": (PLAIN.assign(date=pd.bdate_range("2021", periods=N)), [Z]),
    "working days in Tokyo, with holidays": (
        PLAIN.assign(date=pd.bdate_range("2021", periods=N, tz="Asia/Tokyo")).drop(DROPPED),
        GAPPED,
    ),
    "year": (PLAIN.assign(year=1600 + STEPS), [Z]),
    "year and month": (PLAIN.assign(year=MONTHS.year, month=MONTHS.month).drop(DROPPED), GAPPED),
    "year to hour": (
        PLAIN.assign(**{part: getattr(HOURS, part) for part in ("year", "month", "day", "hour")}),
        [Z],
    ),
    "a date and the hour": (PLAIN.assign(date=HOURS.normalize(), hr=HOURS.hour), [Z]),
    "year and quarter": (PLAIN.assign(year=1900 + STEPS // 4, quarter=STEPS % 4 + 1), [Z]),
    "categories": (PLAIN.assign(t=STEPS, site=pd.Categorical(["x", None] * 180)), [Z]),
    "the hour alone": (PLAIN.assign(hour=HOURS.hour), [Z]),
    "jittered millis": (PLAIN.assign(millis=np.cumsum(RNG.integers(19, 23, N))), [Z]),
    "a row number beside dates": (PLAIN.assign(No=STEPS + 1, when=HOURS), [Z]),
    "a counter that wraps beside a clock": (PLAIN.assign(sample=STEPS % 32, t=STEPS / 8), [Z]),
    "trials": (IN_TRIALS, THIRDS),
    "trials without times": (IN_TRIALS.drop(columns="time"), THIRDS),
    "trials by restarts": (IN_TRIALS.drop(columns="trial"), THIRDS),
    "an id that is constant in each trial": (IN_TRIALS.rename(columns={"trial": "mouse"}), THIRDS),
    "a weight that is constant in each trial": (IN_TRIALS.assign(kg=STEPS // 120 * 1.7), THIRDS),
    "by time and then trial": (IN_TRIALS.sort_values(["time", "trial"]), THIRDS),
    "shuffled trials": (shuffled(IN_TRIALS), THIRDS),
    "trials named in words": (PLAIN.assign(subject=np.repeat(["x", "y", "z"], 120)), THIRDS),
    "a label beside a clock": (PLAIN.assign(t=STEPS, phase=np.repeat([*"xyz"], 120)), [Z]),
}


def held_by(holder, frame, folder):
    frame = frame.reset_index(drop=True)
    if holder in ("csv", "parquet"):
        getattr(frame, f"to_{holder}")(folder / f"table.{holder}", index=False)
        return gb.read(folder / f"table.{holder}")
    return {"pandas": pd.DataFrame, "polars": pl.from_pandas, "arrow": pa.table}[holder](frame)


def textbook(series, target=None, **options):
    return gb.fit(series, target, **{"past": 2, "future": 2, "correct": False, **options})


def assert_same(found, expected):
    assert found.windows == expected.windows
    assert_allclose(found.cov_xy, expected.cov_xy, atol=1e-10)


@pytest.mark.parametrize("holder", ["pandas", "polars", "arrow", "csv", "parquet"])
@pytest.mark.parametrize("form", TABLES)
def test_a_table_means_the_same_wherever_it_is_held(form, holder, tmp_path):
    frame, trials = TABLES[form]
    fit = textbook(held_by(holder, frame, tmp_path))
    assert fit.channels == ("a", "b")
    assert_same(fit, textbook(trials))


INDEXED = {
    "dropna": (PLAIN.set_axis(HOURS).drop(HOURS[DROPPED]), GAPPED),
    "dropna of numbered rows": (PLAIN.drop(DROPPED), GAPPED),
    "unsorted": (shuffled(PLAIN.set_axis(HOURS)), [Z]),
    "newest first": (PLAIN.set_axis(HOURS)[::-1], [Z]),
    "periods": (PLAIN.set_axis(MONTHS.to_period()).drop(MONTHS.to_period()[DROPPED]), GAPPED),
    "seconds": (PLAIN.set_axis(STEPS / 250).drop(np.divide(DROPPED, 250)), GAPPED),
    "dates as text": (PLAIN.set_axis(HOURS.astype(str))[::-1], [Z]),
    "names of rows": (PLAIN.rename("row {}".format), [Z]),
    "(trial, time)": (IN_TRIALS.set_index(["trial", "time"]), THIRDS),
    "(time, trial)": (IN_TRIALS.set_index(["time", "trial"]).sort_index(), THIRDS),
    "concat": (pd.concat([pd.DataFrame(z, columns=["a", "b"]) for z in THIRDS]), THIRDS),
    "concat with keys": (
        pd.concat({k: pd.DataFrame(z, columns=["a", "b"]) for k, z in enumerate(THIRDS)}),
        THIRDS,
    ),
    "an index of ids": (PLAIN.set_axis(pd.Index(STEPS // 120, name="mouse")), THIRDS),
    "sorted by a column": (
        shuffled(PLAIN.assign(t=STEPS)).reset_index(drop=True).sort_values("t"),
        [Z],
    ),
    "turned round by its owner": (PLAIN[::-1], [Z[::-1]]),
}


@pytest.mark.parametrize("form", INDEXED)
def test_an_index_counts(form, tmp_path):
    frame, trials = INDEXED[form]
    assert_same(textbook(frame), textbook(trials))
    if form != "periods":
        frame.to_parquet(tmp_path / "table.parquet")
        assert_same(textbook(gb.read(tmp_path / "table.parquet")), textbook(trials))


MEASUREMENTS = {
    "a rising temperature": {"T": 20 + 0.05 * STEPS + 0.01 * Z[:, 0], "time": STEPS / 2},
    "a price index": {"cpi": 100 * np.exp(np.cumsum(RNG.gamma(2, 0.001, N)))},
    "a price index beside dates": {"cpi": np.cumsum(RNG.uniform(0.2, 0.3, N)), "when": MONTHS},
    "smooth growth": {"population": 1e6 * 1.0002**STEPS},
    "a running total": {"cases": np.cumsum(RNG.poisson(3, N))},
    "a slow sine": {"x": np.sin(STEPS / 500)},
    "sparse counts": {"cell": RNG.poisson(0.02, N)},
    "one spike": {"cell": 1 * (STEPS == 200)},
    "a state that comes back": {"eyes": STEPS // 50 % 2},
    "a flag": {"on": Z[:, 0] > 0},
    "reaction times": {"reaction time": RNG.integers(200, 400, N)},
    "hours of sunshine": {"hours": RNG.integers(0, 12, N)},
}


@pytest.mark.parametrize("holder", ["pandas", "csv", "polars"])
@pytest.mark.parametrize("form", MEASUREMENTS)
def test_a_measurement_is_a_channel(form, holder, tmp_path):
    name, values = next(iter(MEASUREMENTS[form].items()))
    recording = gb.read(PLAIN.assign(**MEASUREMENTS[form]))
    fit = textbook(held_by(holder, PLAIN.assign(**MEASUREMENTS[form]), tmp_path))
    assert fit.channels == recording.channels == ("a", "b", name)
    assert_array_equal(recording.trials, [np.column_stack([Z, values])])


def test_a_channel_that_starts_late_is_kept():
    late = np.vstack([np.column_stack([ar(1000, 1), np.full(1000, np.nan)]), Z])
    assert_same(textbook(pd.DataFrame(late)), textbook(late))


def test_measurements_are_never_in_doubt_by_chance():
    rng = np.random.default_rng(2)
    for seed in range(300):
        length = rng.choice([20, 50, 300])
        z = ar(length, 4, seed, rng.choice([0, 0.9, 0.999]))
        frame = pd.DataFrame({"a": z[:, 0], "b": z[:, 1].cumsum(), "c": (9 * z[:, 2]).round()})
        assert gb.read(frame.assign(d=rng.poisson(0.3, length))).channels == tuple("abcd")


def test_columns_are_matched_by_name_in_every_library():
    encoder = textbook(PLAIN).encoder(rate=3)
    for other in (pl.from_pandas(PLAIN[["b", "a"]]), pa.table(PLAIN[["b", "a"]])):
        assert_allclose(encoder.transform(other), encoder.transform(Z))
        assert_same(textbook([PLAIN, other]), textbook([Z, Z]))
    assert textbook(pl.Series("a", Z[:, 0])).channels == ("a",)


def test_a_target_is_aligned_by_time():
    x, y = PLAIN.a.set_axis(HOURS), PLAIN.b.set_axis(HOURS)
    expected = textbook([Z[20:100, :1], Z[101:-20, :1]], [Z[20:100, 1:], Z[101:-20, 1:]])
    assert_same(textbook(x[:-20], y[20:].drop(HOURS[100])[::-1]), expected)
    paired = {"past": 1, "future": 1, "lag": 0}
    assert_same(textbook(x, shuffled(y), **paired), textbook(Z[:, 0], Z[:, 1], **paired))
    seconds = x.set_axis(STEPS * 0.1).iloc[:-20], y.set_axis(STEPS / 10).iloc[20:]
    assert_same(textbook(*seconds), textbook(Z[20:-20, 0], Z[20:-20, 1]))


@pytest.mark.parametrize("form", ["unsorted", "by time and then trial", "rows missing"])
def test_a_target_without_a_clock_follows_the_rows_of_its_series(form):
    frame, trials = TABLES[form]
    expected = textbook([z[:, :1] for z in trials], [z[:, 1:] for z in trials])
    assert_same(textbook(frame.drop(columns="b"), frame.b.to_numpy()), expected)
    assert_same(textbook(frame.drop(columns="b"), frame.b), expected)
    recording = gb.read(frame, target="b")
    assert_same(textbook(recording, recording.target), expected)


@pytest.mark.parametrize(
    ("x", "y"),
    [
        (PLAIN.a[1:], PLAIN.b[:-1]),
        (PLAIN.a.set_axis(HOURS), PLAIN.b.set_axis(HOURS + pd.Timedelta(days=99))),
        (PLAIN.a.set_axis(HOURS), PLAIN.b.set_axis(HOURS[0] + 2 * (HOURS - HOURS[0]))),
        (PLAIN.a.set_axis(HOURS), PLAIN.b.set_axis(STEPS / 2)),
    ],
)
def test_indexes_that_cannot_be_matched_are_refused(x, y):
    with pytest.raises(ValueError, match=r"series and target have different .* pass arrays"):
        textbook(x, y)
    assert textbook(x.to_numpy(), y.to_numpy()).windows == len(x) - 3


def test_indexes_may_be_aligned_as_the_message_says():
    x, y = PLAIN.a[1:].align(PLAIN.b[:-1], join="inner", axis=0)
    assert_same(textbook(x, y), textbook(Z[1:-1, 0], Z[1:-1, 1]))


def test_paired_samples_need_no_order():
    frame = shuffled(PLAIN)[:200]
    paired = {"past": 1, "future": 1, "lag": 0}
    assert textbook(frame[["a"]], frame.b, **paired).windows == 200


UNSORTED = shuffled(PLAIN.set_axis(HOURS).drop(HOURS[DROPPED]))
ROUTES = {
    "Moments": lambda z: gb.Moments(past=2, future=2).add(z).cov_xy,
    "extend": lambda z: (
        gb.Moments(past=2, future=2).add(z).cov_xy
        if isinstance(z, list)
        else gb.Moments(past=2, future=2).extend(z).cov_xy
    ),
    "copula": lambda z: textbook(z, copula=True).cov_xy,
    "copula with a target": lambda z: textbook(z, z, copula=True).cov_xy,
    "bootstrap": lambda z: gb.bootstrap(z, past=1, future=1, blocks=10).information,
    "choose_windows": lambda z: gb.choose_windows(z, past=[1, 2], future=1).information,
    "evaluate_filters": lambda z: gb.evaluate_filters(np.ones((2, 2)), z, future=1).relevance,
    "learn_recursive": lambda z: gb.learn_recursive(z, beta=20, order=1).relevance,
    "delayed": lambda z: textbook(dask.delayed(lambda: z)()).cov_xy,
    "a list of delayed": lambda z: textbook([dask.delayed(lambda: z)()]).cov_xy,
}


@pytest.mark.parametrize("route", ROUTES)
def test_every_route_reads_a_table_alike(route):
    assert_allclose(ROUTES[route](UNSORTED), ROUTES[route](GAPPED), atol=1e-8)


def test_the_retina_reads_a_table_alike():
    spikes = (UNSORTED.b > 0).astype(int)
    counts = [1 * (z[:, 1] > 0) for z in GAPPED]
    expected = gb.retina.spike_triggered_average([z[:, 0] for z in GAPPED], counts, past=3)
    assert_allclose(gb.retina.spike_triggered_average(UNSORTED.a, spikes[::-1], past=3), expected)


def test_a_table_gives_one_code_for_each_trial_with_nan_after_a_jump():
    encoder = textbook(PLAIN).encoder(rate=3)
    blank = np.full((1, encoder.dimension), np.nan)
    first, second, third = encoder.transform(GAPPED)
    assert_allclose(encoder.transform(UNSORTED), np.vstack([first, blank, second, blank, third]))
    assert_allclose(encoder.transform(IN_TRIALS), encoder.transform(THIRDS))
    smoother = gb.RecursiveFilter([[1, 2]], 0.5)
    assert_allclose(smoother.run(UNSORTED), np.vstack(smoother.run(GAPPED)))


def test_scikit_learn_answers_row_by_row():
    model = PredictiveBottleneck(past=2, future=2, rate=3, correct=False).fit(UNSORTED)
    assert_same(model.bottleneck_, textbook(GAPPED))
    code = pd.DataFrame(model.transform(UNSORTED), UNSORTED.index).sort_index()
    assert_allclose(code[101:247], model.encoder_.transform(GAPPED[1]))
    assert model.score(UNSORTED) == pytest.approx(model.score(UNSORTED.sort_index()))


def test_a_weight_is_for_a_trial_with_all_its_stretches():
    found = textbook([UNSORTED, PLAIN.set_axis(HOURS)], weights=[1, 3])
    assert_same(found, textbook([*GAPPED, Z], weights=[1, 1, 1, 3]))


@pytest.mark.parametrize("size", [1, 7, 100])
@pytest.mark.parametrize("form", ["rows missing", "working days", "jittered millis"])
def test_a_stream_of_tables_keeps_its_clock(form, size):
    frame, trials = TABLES[form]
    moments = gb.Moments(past=2, future=2)
    for first in range(0, len(frame), size):
        moments = pickle.loads(pickle.dumps(moments.extend(frame[first : first + size])))
    assert_same(moments, textbook(trials))


def test_the_step_reaches_the_result_its_file_and_its_plots(tmp_path):
    textbook(PLAIN.set_axis(HOURS)).save(tmp_path / "fit.npz")
    fit = gb.load(tmp_path / "fit.npz")
    assert (fit.dt, fit.time_unit, textbook(PLAIN.drop(DROPPED)).dt) == (3600, "s", None)
    fast = textbook(PLAIN.assign(**{"Time (ps)": STEPS * 10}))
    for source, unit, step in [(fit, "h", 1), (fast.encoder(rate=2), "ps", 10)]:
        ax = gb.plot.filters(source, ax=pytest.importorskip("matplotlib.figure").Figure().gca())
        assert ax.get_xlabel().endswith(f"({unit})")
        assert ax.lines[1].get_xdata().tolist() == [0, step]
    slow = PLAIN.set_axis(MONTHS)
    with pytest.raises(ValueError, match=r"time step .* time=False"):
        textbook([PLAIN.set_axis(HOURS), slow])
    assert_same(textbook([PLAIN.set_axis(HOURS), gb.read(slow, time=False)]), textbook([Z, Z]))
