"""`gaussib demo`: a real recording and a model, each with a table and a figure."""

from argparse import Namespace
from functools import partial
from importlib import resources
from typing import Any

import numpy as np

import gaussib as gb
from gaussib import plot
from gaussib._display import printable
from gaussib.cli._figures import new_figure, result_figure, write_figure
from gaussib.cli._folder import check_folder, write_folder

_CYCLE_YEARS = 11


def run(options: Namespace) -> None:
    examples = {"sunspots.png": _sunspots, "oscillator.png": _oscillator}
    check_folder(options.out, examples)
    writers = {name: partial(write_figure, example()) for name, example in examples.items()}
    write_folder(options.out, writers)
    for name in examples:
        print(printable(f"wrote {options.out / name}"))


def _sunspots() -> Any:
    with (resources.files("gaussib") / "data" / "sunspots.csv").open() as file:
        years, counts = np.loadtxt(file, delimiter=",", skiprows=1, unpack=True)
    ib = gb.fit(counts, past=_CYCLE_YEARS, future=_CYCLE_YEARS)
    title = f"Yearly sunspot number, {years[0]:.0f} to {years[-1]:.0f}"
    print(f"{title}: what the last {_CYCLE_YEARS} years tell of the next {_CYCLE_YEARS}")
    print("Data: NOAA National Geophysical Data Center; public domain", ib, "", sep="\n")
    return result_figure(ib, None, f"{title} (NOAA National Geophysical Data Center)", "years")


def _oscillator() -> Any:
    ib = gb.oscillator(damping=0.5, dt=1).bottleneck()
    title = "Oscillator with damping 0.5: what position and velocity tell of their next values"
    print(title, ib, "", sep="\n")
    codes = [ib.encoder(rate=bits) for bits in (1, 3, 5)]
    figure, (past, future, plane) = new_figure(title, 3)
    plot.ellipses(codes, ax=past, of="past", names=("position", "velocity"))
    plot.ellipses(codes, ax=future, of="future", names=("position", "velocity"))
    plot.curve(ib, ax=plane, color="black")
    for code, colour in zip(codes, plot.COLOURS, strict=False):
        plot.points(code.rate, code.relevance, ax=plane, color=colour, marker="s")
    return figure
