"""Sorts a table's columns into numbers, times and labels, and finds the cells that fit none."""

import re
import unicodedata
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from gaussib._arguments import Array
from gaussib._series.cells import (
    MISSING,
    Cell,
    Kind,
    decimal_mark,
    is_dressed_number,
    kind_of,
    number,
)
from gaussib._series.dates import arrow_times, spelled_times
from gaussib._series.table import Table, numbered

_GLANCE = 100
_TRUTHS: dict[str, Cell] = {"true": 1.0, "false": 0.0}
NO_NAME = re.compile(r"|Unnamed: \d[.\d]*")


@dataclass(eq=False)
class Column:
    name: str
    cells: Any
    kind: Kind
    values: Any
    """Numbers, datetime64 or timedelta64, with NaN or NaT where empty; for text, a code."""
    fault: tuple[int, Cell, str] | None = None
    """The index of the first cell that cannot be read, the cell, and why."""
    unnamed: bool = False
    is_index: bool = False


def parse_columns(table: Table) -> list[Column]:
    """The table's columns, and then its index. An unnamed or repeated name gets its position."""
    given = [*zip(table.names, table.columns, strict=True), *table.index]
    names = [tidy(name) for name, _ in given]
    counts, columns = Counter(names), list[Column]()
    for i, (name, place) in enumerate(zip(names, numbered(len(names)), strict=True)):
        is_index = i >= len(table.names)
        place = "the index" if is_index and len(table.index) == 1 else place
        label = place if not name else f"{name} ({place})" if counts[name] > 1 else name
        parsed = _parsed(given[i][1], table, columns)
        columns.append(Column(label, given[i][1], *parsed, bool(NO_NAME.fullmatch(name)), is_index))
    if columns[0].unnamed and not all(column.unnamed for column in columns):
        columns[0].is_index = not table.labelled  # As pandas and R write theirs.
    for column in columns if any(table.names) and not table.labelled else ():  # stray cells
        if column.unnamed and column.kind == Kind.NUMBER and np.isnan(column.values).mean() > 0.5:
            column.kind = Kind.EMPTY
    return columns


def tidy(name: str) -> str:
    return unicodedata.normalize("NFC", " ".join(name.split()))


def complaint(column: Column, table: Table, remedy: str) -> ValueError:
    assert column.fault is not None
    index, cell, problem = column.fault
    return ValueError(
        f"row {table.row_numbers[index]}, column {column.name!r}: {cell!r:.50} {problem}; {remedy}"
    )


def _parsed(cells: Any, table: Table, before: list[Column]) -> tuple[Kind, Any, Any]:
    if cells is None:
        return Kind.NUMBER, None, None
    if isinstance(cells, np.ndarray):
        if cells.dtype.kind in "Mm":
            return Kind.TIME, cells, None
        empty = cells.ndim == 1 and np.isnan(cells[:_GLANCE]).all() and np.isnan(cells).all()
        return Kind.EMPTY if empty else Kind.NUMBER, cells, None
    if not isinstance(cells, list):
        with suppress(ValueError):
            return Kind.TIME, arrow_times(cells), None
    spellings, codes = _distinct(cells)
    spellings = ["" if cell in MISSING or cell in table.missing else cell for cell in spellings]
    if {str(cell).lower() for cell in spellings} <= {*_TRUTHS, ""}:
        spellings = [_TRUTHS.get(str(cell).lower(), "") for cell in spellings]
    filled = [cell for cell in spellings if cell != ""]
    glance = Counter(map(kind_of, filled[:: len(filled) // _GLANCE + 1]))
    if glance[Kind.TIME] > max(glance[Kind.NUMBER], glance[Kind.TEXT]):
        after_date = any(column.kind == Kind.TIME for column in before)
        kind, values = Kind.TIME, spelled_times(list(map(str, spellings)), after_date)
        faults = {"is not a date or time like the others": np.isnat(values)}
    elif Kind.NUMBER in map(kind_of, suspects := [*filter(is_dressed_number, filled)]) or (
        2 * len(suspects) > len(filled)
    ):
        kind, (values, faults) = Kind.NUMBER, _numbers(spellings, table)
    else:
        return (Kind.TEXT, codes, None) if filled else (Kind.EMPTY, codes * np.nan, None)
    for problem, marked in faults.items():
        if bad := [i for i in np.flatnonzero(marked) if spellings[i] != ""]:
            index = int(np.argmax(np.isin(codes, bad)))
            return kind, values[codes], (index, spellings[codes[index]], problem)
    return kind, values[codes], None


def _distinct(cells: Any) -> tuple[list[Cell], Array]:
    """Each spelling once, in order of appearance, and the one that each cell has."""
    if isinstance(cells, list):
        places: dict[Any, int] = {}
        codes = np.array([places.setdefault(cell, len(places)) for cell in cells], int)
        found = list(places)
    else:
        if cells.type == "null" or cells.type.num_fields or hasattr(cells.type, "index_type"):
            return _distinct(
                ["(nested)"] * len(cells) if cells.type.num_fields else cells.to_pylist()
            )
        coded = cells.combine_chunks().dictionary_encode(null_encoding="encode")
        found, codes = coded.dictionary.to_pylist(), np.from_dlpack(coded.indices)
    numbers = (float, int, bool)
    return [
        "" if c is None else float(c) if type(c) in numbers else str(c).strip() for c in found
    ], codes


def _numbers(spellings: list[Cell], table: Table) -> tuple[Array, dict[str, Any]]:
    """The values, and for each problem the spellings that have it."""
    decimal, doubtful = table.decimal or decimal_mark(spellings), set[Cell]()
    if decimal is None:  # All cells are like 12, 1.234 or 1,234.
        texts = {c for c in spellings if isinstance(c, str) and kind_of(c) == Kind.NUMBER}
        commas, points = ({text for text in texts if mark in text} for mark in ",.")
        decimal = "," if table.semicolons and commas else "."
        if not table.semicolons or texts != commas | points:
            doubtful |= commas or (points if table.semicolons else set())
        elif commas:
            doubtful |= points
    values = np.array([number(cell, decimal) for cell in spellings], dtype=float)
    unread = np.isnan(values)
    other = [bad and kind_of(c) == Kind.NUMBER for c, bad in zip(spellings, unread, strict=True)]
    return values, {
        "is not a number": unread & ~np.array(other),
        f"is not a number with the decimal mark {decimal!r}": other,
        "needs decimal=',' or decimal='.' to be read": [cell in doubtful for cell in spellings],
    }
