"""Reading files and tables, beside the bare call of the library that parses them."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.testing import assert_allclose
from pyarrow import csv, parquet

import gaussib
from bench_everyday import recording
from harness import Row, compare

SAMPLES, CHANNELS = 500_000, 16
WITHIN = 0.83  # 1.2 times as long


def as_array(table: pa.Table) -> np.ndarray:
    """Every column but the first, which is the time."""
    return np.array([column.to_numpy() for column in table.columns[1:]]).T


def write_aligned(path: Path, table: pa.Table) -> None:
    np.savetxt(path, np.column_stack([table[0].to_numpy(), as_array(table)]), "%9.4f")


def write_hdf5(path: Path, table: pa.Table) -> None:
    with h5py.File(path, "w") as file:
        file["samples"] = np.ascontiguousarray(as_array(table))


def write_gzip(path: Path, table: pa.Table) -> None:
    with pa.output_stream(path) as file:
        csv.write_csv(table.slice(0, SAMPLES // 5), file)


def write_dated(path: Path, table: pa.Table) -> None:
    csv.write_csv(table.set_column(0, "t", table[0].cast("timestamp[s]")), path)


ARROW = {"pyarrow": lambda path: as_array(csv.read_csv(path))}
FILES: dict[str, tuple[Callable[[Path, pa.Table], None], dict[str, Callable[[Path], Any]]]] = {
    "numbers.csv": (lambda path, table: csv.write_csv(table, path), ARROW),
    "dated.csv": (write_dated, ARROW),
    "fifth.csv.gz": (write_gzip, ARROW),
    "aligned.txt": (write_aligned, {"loadtxt": lambda path: np.loadtxt(path)[:, 1:]}),
    "numbers.parquet": (
        lambda path, table: parquet.write_table(table, path),
        {"pyarrow": lambda path: as_array(parquet.read_table(path))},
    ),
    "numbers.h5": (write_hdf5, {"h5py": lambda path: h5py.File(path)["samples"][:]}),
}


def file_row(path: Path, table: pa.Table) -> Row:
    write, reads = FILES[path.name]
    write(path, table)
    work = f"`gb.read` of {path.name}, {path.stat().st_size / 1e6:.0f} MB, to an array"
    peers = {name: lambda read=read: read(path) for name, read in reads.items()}
    return compare(work, lambda: gaussib.read(path).values, peers, assert_allclose, target=WITHIN)


def files() -> Iterator[Row]:
    columns = {f"c{i}": z for i, z in enumerate(recording(SAMPLES, CHANNELS).round(4).T)}
    table = pa.table({"t": np.arange(SAMPLES), **columns})
    for name in FILES:
        with tempfile.TemporaryDirectory() as folder:
            yield file_row(Path(folder, name), table)


def frame_row(samples: int, dated: bool) -> Row:
    index = pd.date_range("2024", periods=samples, freq="s") if dated else None
    frame = pd.DataFrame(recording(samples, 8), index).add_prefix("c")

    def fit(series: Any) -> float:
        return gaussib.fit(series, past=4, future=4, correct=False).information

    work = f"`fit` of a DataFrame of {samples:,} x 8 with {'dates' if dated else 'no clock'}"
    peers = {"of its `to_numpy()`": lambda: fit(frame.to_numpy())}
    return compare(work, lambda: fit(frame), peers, assert_allclose)


def frames() -> Iterator[Row]:
    for samples in (1000, SAMPLES):
        yield frame_row(samples, dated=False)
        yield frame_row(samples, dated=True)


GROUPS = [files, frames]
