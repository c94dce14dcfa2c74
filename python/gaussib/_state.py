"""Objects as named arrays, which is how they are pickled and saved."""

import os
from typing import Any, ClassVar, TypeAlias, TypeVar

State: TypeAlias = dict[str, Any]
"""Names, without "/", mapped to arrays, numbers, strings or other Stateful objects."""

PathLike: TypeAlias = str | os.PathLike[str]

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
        from gaussib._files.archive import save

        save(self, path)

    def _state(self) -> State:
        raise NotImplementedError

    @classmethod
    def _from_state(cls: type[_T], state: State) -> _T:
        """Numbers and strings may come back as arrays of shape ()."""
        raise NotImplementedError

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self)._from_state, (self._state(),)
