"""The command line, the movie and the saved figure of the examples on movies."""

import argparse
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import gaussib as gb


def movie_parser(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("out", nargs="?", type=Path, default=Path(), help="the figure's folder")
    parser.add_argument("--movie", default=Path(__file__).parent / "data" / "cockatoo.npy")
    parser.add_argument("--downscale", type=int, default=1)
    return parser


def read_movie(arguments: argparse.Namespace) -> np.ndarray:
    return gb.movies.read(arguments.movie, downscale=arguments.downscale)


def save(figure: Figure, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=110)
