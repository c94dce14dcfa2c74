"""Runs the benchmarks and prints their tables: `python bench/run.py [suite[:group] ...] [--write]`.

A suite is a module bench_<suite>.py whose GROUPS is a list of functions that yield rows.
"""

import argparse
import importlib
import platform
import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import scipy.linalg
import threadpoolctl

import gaussib as gb
from harness import Row

HERE = Path(__file__).parent
PAGE = HERE.parent / "docs" / "benchmarks.md"
SCALES = {
    "s": [(1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")],
    "B": [(1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1, "B")],
}


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", cpuinfo.read_text()) if cpuinfo.exists() else None
    info = gb.build_info()
    pools = {
        f"{pool['internal_api']} {pool['version']} ({pool.get('architecture')}, "
        f"{pool['num_threads']} threads)"
        for pool in threadpoolctl.threadpool_info()
        if pool["user_api"] == "blas"
    }
    return (
        f"{model[1] if model else platform.processor()}, {info['instruction_set']}, "
        f"{info['threads']} threads; {info['compiler']}; NumPy {np.__version__}, "
        f"SciPy {scipy.__version__}; {', '.join(sorted(pools))}."
    )


def quantity(value: float, unit: str) -> str:
    scales = SCALES.get(unit, [(1, unit)])
    size, name = next((scale for scale in scales if abs(value) >= 0.9995 * scale[0]), scales[-1])
    return f"{value / size:.3g} {name}"


def line(row: Row) -> str:
    peers = "; ".join(f"{name} {quantity(value, row.unit)}" for name, value in row.peers.items())
    ratio = "" if row.ratio is None else f"{row.ratio:.{1 if row.ratio < 100 else 0}f}x"
    target = "" if row.target is None else f"{row.target:g}x"
    if row.target and row.ratio and row.ratio < row.target:
        target += " (missed)"
    return f"| {row.work} | {quantity(row.ours, row.unit)} | {peers} | {ratio} | {target} |"


def table(suite: str, group: str) -> Iterator[str]:
    yield "| work | gaussib | peers | ratio | target |"
    yield "| --- | --- | --- | --- | --- |"
    for function in importlib.import_module(f"bench_{suite}").GROUPS:
        if group in function.__name__:
            yield from map(line, function())


def write(name: str, text: str) -> None:
    """Replaces what stands between the page's two markers of this name."""
    before, _, after = PAGE.read_text("utf-8").split(f"<!-- {name} -->")
    PAGE.write_text(f"{before}<!-- {name} -->\n{text}\n<!-- {name} -->{after}", "utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    every = sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    parser.add_argument("suites", nargs="*", default=every)
    parser.add_argument("--write", action="store_true", help="update docs/benchmarks.md")
    arguments = parser.parse_args()
    print(machine())
    if arguments.write:
        write("machine", machine())
    for name in arguments.suites:
        suite, _, group = name.partition(":")
        print(f"\n{suite}")
        lines = []
        for text in table(suite, group):
            print(text, flush=True)
            lines.append(text)
        if arguments.write and not group:
            write(suite, "\n".join(lines))


if __name__ == "__main__":
    main()
