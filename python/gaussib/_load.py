"""Reads saved objects."""

import importlib
from typing import Any

from gaussib._arguments import PathLike
from gaussib._io.arrays import read_npz
from gaussib._io.guards import naming, reading
from gaussib._state import FORMAT_VERSION, KIND_KEY, VERSION_KEY, Stateful, restored

_LAZY_MODULES = ("gaussib.movies", "gaussib.retina")


def load(path: PathLike) -> Any:
    """Reads the object that `save` wrote: a result, an encoder, moments, a process or a filter.

    No code in the file is ever run.

    Raises:
        ValueError: If the file is damaged, was not saved by gaussib, or has a newer format.
    """
    expected = "a saved gaussib object"
    with naming(path):
        arrays = read_npz(path, expected)
        if VERSION_KEY not in arrays:
            raise ValueError("it was not saved by gaussib; read other .npz files with numpy.load")
        with reading(expected):
            version = int(arrays.pop(VERSION_KEY))
        if version > FORMAT_VERSION:
            raise ValueError(
                f"it has the newer format {version}, and this gaussib reads up to "
                f"{FORMAT_VERSION}; upgrade gaussib"
            )
        for key, kind in arrays.items():
            if key.endswith(KIND_KEY) and not _is_known(str(kind)):
                raise ValueError(f"it holds the unknown kind {str(kind)!r:.60}; upgrade gaussib")
        with reading(expected):
            try:
                return restored(arrays)
            except KeyError as error:
                raise ValueError(f"it lacks the entry {error}") from None


def _is_known(kind: str) -> bool:
    if kind not in Stateful._kinds:
        for module in _LAZY_MODULES:
            importlib.import_module(module)
    return kind in Stateful._kinds
