"""Objects as named arrays, which is how they are pickled and saved.

A saved object is one .npz of plain arrays, with nested objects under "name/".
"""

from collections.abc import Iterator
from typing import Any, BinaryIO, ClassVar, TypeAlias, TypeVar

import numpy as np

from gaussib._arguments import Array, PathLike
from gaussib._io.atomic import replacing

FORMAT_VERSION = 2
VERSION_KEY = "__gaussib_format__"
KIND_KEY = "__kind__"

State: TypeAlias = dict[str, Any]
"""Names, without "/", mapped to arrays, numbers, strings or other Stateful objects."""

_T = TypeVar("_T", bound="Stateful")


class Stateful:
    """`class Thing(Stateful, kind="thing")` writes `_state` and `_from_state`, and can be saved.

    `kind` names the class in saved files, so it never changes.
    """

    _kind: ClassVar[str]
    _kinds: ClassVar[dict[str, type["Stateful"]]] = {}

    def __init_subclass__(cls, kind: str | None = None, **options: Any) -> None:
        super().__init_subclass__(**options)
        if kind is not None:
            cls._kind = kind
            Stateful._kinds[kind] = cls

    def save(self, path: PathLike) -> None:
        """Writes an .npz file that `gaussib.load` reads. A failed save leaves `path` as it was."""
        with replacing(path) as file:
            write(self, file)

    def _state(self) -> State:
        raise NotImplementedError

    @classmethod
    def _from_state(cls: type[_T], state: State) -> _T:
        """Numbers and strings may come back as arrays of shape ()."""
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self)._from_state, (self._state(),)


def require_finite(state: State, *names: str) -> None:
    """For entries that results are computed from, where a NaN would spread without an error."""
    for name in names:
        if name in state and not np.isfinite(state[name]).all():
            raise ValueError(f"{name} holds NaN or infinity")


def write(thing: Stateful, file: BinaryIO) -> None:
    arrays = {VERSION_KEY: np.array(FORMAT_VERSION), **dict(_flattened(thing, ""))}
    np.savez(file, **arrays)  # type: ignore[arg-type]


def _flattened(thing: Stateful, prefix: str) -> Iterator[tuple[str, Array]]:
    yield prefix + KIND_KEY, np.array(thing._kind)
    for name, value in thing._state().items():
        if isinstance(value, Stateful):
            yield from _flattened(value, f"{prefix}{name}/")
        elif (array := np.asarray(value)).dtype.hasobject:
            raise TypeError(f"{prefix}{name} cannot be saved without a pickle: {value!r:.60}")
        else:
            yield prefix + name, array


def restored(arrays: dict[str, Array]) -> Stateful:
    state: State = {}
    nested: dict[str, dict[str, Array]] = {}
    for key, array in arrays.items():
        name, slash, rest = key.partition("/")
        if slash:
            nested.setdefault(name, {})[rest] = array
        else:
            state[name] = array
    state.update((name, restored(inner)) for name, inner in nested.items())
    return Stateful._kinds[str(state.pop(KIND_KEY))]._from_state(state)
