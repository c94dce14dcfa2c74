"""`gaussib demo`: a real recording and a model, each with a table and a figure."""

from argparse import Namespace
from importlib import resources
from pathlib import Path

import numpy as np

import gaussib as gb
from gaussib.cli._figures import result_figure, write_figure

_CYCLE_YEARS = 11


def run(options: Namespace) -> None:
    _sunspots(options.out)


def _sunspots(out: Path) -> None:
    with (resources.files("gaussib") / "data" / "sunspots.csv").open() as file:
        years, counts = np.loadtxt(file, delimiter=",", skiprows=1, unpack=True)
    ib = gb.fit(counts, past=_CYCLE_YEARS, future=_CYCLE_YEARS, correct=False)
    title = f"Yearly sunspot number, {years[0]:.0f} to {years[-1]:.0f}"
    print(f"{title}: what the last {_CYCLE_YEARS} years tell of the next {_CYCLE_YEARS}")
    print("Data: NOAA National Geophysical Data Center; public domain", ib, sep="\n")
    figure = result_figure(ib, None, f"{title} (NOAA National Geophysical Data Center)", "years")
    out.mkdir(parents=True, exist_ok=True)
    write_figure(figure, out / "sunspots.png")
    print(f"wrote {out / 'sunspots.png'}")
