"""The command line, saved files, the scikit-learn estimators and the import."""

import compileall
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import scipy.linalg
import scipy.signal
from numpy.lib.stride_tricks import sliding_window_view
from numpy.testing import assert_allclose

import gaussib
from gaussib.sklearn import GaussianBottleneck, PredictiveBottleneck
from harness import Row, compare

SCRIPT = """
import json, sys
import numpy as np, scipy.linalg
path, k = sys.argv[1], int(sys.argv[2])
{read}
z = z - z.mean(axis=0)
windows = np.lib.stride_tricks.sliding_window_view(z.ravel(), 2 * k * z.shape[1])[:: z.shape[1]]
cov, total = 0, 0
for start in range(0, len(windows), 4096):
    chunk = np.ascontiguousarray(windows[start : start + 4096])
    cov, total = cov + chunk.T @ chunk, total + chunk.sum(axis=0)
cov -= np.outer(total, total) / len(windows)
n = len(cov) // 2
given = cov[:n, :n] - cov[:n, n:] @ scipy.linalg.solve(cov[n:, n:], cov[n:, :n], assume_a="pos")
eigenvalues = scipy.linalg.eigh(given, cov[:n, :n], eigvals_only=True)
print(json.dumps({{"information": -np.log2(eigenvalues).sum() / 2}}))
"""
READS = {
    "script with loadtxt": "z = np.loadtxt(path, delimiter=',', skiprows=1)[:, 1:].copy()",
    "with pandas and pyarrow": "import pandas as pd\n"
    "z = np.ascontiguousarray(pd.read_csv(path, index_col=0, engine='pyarrow'))",
}
PANDAS = "import pandas as pd\nz = np.ascontiguousarray(pd.{})"
FORMATS = {
    "dated.csv": "read_csv(path, index_col=0, engine='pyarrow')",
    "a.xlsx": "read_excel(path, index_col=0, engine='calamine')",
    "a.parquet": "read_parquet(path).iloc[:, 1:]",
}
SOLVE = """
import json, sys
import numpy as np, scipy.linalg
x, y, xy = (np.load(sys.argv[1])[name] for name in ("cov_x", "cov_y", "cov_xy"))
given = x - xy @ scipy.linalg.solve(y, xy.T, assume_a="pos")
eigenvalues = scipy.linalg.eigh(given, x, eigvals_only=True)
print(json.dumps({"information": -np.log2(eigenvalues).sum() / 2}))
"""


def recording(samples: int, channels: int) -> np.ndarray:
    noise = np.random.default_rng(0).standard_normal((samples, channels))
    return scipy.signal.lfilter([1], [1, -0.9], noise, axis=0)


def write_csv(folder: str, samples: int, channels: int) -> Path:
    import pyarrow as pa
    import pyarrow.csv

    columns = {f"c{i}": column for i, column in enumerate(recording(samples, channels).round(4).T)}
    path = Path(folder, "recording.csv")
    pyarrow.csv.write_csv(pa.table({"t": np.arange(samples), **columns}), path)
    return path


def python(*arguments: Any) -> bytes:
    return subprocess.check_output([sys.executable, *map(str, arguments)])


def agree(ours: Any, theirs: Any) -> None:
    assert_allclose(ours, theirs, rtol=1e-6, atol=1e-8)


def information(*arguments: Any) -> float:
    return json.loads(python(*arguments))["information"]


def command_row(path: Path, work: str, length: int, reads: dict[str, str] = READS) -> Row:
    options = ["--past", length, "--future", length, "--no-correct", "--json"]
    peers = {
        name: lambda read=read: information("-c", SCRIPT.format(read=read), path, length)
        for name, read in reads.items()
    }
    return compare(work, lambda: information("-m", "gaussib", "fit", path, *options), peers, agree)


def compile_package() -> None:
    """As pip does on installing, and has done for the peers."""
    compileall.compile_dir(Path(gaussib.__file__).parent, quiet=1)


def command_line() -> Iterator[Row]:
    compile_package()
    for samples, channels, length in ((300, 1, 11), (15_000, 14, 16), (500_000, 16, 16)):
        work = f"`gaussib fit`, CSV of {samples:,} x {channels}, windows of {length}, whole process"
        with tempfile.TemporaryDirectory() as folder:
            yield command_row(write_csv(folder, samples, channels), work, length)


def formats() -> Iterator[Row]:
    compile_package()
    frame = pd.DataFrame(recording(15_000, 14).round(4)).add_prefix("c")
    frame.insert(0, "time", pd.date_range("2024", periods=len(frame), freq="s"))
    writers = frame.to_csv, frame.to_excel, frame.to_parquet
    for (name, read), write in zip(FORMATS.items(), writers, strict=True):
        work = f"`gaussib fit`, {Path(name).suffix} of 15,000 x 14 with dates, whole process"
        with tempfile.TemporaryDirectory() as folder:
            write(Path(folder, name), index=False)
            reads = {"script with pandas": PANDAS.format(read)}
            yield command_row(Path(folder, name), work, 16, reads)


def covariances(n: int) -> dict[str, np.ndarray]:
    joint = np.cov(np.random.default_rng(0).standard_normal((2 * n, 6 * n)))
    return {"cov_x": joint[:n, :n], "cov_y": joint[n:, n:], "cov_xy": joint[:n, n:]}


def times_of_day() -> Iterator[Row]:
    compile_package()
    for samples in (5003, 200_003):
        frame = pd.DataFrame(recording(samples, 7).round(4)).add_prefix("c")
        frame.index = pd.date_range("2024", periods=samples, freq="100ms").strftime("%H:%M:%S.%f")
        work = f"`gaussib fit`, CSV of {samples:,} x 7 with times of day, whole process"
        with tempfile.TemporaryDirectory() as folder:
            frame.to_csv(path := Path(folder, "clock.csv"), index_label="time")
            yield command_row(
                path, work, 16, {"script with pandas": PANDAS.format(FORMATS["dated.csv"])}
            )


def solve_row(path: Path, n: int) -> Row:
    np.savez(path, **covariances(n))
    return compare(
        f"`gaussib solve`, n = {n:,}, whole process",
        lambda: information("-m", "gaussib", "solve", path, "--json"),
        {"script": lambda: information("-c", SOLVE, path)},
        agree,
    )


def saving_rows(path: Path, n: int) -> Iterator[Row]:
    """The peer writes the same arrays, and also waits until they are on the disk."""
    ib = gaussib.solve(**covariances(n))
    ib.save(path)
    arrays = dict(np.load(path))

    def save() -> int:
        ib.save(path)
        return path.stat().st_size

    def savez() -> int:
        with path.open("wb") as file:
            np.savez(file, **arrays)
            file.flush()
            os.fsync(file.fileno())
        return path.stat().st_size

    yield compare(f"`save`, n = {n:,}", save, {"savez and fsync": savez}, agree)
    peers = {"numpy.load": lambda: dict(np.load(path))["vectors"]}
    yield compare(f"`gb.load`, n = {n:,}", lambda: gaussib.load(path).vectors, peers, agree)


def saved_files() -> Iterator[Row]:
    compile_package()
    for n in (5, 1009):
        with tempfile.TemporaryDirectory() as folder:
            yield solve_row(Path(folder, "covariances.npz"), n)
            yield from saving_rows(Path(folder, "result.npz"), n)


def by_scipy(x: np.ndarray, y: np.ndarray, beta: float) -> np.ndarray:
    """The code of the same samples, up to each column's sign."""
    x, y = x - x.mean(axis=0), y - y.mean(axis=0)
    cov_x, cov_y, cov_xy = (a.T @ b / (len(x) - 1) for a, b in ((x, x), (y, y), (x, y)))
    given = cov_x - cov_xy @ scipy.linalg.solve(cov_y, cov_xy.T, assume_a="pos")
    eigenvalues, vectors = scipy.linalg.eigh(given, cov_x)
    squares = (beta * (1 - eigenvalues) - 1) / eigenvalues
    return x @ (vectors[:, squares > 0] * np.sqrt(squares[squares > 0]))


def same_code(ours: np.ndarray, theirs: np.ndarray) -> None:
    agree(np.abs(ours), np.abs(theirs))


def paired_row(samples: int, n: int, m: int) -> Row:
    x = recording(samples, n)
    y = x[:, :m] + np.random.default_rng(1).standard_normal((samples, m)) * np.arange(1, m + 1)
    return compare(
        f"`GaussianBottleneck.fit_transform`, {samples:,} x {n} and {m}",
        lambda: GaussianBottleneck(beta=10, correct=False).fit_transform(x, y),
        {"NumPy and SciPy": lambda: by_scipy(x, y, 10)},
        same_code,
    )


def series_row(samples: int, channels: int, k: int) -> Row:
    z = recording(samples, channels)
    model = PredictiveBottleneck(past=k, future=k, beta=10, correct=False)

    def explicit() -> np.ndarray:
        windows = sliding_window_view(z.ravel(), 2 * k * channels)[::channels]
        return by_scipy(*np.hsplit(windows, 2), 10)

    return compare(
        f"`PredictiveBottleneck.fit_transform`, {samples:,} x {channels}, windows of {k}",
        lambda: model.fit_transform(z)[k - 1 : -k],
        {"NumPy and SciPy": explicit},
        same_code,
    )


def estimators() -> Iterator[Row]:
    yield paired_row(1000, 20, 4)
    yield paired_row(200_000, 100, 20)
    yield series_row(2000, 4, 8)
    yield series_row(200_000, 8, 16)


def start_up() -> Iterator[Row]:
    compile_package()
    program = "import numpy, time; t = time.perf_counter(); import gaussib; "
    program += "print(time.perf_counter() - t)"
    seconds = min(float(python("-c", program)) for _ in range(5))
    yield Row("`import gaussib`, beyond NumPy (the limit is 50 ms)", seconds, {})


GROUPS = [command_line, formats, times_of_day, saved_files, estimators, start_up]
