"""Files of named arrays: .npy, .npz, HDF5 and MATLAB's .mat."""

import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from gaussib._arguments import Array, PathLike
from gaussib._display import listed
from gaussib._extras import require
from gaussib._io.guards import reading, require_memory
from gaussib._io.layout import ReadOptions
from gaussib._series.table import Table

SUFFIXES = (".npy", ".npz", ".mat", ".h5", ".hdf5")
_MATLAB_HDF5 = 2
_MATLAB_NUMBERS = (b"double", b"single", b"logical", b"int", b"uint")


def read_arrays(path: Path) -> dict[str, Any]:
    """Every variable by name. Those of HDF5, and the one of .npy, named "", stay on disk."""
    suffix = path.suffix.lower()
    if suffix == ".npz":
        return read_npz(path, skip_pickles=True)
    if suffix == ".mat":
        return _read_matlab(path)
    with reading("a .npy file of numbers" if suffix == ".npy" else "an HDF5 file"):
        if suffix == ".npy":
            return {"": np.lib.format.open_memmap(path, mode="r")}
        return dict(_fields(require("h5py", "tables").File(path), ""))


def read_npz(
    path: PathLike, expected: str = "an .npz file", skip_pickles: bool = False
) -> dict[str, Array]:
    """Every array of an .npz file, after its checksum."""
    arrays = {}
    with open(path, "rb") as file:
        with reading(expected):
            archive: Any = np.lib.npyio.NpzFile(file, allow_pickle=False)
        require_memory(sum(member.file_size for member in archive.zip.infolist()))
        with archive, reading(expected):
            for name in archive.files:
                try:
                    arrays[name] = np.asarray(archive[name])
                except ValueError as error:
                    if not (skip_pickles and "allow_pickle" in str(error)):
                        raise
    return arrays


def table_of_arrays(variables: dict[str, Any], options: ReadOptions) -> Table:
    """Of the one long array and the vectors of its length, unless the user has chosen."""
    shapes = {name: _time_first(array.shape, options) for name, array in variables.items()}
    wanted = options.variable or _recording(variables, shapes)
    if absent := [name for name in wanted if name not in variables]:
        _refuse_choice(variables, f"it has no variable {absent[0]!r}")
    if len({shapes[name][:-1] for name in wanted}) > 1:
        _refuse_choice(variables, "these variables differ in length")
    table = Table([], [], notes=[f"read {listed(list(wanted))}"] if any(wanted) else [])
    for name in wanted:
        options.require_time_first(shapes[name])
        array = _loaded(variables[name])
        array = array.swapaxes(-1, -2) if options.transpose and array.ndim > 1 else array
        array = array.reshape(shapes[name])
        for label, cells in _columns(name, array, alone=len(wanted) == 1):
            table.names.append(label)
            table.columns.append(cells)
    if array.ndim == 3:
        table.notes.append(f"took the shape {array.shape} as (trials, time, channels)")
    table.array = array if len(wanted) == 1 and array.dtype.kind in "fiub" else None
    return table


def _recording(variables: dict[str, Any], shapes: dict[str, tuple[int, ...]]) -> list[str]:
    names = [n for n, a in variables.items() if not n or (a.size > 1 and a.dtype.kind in "fiubcM")]
    if not names:
        raise ValueError("it holds no array of numbers")
    largest = max(map(shapes.__getitem__, names), key=math.prod)
    beside = [name for name in names if shapes[name][:-1] == largest[:-1]]
    rivals = [n for n in names if n not in beside and 10 * shapes[n][0] > math.prod(largest)]
    if rivals or sum(shapes[name][-1] > 1 for name in names) > 1:
        _refuse_choice(variables, "it holds several arrays")
    return beside


def _refuse_choice(variables: dict[str, Any], problem: str) -> NoReturn:
    shapes = [f"{name} {array.shape}" for name, array in variables.items() if array.size > 1]
    raise ValueError(f"{problem}; choose with variable= among {listed(shapes)}")


def _time_first(shape: tuple[int, ...], options: ReadOptions) -> tuple[int, ...]:
    """(time, columns) or (trials, time, columns). MATLAB's row vectors are single columns."""
    if len(shape) < 2 or (len(shape) == 2 and shape[0] == 1):
        return math.prod(shape), 1
    return (*shape[:-2], shape[-1], shape[-2]) if options.transpose else shape


def _columns(name: str, array: Array, alone: bool) -> Iterator[tuple[str, Any]]:
    """With trials, each column is (trials, time)."""
    if array.dtype.names and array.ndim == 2:
        for key in array.dtype.names:
            yield from _columns(key, array[key].reshape(len(array), -1), alone=False)
    elif array.dtype.kind in "US" and array.shape[1:] == (1,) and name:
        yield name, array[:, 0].astype(str).tolist()
    elif array.dtype.kind in "fiubMm" and array.ndim <= 3:
        for i in range(width := array.shape[-1]):
            yield name if width == 1 else "" if alone else f"{name} {i + 1}", array[..., i]
    else:
        raise ValueError(
            "a recording is (time,), (time, channels) or (trials, time, channels) of real numbers; "
            f"found {array.shape} of {array.dtype}"
        )


def _loaded(array: Any) -> Any:
    if isinstance(array, np.ndarray):
        return array
    require_memory(8 * math.prod(array.shape))
    with reading("an array"):
        return array.toarray() if hasattr(array, "toarray") else np.asarray(array)


def _read_matlab(path: Path) -> dict[str, Array]:
    from scipy.io import matlab

    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of the variables that are skipped
        sizes = []
        with reading("a MATLAB file"), suppress(TypeError):  # A string or a handle has no shape.
            if is_hdf5 := matlab.matfile_version(file)[0] == _MATLAB_HDF5:
                content = require("h5py", "tables").File(file)
            else:
                sizes = [8 * math.prod(shape) for _, shape, _ in matlab.whosmat(file)]
        require_memory(sum(sizes))
        with reading("a MATLAB file"):
            content = content if is_hdf5 else matlab.loadmat(file, struct_as_record=False)
            variables = dict(_fields(content, ""))
        # MATLAB writes column-major, so HDF5 shows its axes reversed.
        return {name: _loaded(a).T if is_hdf5 else _loaded(a) for name, a in variables.items()}


def _fields(group: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """The arrays of nested groups, structs and cells, as "outer.inner" and "cells.1"."""
    for name, value in group.items():
        attributes = getattr(value, "attrs", {})
        kind = attributes.get("MATLAB_class", b"struct")
        if name.startswith(("__", "#")) or not kind.startswith((b"struct", *_MATLAB_NUMBERS)):
            continue
        if "MATLAB_sparse" in attributes:
            from scipy.sparse import csr_array

            parts = tuple(np.asarray(value.get(key, [])) for key in ("data", "ir", "jc"))
            value = csr_array(parts, (len(parts[2]) - 1, int(attributes["MATLAB_sparse"])))
            value.check_format()
        if type(value) is np.ndarray and value.dtype.hasobject:
            cells = {str(i): cell for i, cell in enumerate(value.ravel("F"), 1)}
            value = cells["1"] if len(cells) == 1 and hasattr(cells["1"], "_fieldnames") else cells
        if hasattr(value, "_fieldnames"):
            value = vars(value)
        if isinstance(value, Mapping):
            yield from _fields(value, f"{prefix}{name}.")
        elif getattr(value, "shape", None) is not None and value.dtype.kind in "fiubc":
            yield prefix + name, value
