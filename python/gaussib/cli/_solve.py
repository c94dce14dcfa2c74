"""`gaussib solve`: from covariances in files to their bottleneck."""

from argparse import Namespace
from pathlib import Path
from typing import Any

import gaussib as gb
from gaussib._display import listed
from gaussib._io.arrays import read_arrays
from gaussib._io.guards import naming
from gaussib._io.layout import ReadOptions
from gaussib._io.read import numbers_of, read_table
from gaussib._state import VERSION_KEY
from gaussib.cli._report import check_output, report

_NAMES = ("cov_x", "cov_y", "cov_xy")
_ARCHIVES = (".npz", ".mat")


def run(options: Namespace) -> None:
    files = options.files
    check_output(options, files)
    if len(files) == len(_NAMES):
        cov_x, cov_y, cov_xy = map(_matrix, files)
        ib = gb.solve(cov_x, cov_y, cov_xy, modes=options.modes)
    elif len(files) == 1 and files[0].suffix.lower() in _ARCHIVES:
        ib = _from_archive(files[0], options.modes)
    else:
        raise ValueError("give one .npz or .mat file with cov_x, cov_y and cov_xy, or three files")
    report(ib, options, listed([path.name for path in files]))


def _from_archive(path: Path, modes: int | None) -> gb.Bottleneck:
    with naming(path):
        arrays = read_arrays(path)
        if VERSION_KEY not in arrays:
            if missing := [name for name in _NAMES if name not in arrays]:
                raise ValueError(f"it lacks {listed(missing)}; it has {listed(list(arrays))}")
            return gb.solve(arrays["cov_x"], arrays["cov_y"], arrays["cov_xy"], modes=modes)
    saved = gb.load(path)
    if isinstance(saved, gb.Moments):
        return saved.bottleneck(modes=modes)
    if not isinstance(saved, gb.Bottleneck):
        raise ValueError(f"{path} holds a {type(saved).__name__}, not a result or moments")
    if modes is not None:
        raise ValueError(f"{path} is already solved, so --modes does not apply")
    return saved


def _matrix(path: Path) -> Any:
    with naming(path):
        if path.suffix.lower() in (".npy", *_ARCHIVES):
            arrays = read_arrays(path)
            if len(arrays) != 1:
                raise ValueError(f"it must hold one matrix; found {listed(list(arrays))}")
            return next(iter(arrays.values()))
        return numbers_of(read_table(path, ReadOptions()))[0]
