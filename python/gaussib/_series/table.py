"""A table before anything is decided about it, and what its owner can say of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

Key: TypeAlias = str | int
"""A column's name; its position from 0; or, as the command line has it, a numeral from "1"."""
_BATCH_ROWS = 8192


class Choice(NamedTuple):
    """The options of `gaussib.read` that say what the columns mean."""

    time: Key | Literal[False] | None = None
    trial: Sequence[Key] | Literal[False] = ()
    columns: Sequence[Key] = ()
    target: Sequence[Key] = ()
    keep: Sequence[Key] = ()
    exclude: Sequence[Key] = ()
    flatten: bool | None = None
    paired: bool = False
    """Each row is a sample of its own, so their order means nothing."""
    dt: float = 0
    """The step of the stream that this table continues."""

    @classmethod
    def for_windows(cls, past: Any, future: Any, lag: Any, dt: float = 0) -> "Choice":
        return cls(paired=f"{past} {future} {lag}" == "1 1 0", dt=dt)


@dataclass
class Table:
    names: list[str]
    """Empty where a column has none."""
    columns: list[Any]
    """Each a NumPy array, an Arrow array, or a list of cells. None if `labelled`."""
    array: Any = None
    """(time, columns) or (trials, time, ...), if the columns that are numbers are its views."""
    index: list[tuple[str, Any]] = field(default_factory=list)
    """The names and cells of further columns, which label the rows and are never channels."""
    labelled: bool = False
    """Whether `array` is known to hold only channels. It may then be lazy."""
    dt: float = 0
    """In seconds, if the format states it."""
    notes: list[str] = field(default_factory=list)
    missing: Sequence[str] = ()
    decimal: str | None = None
    """The decimal mark, if the user or the first rows have settled it."""
    semicolons: bool = False
    row_numbers: Sequence[int] = range(2**62)
    """By which the owner knows each row."""
    pandas_index: Any = None

    @classmethod
    def of_channels(cls, names: list[str], array: Any, dt: float = 0) -> "Table":
        return cls(names, [None] * len(names), array, labelled=True, dt=dt)

    @classmethod
    def of_arrow(cls, table: Any) -> "Table":
        from pyarrow import types

        tests = types.is_floating, types.is_integer
        numeric = [i for i, kind in enumerate(table.schema.types) if any(f(kind) for f in tests)]
        narrow = all(table.schema.types[i] in ("float", "halffloat") for i in numeric)
        array = np.empty(table.shape, np.float32 if narrow else np.float64, order="F")
        row = 0
        # Unlike `to_numpy`, a tensor does not import pandas, which outlasts reading most files.
        for batch in table.select(numeric).to_batches(_BATCH_ROWS) if numeric else ():
            tensor = batch.to_tensor(null_to_nan=True, row_major=False)
            array[row : row + len(batch), numeric] = tensor.to_numpy()
            row += len(batch)
        columns = table.columns
        for i in numeric:
            columns[i] = array[:, i]
        result = cls(table.column_names, columns, array)
        index = (table.schema.pandas_metadata or {}).get("index_columns", [])
        while result.names and result.names[-1] in index:  # pandas stores its index last.
            name = result.names.pop()
            result.index.insert(0, ("" if name.startswith("__index_") else name, columns.pop()))
        return result


def numbered(count: int) -> list[str]:
    return [f"column {i + 1}" for i in range(count)]
