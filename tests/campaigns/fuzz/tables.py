"""Odd and damaged tables of every format, through the reader and the command line."""

import contextlib
import io
import json
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import savemat

import gaussib as gb
from gaussib.cli import main

CELLS = [
    *("", " ", "NA", "nan", "inf", "-", "#DIV/0!", "#", "1e999", "1,5", "1.2.3", "0x1A", "1_0"),
    *('"', '""', "\n", "\r", "\0", "=1+1", "$\\bad{$", "é", "٣", "²", "9" * 500, "Total", "True"),
    *("2024-02-30", "0001-01-01", "25:61", "1 days 00:00:01", "Jan-24", "31/12/9999", "1 sec"),
    *(0, -1, 1e308, 5e-324, 20240101, 2**70),
]
NAMES = ["", "t", "trial", "month", "0", "1", "Unnamed: 0", "$\\bad{$", "a,b", "none"]
OPTIONS = [
    *("--header 0", "--header 2", "--header -1", "--decimal ,", "--decimal .", "--transpose"),
    *("--no-transpose", "--delimiter space", "--delimiter ;", "--encoding utf-16", "--copula"),
    *("--encoding latin-1", "--time none", "--time 1", "--time a", "--columns 1 2", "--target 2"),
    *("--exclude 1", "--sheet x", "--variable a", "--variable x a", "--no-correct", "--modes 1"),
    *("--rate 2", "--rate inf", "--beta nan", "--beta 1e300", "--lag 0", "--lag -99999999999"),
]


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
    suffix = case.pick(*[".csv"] * 6, ".xlsx", ".parquet", ".npy", ".npz", ".mat")
    path = Path(folder, f"table{suffix}")
    if suffix == ".csv":
        path.write_bytes(as_text(case, frame))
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


WEIGHTS = {one_odd_cell: 0.3, command_line: 0.7}
