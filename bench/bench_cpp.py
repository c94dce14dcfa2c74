"""The C++ interface, built with CMake's Release flags and no others."""

import os
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

import numpy as np
import scipy.signal

import peers
from bench_untuned import explicit_windows
from harness import Job, Row, best_time

SOURCE = Path(__file__).parent / "cpp"
BUILDS = {"Eigen alone": "interface", "with LAPACK": "interface_lapack"}


@cache
def built() -> Path:
    folder = SOURCE.parents[1] / "build" / "bench"
    cmake = Path(sys.executable).with_name("cmake")
    options = ["-DCMAKE_BUILD_TYPE=Release", f"-DCMAKE_PREFIX_PATH={sysconfig.get_path('purelib')}"]
    subprocess.check_output([cmake, "-S", SOURCE, "-B", folder, *options])
    subprocess.check_output([cmake, "--build", folder, "--parallel", "2"])
    return folder


def in_each_build(work: str, command: str, data: object, peer: Job) -> Iterator[Row]:
    """`peer` returns the leading eigenvalue."""
    job, *sizes = command.split()
    programs = {name: built() / file for name, file in BUILDS.items()}
    with tempfile.NamedTemporaryFile() as file:
        np.asarray(data).tofile(file.name)
        outputs = {
            name: subprocess.check_output([program, job, file.name, *sizes])
            for name, program in programs.items()
            if program.exists()
        }
    theirs, expected = best_time(peer)
    for name, output in outputs.items():
        seconds, eigenvalue = map(float, output.split())
        np.testing.assert_allclose(eigenvalue, expected, rtol=1e-8)
        yield Row(f"{work}, {name}", seconds, {"NumPy, SciPy": theirs}, 1)


def leading_eigenvalue(problem: peers.Problem, modes: int | None) -> float:
    return peers.schur_eigh(*problem, modes)[0][0]


def dense() -> Iterator[Row]:
    for n, modes in ((29, None), (131, None), (601, None), (1511, None), (1511, 5)):
        problem = peers.sample_problem(n, n, decay=0.9 if modes else 0)
        work = f"n = {n}: " + (f"{modes} modes" if modes else "every vector")
        peer = partial(leading_eigenvalue, problem, modes)
        yield from in_each_build(work, f"dense {n} {modes or n}", problem, peer)


def batches_and_recordings() -> Iterator[Row]:
    batch = peers.sample_problem(5, 5, (10_007,))
    yield from in_each_build(
        "10,007 of 5 × 5", "batch 5 10007", batch, lambda: peers.whitened_eigh(np, *batch)[0][0, 0]
    )
    noise = np.random.default_rng(0).standard_normal((1, 100_003, 11))
    series = scipy.signal.lfilter([1], [1, -0.9], noise, axis=1)
    yield from in_each_build(
        "fit of 100,003 × 11, windows of 13",
        "fit 11 13",
        series,
        lambda: explicit_windows(series, 13)[0],
    )


def fixed_solve() -> Iterator[Row]:
    for line in subprocess.check_output([built() / "fixed_solve"], text=True).splitlines():
        size, ours, cholesky, inverse, difference = map(float, line.split())
        assert difference < 1e-9
        eigen = {"Eigen with Cholesky": cholesky, "Eigen with inverse": inverse}
        work = f"fixed-size solve, {size:g} × {size:g}"
        yield Row(work, ours, eigen, 2 if size in (2, 4) else None)


def compile_time() -> Iterator[Row]:
    eigen = Path(sysconfig.get_path("purelib")) / "cmeel.prefix" / "include" / "eigen3"
    flags = ["-std=c++17", "-O2", "-DNDEBUG", f"-I{SOURCE.parents[1]}/cpp/include", f"-I{eigen}"]

    def seconds(name: str) -> float:
        command = ["c++", *flags, "-c", SOURCE / name, "-o", os.devnull]
        return best_time(lambda: subprocess.check_call(command))[0]

    peer = {"Eigen's 2 × 2 generalized solver": seconds("compile_eigen.cpp")}
    work = "compiling a file that includes everything and fits a recording"
    yield Row(work, seconds("compile_gaussib.cpp"), peer, 0.5)


GROUPS = [compile_time, fixed_solve, dense, batches_and_recordings]
