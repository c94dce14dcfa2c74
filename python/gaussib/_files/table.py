"""A file's columns, before anything is decided about them."""

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from gaussib._arguments import Array
from gaussib._files.cells import Cell

Cells: TypeAlias = Sequence[Cell] | Array
"""One column: cells still to be parsed, or an array of numbers or of datetime64."""
_MOST_CHANNELS = 100_000


@dataclass(frozen=True)
class ReadOptions:
    """What a user can say of a file when it is ambiguous. See docs/files.md."""

    encoding: str = "utf-8-sig"
    delimiter: str | None = None
    decimal: str | None = None
    header: int | None = None
    sheet: str | None = None
    variables: Sequence[str] = ()
    transpose: bool | None = None
    """Whether time runs along the rows. If None it does not, and a wide array is refused."""
    total_bytes: int = 0
    """Of all the files that are to be read."""


@dataclass
class Table:
    names: list[str]
    """Empty where a header leaves a column unnamed, as pandas does its index."""
    columns: list[Cells]
    notes: list[str] = field(default_factory=list)
    decimal: str | None = None
    """The decimal mark, if the user or the first rows have settled it."""
    semicolons: bool = False
    row_number: Callable[[int], int] = lambda index: index + 1
    """From an index into the columns to the row that an editor shows."""
    array: Array | None = None
    """(time, columns) or (trials, time, columns), if the columns that are numbers are its views."""

    @property
    def has_trials(self) -> bool:
        return getattr(self.columns[0], "ndim", 1) > 1

    @property
    def is_plain(self) -> bool:
        """Whether it is rows in memory, whose every cell can be looked at cheaply."""
        return not (self.has_trials or isinstance(self.columns[0], np.memmap))


def require_time_first(shape: tuple[int, ...], options: ReadOptions) -> None:
    length, width = shape[-2:]
    if width > length > 0 and options.transpose is None:
        raise ValueError(
            f"it has {width:,} channels of {length:,} samples; give --transpose if time runs along "
            "its rows, or --no-transpose if not"
        )
    if width > _MOST_CHANNELS:
        raise ValueError(f"it has {width:,} channels, and at most {_MOST_CHANNELS:,} can be read")


def numbered(count: int) -> list[str]:
    return [f"column {i + 1}" for i in range(count)]


def tidy(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def distinct(names: Iterable[str]) -> list[str]:
    """Names an unnamed column by its position, and adds the position to a repeated name."""
    given = list(map(tidy, names))
    counts = Counter(given)
    return [
        place if not name else f"{name} ({place})" if counts[name] > 1 else name
        for name, place in zip(given, numbered(len(given)), strict=True)
    ]
