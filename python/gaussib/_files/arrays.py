"""Files of arrays: .npy, .npz and MATLAB's .mat."""

import math
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NoReturn

import numpy as np

from gaussib._arguments import Array
from gaussib._display import listed
from gaussib._extras import require
from gaussib._files.table import Cells, ReadOptions, Table, numbered, require_time_first
from gaussib._io.guards import reading, require_memory
from gaussib._io.npz import read_npz
from gaussib._state import VERSION_KEY

_MATLAB_HDF5 = 2


def read_arrays(path: Path) -> dict[str, Array]:
    """Every variable by name. A .npy file has one, named "", which stays on disk."""
    suffix = path.suffix.lower()
    if suffix == ".npz":
        return read_npz(path)
    if suffix == ".mat":
        return _read_matlab(path)
    with reading("a .npy file of numbers"):
        return {"": np.lib.format.open_memmap(path, mode="r")}


def read_array_table(path: Path, options: ReadOptions) -> Table:
    variables = read_arrays(path)
    if VERSION_KEY in variables:
        raise ValueError("it is a saved result and no recording; open it with gaussib solve")
    wanted = options.variables or _recording(variables, options.transpose)
    if absent := [name for name in wanted if name not in variables]:
        _refuse_choice(variables, f"it has no variable {absent[0]!r}")
    chosen = {name: _time_first(variables[name], options.transpose) for name in wanted}
    if len({array.shape[:-1] for array in chosen.values()}) > 1:
        _refuse_choice(chosen, "these variables differ in length")
    table = Table([], [], [f"read {listed(list(chosen))}"] if any(chosen) else [])
    for name, array in chosen.items():
        require_time_first(array.shape, options)
        for label, column in _columns(name, array, alone=len(chosen) == 1):
            table.names.append(label)
            table.columns.append(column)
    if array.ndim == 3:
        table.notes.append(f"took the shape {array.shape} as (trials, time, channels)")
    table.array = array if len(chosen) == 1 and array.dtype.kind in "fiub" else None
    return table


def _recording(variables: dict[str, Array], transpose: bool | None) -> list[str]:
    """The one long array, and the vectors of its length, such as its times."""
    arrays = {
        name: _time_first(array, transpose)
        for name, array in variables.items()
        if not name or (array.size > 1 and array.dtype.kind in "fiubcM")
    }
    wide = [name for name, array in arrays.items() if array.shape[-1] > 1]
    if not arrays:
        raise ValueError("it holds no array of numbers")
    if len(wide) > 1:
        _refuse_choice(variables, "it holds several arrays")
    largest = max(arrays.values(), key=np.size)
    beside = [name for name, array in arrays.items() if array.shape[:-1] == largest.shape[:-1]]
    if any(10 * arrays[name].shape[0] > largest.size for name in arrays.keys() - beside):
        _refuse_choice(variables, "it holds several arrays")
    return beside


def _refuse_choice(variables: dict[str, Array], problem: str) -> NoReturn:
    shapes = [f"{name} {array.shape}" for name, array in variables.items() if array.size > 1]
    raise ValueError(f"{problem}; choose with --variable among {listed(shapes)}")


def _time_first(array: Array, transpose: bool | None) -> Array:
    """(time, columns) or (trials, time, columns). MATLAB's row vectors are single columns."""
    if array.ndim < 2 or (array.ndim == 2 and len(array) == 1):
        return array.reshape(-1, 1)
    return array.swapaxes(-1, -2) if transpose else array


def _columns(name: str, array: Array, alone: bool) -> Iterator[tuple[str, Cells]]:
    """With trials, each column is (trials, time)."""
    if array.dtype.names and array.ndim == 2:
        for key in array.dtype.names:
            yield from _columns(key, array[key].reshape(len(array), -1), alone=False)
        return
    if array.dtype.kind in "US" and array.shape[1:] == (1,) and name:
        yield name, [cell.strip() for cell in array[:, 0].astype(str).tolist()]
        return
    if array.dtype.kind not in "fiubM" or array.ndim > 3:
        raise ValueError(
            "a recording is (time,), (time, channels) or (trials, time, channels) of real numbers; "
            f"found {array.shape} of {array.dtype}"
        )
    width = array.shape[-1]
    for i, place in enumerate(numbered(width)):
        label = name if name and width == 1 else place if alone else f"{name} {i + 1}"
        yield label, array[..., i]


def _read_matlab(path: Path) -> dict[str, Array]:
    from scipy.io import matlab

    with path.open("rb") as file:
        with reading("a MATLAB file"):
            if matlab.matfile_version(file)[0] == _MATLAB_HDF5:
                variables = dict(_fields(require("h5py", "tables").File(file), ""))
                sizes = [dataset.nbytes for dataset in variables.values()]
            else:
                variables = {}
                sizes = [8 * math.prod(shape) for _, shape, _ in matlab.whosmat(file)]
        require_memory(sum(sizes))
        with reading("a MATLAB file"):
            if variables:  # MATLAB writes column-major, so HDF5 shows its axes reversed.
                return {name: np.asarray(dataset).T for name, dataset in variables.items()}
            fields = _fields(matlab.loadmat(file, simplify_cells=True), "")
            return {name: np.asarray(value) for name, value in fields}


def _fields(struct: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    """The numeric arrays of nested structs and cells, as "outer.inner" and "cells.1"."""
    for name, value in struct.items():
        if name.startswith(("__", "#")):
            continue
        if hasattr(value, "toarray"):
            require_memory(8 * math.prod(value.shape))
            value = value.toarray()
        if isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
            value = {str(i): cell for i, cell in enumerate(value, 1)}
        if isinstance(value, Mapping):
            yield from _fields(value, f"{prefix}{name}.")
        elif _is_numeric(value):
            yield prefix + name, value


def _is_numeric(value: Any) -> bool:
    is_text = getattr(value, "attrs", {}).get("MATLAB_class") == b"char"
    return not is_text and np.dtype(getattr(value, "dtype", type(value))).kind in "fiubc"
