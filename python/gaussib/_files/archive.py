"""Saved objects: one .npz of plain arrays, with nested objects under "name/"."""

import importlib
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from gaussib._arguments import Array
from gaussib._files.atomic import replacing
from gaussib._files.guards import naming, reading, require_memory
from gaussib._state import PathLike, State, Stateful

FORMAT_VERSION = 1
VERSION_KEY = "__gaussib_format__"
KIND_KEY = "__kind__"
_LAZY_MODULES = ("gaussib.movies", "gaussib.retina")


def save(thing: Stateful, path: PathLike) -> None:
    with replacing(path) as file:
        write(thing, file)


def write(thing: Stateful, file: BinaryIO) -> None:
    arrays = {VERSION_KEY: np.array(FORMAT_VERSION), **dict(_flattened(thing, ""))}
    np.savez(file, **arrays)  # type: ignore[arg-type]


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
                return _restored(arrays)
            except KeyError as error:
                raise ValueError(f"it lacks the entry {error}") from None


def read_npz(path: PathLike, expected: str = "an .npz file") -> dict[str, Array]:
    """Every array of an .npz file, after its checksum."""
    with open(path, "rb") as file:
        with reading(expected):
            archive: Any = np.lib.npyio.NpzFile(file, allow_pickle=False)
        with archive:
            require_memory(sum(member.file_size for member in archive.zip.infolist()))
            with reading(expected):
                return {name: np.asarray(archive[name]) for name in archive.files}


def _flattened(thing: Stateful, prefix: str) -> Iterator[tuple[str, Array]]:
    yield prefix + KIND_KEY, np.array(thing._kind)
    for name, value in thing._state().items():
        if isinstance(value, Stateful):
            yield from _flattened(value, f"{prefix}{name}/")
        elif (array := np.asarray(value)).dtype.hasobject:
            raise TypeError(f"{prefix}{name} cannot be saved without a pickle: {value!r:.60}")
        else:
            yield prefix + name, array


def _restored(arrays: dict[str, Array]) -> Stateful:
    state: State = {}
    nested: dict[str, dict[str, Array]] = {}
    for key, array in arrays.items():
        name, slash, rest = key.partition("/")
        if slash:
            nested.setdefault(name, {})[rest] = array
        else:
            state[name] = array
    state.update((name, _restored(inner)) for name, inner in nested.items())
    return Stateful._kinds[str(state.pop(KIND_KEY))]._from_state(state)


def _is_known(kind: str) -> bool:
    if kind not in Stateful._kinds:
        for module in _LAZY_MODULES:
            importlib.import_module(module)
    return kind in Stateful._kinds
