"""Odd and damaged tables of every format, through the reader and the command line."""

import contextlib
import gzip
import io
import json
import re
import tempfile
from ast import literal_eval
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from scipy.io import savemat, wavfile

import gaussib as gb
from gaussib.cli import main

CELLS = [
    *("", " ", "NA", "nan", "inf", "-", "#DIV/0!", "#", "1e999", "1,5", "1.2.3", "0x1A", "1_0"),
    *('"', '""', "\n", "\r", "\0", "=1+1", "$\\bad{$", "é", "٣", "²", "9" * 500, "Total", "True"),
    *("2024-02-30", "0001-01-01", "25:61", "1 days 00:00:01", "Jan-24", "31/12/9999", "1 sec"),
    *(0, -1, 1e308, 5e-324, 20240101, 2**70),
]
NAMES = ["", "t", "trial", "month", "0", "1", "Unnamed: 0", "$\\bad{$", "a,b", "none"]
NAMES += ["year", "hour", "frame", "millis", "subject", "T", "%", "@ s0 legend"]
OPTIONS = [
    *("--header 0", "--header 2", "--header -1", "--decimal ,", "--decimal .", "--transpose"),
    *("--no-transpose", "--delimiter space", "--delimiter ;", "--encoding utf-16", "--copula"),
    *("--encoding latin-1", "--time none", "--time 1", "--time a", "--columns 1 2", "--target 2"),
    *("--exclude 1", "--sheet x", "--variable a", "--variable x a", "--no-correct", "--modes 1"),
    *("--rate 2", "--rate inf", "--beta nan", "--beta 1e300", "--lag 0", "--lag -99999999999"),
    *("--trial 1", "--trial a", "--trial none", "--keep 1", "--missing . 0", "--flatten"),
]
OTHERS = [".csv.gz", ".h5", ".wav"]
ADVICE = re.compile(r"\b(time|trial|exclude|keep|flatten)=(True|False|'[^']*')")


def frame_of(case, rows):
    """Channels a, b, ... and now and then a time axis in front."""
    values = case.series(case.size(3), rows).round(4) * case.pick(1, 1024)
    frame = pd.DataFrame(values, columns=list("abc")[: values.shape[1]])
    days = pd.date_range("2023-12-20", periods=rows, freq=case.pick("D", "MS", "s"))
    times = case.pick(None, np.arange(rows), np.arange(rows) / 8, days, days - days[0])
    if times is not None:
        frame.insert(0, "time", times)
    return frame


def as_text(case, frame, missing=""):
    sep, decimal = case.pick(",.", ",.", "\t.", ";,", ";.", "\t,", "|.", " .")
    text = frame.to_csv(
        sep=sep, decimal=decimal, na_rep=missing, index=case.pick(False, False, True)
    )
    text = case.pick("", "", "\ufeff", "A title\n\n", "# a note\n") + text + case.pick("", "\n\n")
    return text.replace("\n", case.pick("\n", "\r\n")).encode()


def saved(case, frame, folder):
    suffix = case.pick(*[".csv"] * 6, ".xlsx", ".parquet", ".npy", ".npz", ".mat", *OTHERS)
    path = Path(folder, f"table{suffix}")
    if suffix == ".csv":
        path.write_bytes(as_text(case, frame))
    elif suffix == ".csv.gz":
        path.write_bytes(gzip.compress(as_text(case, frame)))
    elif suffix == ".wav":
        wavfile.write(path, case.pick(0, 1, 8000), frame.select_dtypes(float).to_numpy())
    elif suffix == ".h5":
        with h5py.File(path, "w") as file:
            file["group/x"], file["a"] = frame.select_dtypes(float), np.arange(len(frame))
    elif suffix == ".xlsx":
        frame.map(lambda cell: "" if cell == "\0" else cell).to_excel(
            path, startrow=case.pick(0, 3)
        )
    elif suffix == ".parquet":
        frame.astype({name: str for name in frame if frame[name].dtype == object}).to_parquet(path)
    else:
        array = case.spoil(frame.select_dtypes(float).to_numpy(), 0.9)
        others = case.pick({}, {"a": case.spoil(np.arange(len(frame)), 0.9)})
        if suffix == ".npy":
            np.save(path, np.asarray(array))
        elif suffix == ".npz":
            np.savez(path, x=array, **others)
        else:
            savemat(path, {"x": array, **others}, do_compression=case.pick(False, True))
    return path


def damaged(case, data):
    start = case.rng.integers(len(data) + 1)
    stop = start + case.pick(0, 1, 1, 9, len(data))
    patch = case.pick(b"", case.rng.bytes(1), str(case.pick(*CELLS)).encode(), data[:start])
    return data[:start] + patch + data[stop:]


def one_odd_cell(case):
    """Each parser refuses a bad cell by name, and gives the numbers of a sound file exactly."""
    frame = frame_of(case, case.pick(30, 300))
    expected = frame.drop(columns="time", errors="ignore").to_numpy(copy=True)
    row = case.pick(0, 1, case.size(25), len(frame) - 2)
    cell = case.pick(None, None, "NA", "NA", "oops", "#REF!", "<0.5", "1.5mV", "--", "inf")
    if cell is not None:
        frame.loc[row, "a"] = expected[row, 0] = np.nan
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        path.write_bytes(as_text(case, frame, cell or ""))
        try:
            recording = gb.read(path)
        except ValueError as error:
            if cell is None or cell not in str(error):
                raise AssertionError(f"a refusal of another cause: {error}") from None
            raise
    assert cell in (None, "NA"), "a bad cell was read"
    found = np.concatenate(recording.trials)
    assert np.array_equal(found, expected, equal_nan=True), "the numbers changed"
    assert cell is None or "gaps" in " ".join(recording.notes), "a silent gap"
    yield ()


def command_line(case):
    frame = frame_of(case, case.pick(1, 2, 4, 9, 60, 60, 60, 60, 60, 60))
    for _ in range(case.pick(0, 0, 0, 1, 3, 40)):
        name = case.pick(*frame)
        frame[name] = frame[name].astype(object)
        frame.loc[case.rng.integers(len(frame)), name] = case.pick(*CELLS)
    frame = frame.rename(columns={case.pick(*frame, None, None): case.pick(*NAMES)})
    frame = case.pick(frame, frame, frame, frame[::-1], frame.drop(frame.index[5::7]))
    with tempfile.TemporaryDirectory() as folder:
        path = saved(case, frame, folder)
        for _ in range(case.pick(0, 0, 0, 1, 4)):
            path.write_bytes(damaged(case, path.read_bytes()))
        with contextlib.suppress(ValueError):
            gb.read(path)
        words = ["fit", *[str(path)] * case.pick(1, 1, 2), "--past", "2", "--future", "1"]
        words += " ".join(case.pick(*OPTIONS) for _ in range(case.pick(0, 0, 1, 2))).split()
        if case.rng.random() < 0.05:
            words = ["solve", *[str(path)] * case.pick(1, 3)]
        if case.rng.random() < 0.02:
            words += ["--out", f"{folder}/out"]
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                status = main([*words, "--json"])
            except SystemExit as error:
                status = error.code
    if status:
        raise ValueError(err.getvalue())
    yield (np.array(json.loads(out.getvalue())["correlations"], dtype=float),)


def clock_of(case, steps):
    """The name and the values of a clock, for rows that are these steps from its start."""
    unit = case.pick("10ms", "s", "h", "D", "B", "W", "MS")
    dates = pd.date_range("2021-02-01", periods=steps.max() + 1, freq=unit)[steps]
    jitter = case.rng.uniform(-0.05, 0.05, len(steps))
    return case.pick(
        ("when", dates),
        ("when", dates.tz_localize("UTC").tz_convert("America/Chicago")),
        ("time", steps / case.pick(1, 3, 250) + case.pick(0, -5, 1.7e9)),
        ("Time (ms)", 20 * (steps + jitter)),
        ("year", 1700 + steps),
    )


def held(case, frame, folder):
    path = Path(folder, case.pick("table.csv", "table.parquet"))
    getattr(frame, f"to_{path.suffix[1:]}")(path, index=False)
    plain = frame.reset_index(drop=True)
    return case.pick(frame, frame, path, path, pl.from_pandas(plain), pa.table(plain))


def known_trials(case):
    """A table that was built from trials, with rows missing and in any order, gives them back."""
    count, length = case.pick(1, 1, 2, 5), case.pick(40, 300)
    trial, steps = np.divmod(np.arange(count * length), length)
    name, times = clock_of(case, steps)
    frame = pd.DataFrame(case.series(2, len(steps)), columns=["a", "b"]).assign(**{name: times})
    label = case.pick("trial", "subject", "mouse")
    if count > 1:
        frame[label] = case.pick(trial, 100 + 7 * trial, np.char.add("S", trial.astype(str)))
    frame = frame[case.rng.random(len(frame)) >= case.pick(0, 0, 0.02, 0.1)]
    kept = frame.index.to_numpy()
    breaks = 1 + np.flatnonzero((np.diff(kept) > 1) | (np.diff(trial[kept]) > 0))
    expected = np.split(frame[["a", "b"]].to_numpy(), breaks)
    frame = case.pick(
        frame, frame[::-1], frame.sort_values(name), frame.sample(frac=1, random_state=0)
    )
    with tempfile.TemporaryDirectory() as folder:
        source = held(case, frame[case.rng.permutation(frame.columns)], folder)
        try:
            recording = gb.read(source)
        except ValueError as error:
            if "trial='mouse'" not in str(error):
                raise AssertionError(f"a refusal without the remedy: {error}") from None
            recording = gb.read(source, trial="mouse")
    order = [recording.channels.index(channel) for channel in "ab"]
    assert len(recording.channels) == 2, "a clock or an id was fitted"
    found = sorted(each[:, order].round(9).tolist() for each in recording.trials)
    assert found == sorted(each.round(9).tolist() for each in expected), "the trials changed"
    yield ()


def odd_frame(case):
    """Any columns under any names give a result, or advice that leads to one or to other advice."""
    rows = case.pick(0, 1, 2, 20, 100, 100, 100)
    steps = np.arange(rows)
    frame = pd.DataFrame(case.series(case.size(2), rows)).add_prefix("c")
    for _ in range(case.size(3)):
        values = case.pick(steps, steps // 30, steps % 7, steps % 50, steps**2, -steps, 0 * steps)
        values = case.pick(
            *[values] * 3,
            values + case.rng.random(rows) / 9,
            np.where(case.rng.random(rows) < 0.1, case.pick(np.nan, np.inf, 1e308), values),
            values.astype(case.pick("u1", "f2", bool, str, object, "M8[D]", "m8[s]", "M8[ns]")),
            pd.Categorical(values),
            [case.pick(*CELLS, None) for _ in steps],
        )
        frame[case.pick(*NAMES)] = values
    frame = case.pick(frame, frame, frame[::-1], frame.sample(frac=0.8, random_state=0))
    index = list(frame.select_dtypes(exclude="f2").columns[::-1][: case.pick(0, 0, 1, 2)])
    frame = frame.set_index(index) if index else frame
    options = {}
    for _ in range(4):
        try:
            recording = gb.read(frame, **options)
            break
        except ValueError as error:
            option, value = case.pick(*ADVICE.findall(str(error)) or [(None, None)])
            if option is None:
                raise
            value = literal_eval(value)
            several = option in ("trial", "exclude", "keep")
            assert value not in np.atleast_1d(options.get(option, [])).tolist(), "the same advice"
            options[option] = [*options.get(option, []), value] if several else value
    else:
        return
    target = case.pick(None, None, recording, frame.iloc[1:, :1])
    fit = gb.fit(recording, target, past=2, future=1, correct=False)
    fit.encoder(rate=1).transform(recording)
    yield (fit.correlations,)


WEIGHTS = {one_odd_cell: 0.2, command_line: 0.4, known_trials: 0.2, odd_frame: 0.2}
