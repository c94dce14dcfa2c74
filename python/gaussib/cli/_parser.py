"""The commands and their options."""

import argparse
import codecs
from pathlib import Path
from typing import Any, NoReturn, get_args

import gaussib
from gaussib._series.centring import Centre
from gaussib._series.screening import OutlierPolicy

DELIMITERS = {",": ",", ";": ";", "|": "|", "tab": "\t", "space": " "}
_SOLVE_FILES = "a .npz or .mat with cov_x, cov_y and cov_xy; or three files, in that order"
_MANY: Any = {"nargs": "+", "action": "extend", "default": []}
_OUT = "write the result, the code and a figure; by default the code keeps 90%% of the information"


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"gaussib: error: {message}\nSee '{self.prog} --help'.\n")


class _CMakeDir(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        from gaussib._cmake import cmake_dir

        print(cmake_dir())
        parser.exit()


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="gaussib", description=gaussib.__doc__)
    parser.add_argument("--version", action="version", version=f"gaussib {gaussib.__version__}")
    parser.add_argument("--cmake-dir", action=_CMakeDir, nargs=0, help="print CMake's gaussib_DIR")
    commands = parser.add_subparsers(dest="command", required=True)

    fit = commands.add_parser("fit", help="find what a recording's past holds about its future")
    fit.add_argument("files", nargs="+", type=Path, metavar="FILE", help="one trial each")
    fit.add_argument("--copula", action="store_true", help="fit ranks, which tames heavy tails")
    fit.add_argument(
        "--outliers",
        choices=get_args(OutlierPolicy),
        default="gap",
        help="such as -9999",
    )
    fit.add_argument(
        "--groups", nargs="+", metavar="NAME", help="one for each trial, such as its subject"
    )
    _add_windows(fit)
    _add_columns(fit)
    _add_reading(fit)
    _add_output(fit)

    solve = commands.add_parser("solve", help="solve saved covariances, or show a saved result")
    solve.add_argument("files", nargs="+", type=Path, metavar="FILE", help=_SOLVE_FILES)
    _add_output(solve)

    movie = commands.add_parser("movie", help="find the space-time filters of a movie's patches")
    movie.add_argument("file", type=Path, help="a video, a folder of images or a .npy file")
    _add_windows(movie)
    add = movie.add_argument_group("patches").add_argument
    add("--size", type=int, default=4, help="a patch's side in pixels (default 4)")
    add("--stride", type=int, default=1, help="pixels between patches (default 1)")
    add("--downscale", type=int, default=1, metavar="N", help="first average N x N pixels")
    add("--cuts", type=int, nargs="*", metavar="FRAME", help="where shots start (default: found)")
    _add_output(movie)

    demo = commands.add_parser("demo", help="fit the sunspot record and a damped oscillator")
    demo.add_argument("--out", type=Path, default=Path("gaussib-demo"), metavar="DIR")
    return parser


def _add_windows(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("windows").add_argument
    add("--past", type=int, required=True, help="samples that the code sees")
    add("--future", type=int, required=True, help="samples that it predicts")
    add("--lag", type=int, default=1, help="steps from the present to the future (default 1)")
    add("--no-correct", dest="correct", action="store_false", help="give the textbook estimate")
    add("--shrinkage", type=share, default=0.0, help="for too few windows: below 1, or auto")
    add("--noise-floor", type=float, default=0.0, metavar="SHARE", help="for filtered series")
    add("--centre", choices=get_args(Centre), default="all", help="which mean to take off")


def _add_columns(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("columns, by name or by number from 1").add_argument
    many: Any = {**_MANY, "metavar": "COLUMN"}
    add("--columns", **many, help="the channels (default: all numbers but time and the target)")
    add("--target", **many, help="what to predict (default: the channels)")
    add("--exclude", **many, help="columns to leave out")
    add("--keep", **many, help="columns that are channels, whatever they look like")
    add("--trial", **many, help="the columns that tell trials apart, or none")
    add("--time", metavar="COLUMN", help="the time axis, or none to take rows as evenly spaced")


def _add_reading(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("reading").add_argument
    add("--header", type=int, metavar="ROW", help="the row of names, or 0 for none")
    add("--delimiter", choices=DELIMITERS, metavar="MARK", help=" ".join(DELIMITERS))
    add("--decimal", choices=(".", ","), metavar="MARK", help=". or ,")
    add("--encoding", type=_encoding, default="utf-8", help="of text (default UTF-8)")
    add("--missing", **_MANY, type=str.strip, metavar="MARK", help="what stands for a gap")
    add("--sheet", help="of a spreadsheet")
    add("--variable", nargs="+", default=[], metavar="NAME", help="of a file of several arrays")
    add("--flatten", action=argparse.BooleanOptionalAction, help="a row is consecutive samples")
    add("--transpose", action=argparse.BooleanOptionalAction, help="time runs along each row")


def _add_output(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("result")
    point = group.add_mutually_exclusive_group().add_argument
    point("--beta", type=float, help="the code's trade-off")
    point("--rate", type=float, metavar="BITS", help="the code's rate (default: see --out)")
    add = group.add_argument
    add("--modes", type=int, help="keep only this many leading modes")
    add("--out", type=Path, metavar="DIR", help=_OUT)
    add("--json", action="store_true", help="print JSON instead of the table")


def share(text: str) -> float | str:
    return text if text == "auto" else float(text)


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"unknown encoding {name!r}") from None
    return codecs.lookup(name).name
