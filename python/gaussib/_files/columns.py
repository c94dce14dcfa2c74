"""Sorts a table's columns into numbers, times and labels, and finds the cells that fit none."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaussib._arguments import Array
from gaussib._files.cells import (
    MISSING,
    Cell,
    Kind,
    decimal_mark,
    is_dressed_number,
    kind_of,
    number,
)
from gaussib._files.dates import is_clock, seconds
from gaussib._files.table import Cells, Table, distinct

_ISO_TIME = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?)?"


@dataclass(eq=False)
class Column:
    name: str
    cells: Cells
    kind: Kind
    values: Array | None = None
    """Numbers, or times in seconds; NaN where a cell is empty."""
    fault: tuple[int, str] | None = None
    """The index of the first cell that cannot be read, and why."""
    unnamed: bool = False
    clock: bool = False


def parse_columns(table: Table) -> list[Column]:
    columns = []
    for name, given, cells in zip(distinct(table.names), table.names, table.columns, strict=True):
        column = _parsed(name, cells, table)
        column.unnamed = not given or bool(re.fullmatch(r"Unnamed: \d[.\d]*", given))
        columns.append(column)
    return columns


def numbers_of(table: Table) -> tuple[Array, list[Column]]:
    """A table that is a matrix, (rows, columns), and the columns that label its rows."""
    columns = parse_columns(table)
    numeric = [c for c in columns if c.kind == Kind.NUMBER and not (c is columns[0] and c.unnamed)]
    if not numeric:
        raise ValueError("it has no column of numbers")
    for column in numeric:
        if column.fault is not None:
            raise complaint(column, table, "correct the cell")
    labels = [column for column in columns if column.kind == Kind.TEXT]
    return np.array([column.values for column in numeric]).T, labels


def complaint(column: Column, table: Table, remedy: str) -> ValueError:
    assert column.fault is not None
    index, problem = column.fault
    cell = str(column.cells[index])
    return ValueError(
        f"row {table.row_number(index)}, column {column.name!r}: {cell!r:.50} {problem}; {remedy}"
    )


def _parsed(name: str, cells: Cells, table: Table) -> Column:
    if isinstance(cells, np.ndarray):
        if cells.dtype.kind == "M":
            return Column(name, cells, Kind.TIME, seconds(cells))
        empty = table.is_plain and np.isnan(cells[0]) and np.isnan(cells).all()
        return Column(name, cells, Kind.EMPTY if empty else Kind.NUMBER, cells)
    if (plain := _plain_numbers(cells, table)) is not None:
        return Column(name, cells, Kind.NUMBER, plain)
    if (times := _plain_times(cells)) is not None:
        return Column(name, cells, Kind.TIME, times)
    kinds = {cell: kind_of(cell) for cell in set(cells)}
    counts = Counter(kinds.values())
    if counts[Kind.TIME] > counts[Kind.NUMBER]:
        return _times(name, cells, kinds)
    if counts[Kind.NUMBER]:
        return _numbers(name, cells, table)
    column = Column(name, cells, Kind.TEXT if counts[Kind.TEXT] else Kind.EMPTY)
    dressed = {cell for cell in kinds if is_dressed_number(cell)}
    if 2 * len(dressed) > counts[Kind.TEXT]:
        column.kind = Kind.NUMBER
        column.fault = _first(cells, dressed), "is not a number"
    return column


def _plain_numbers(cells: Sequence[Cell], table: Table) -> Array | None:
    """The usual column, of numbers and missing values, without a look at each cell."""
    mark = table.decimal or (None if table.semicolons else ".")
    texts = [cell for cell in cells if isinstance(cell, str) and cell not in MISSING]
    if texts and (mark is None or re.search(rf"[^-+\deE{mark}]", "".join(texts))):
        return None
    if mark == ",":
        cells = [cell.replace(",", ".") if isinstance(cell, str) else cell for cell in cells]
    try:
        values = np.array([np.nan if cell in MISSING else cell for cell in cells], dtype=float)
    except ValueError:
        return None
    return None if np.isnan(values).all() else values


def _plain_times(cells: Sequence[Cell]) -> Array | None:
    if not all(map(re.compile(_ISO_TIME).fullmatch, map(str, cells))):
        return None
    try:
        return seconds(np.array(cells, dtype="datetime64"))
    except ValueError:
        return None


def _times(name: str, cells: Sequence[Cell], kinds: dict[Cell, Kind]) -> Column:
    texts = [str(cell) if kinds[cell] == Kind.TIME else "" for cell in cells]
    column = Column(name, cells, Kind.TIME, seconds(texts), clock=is_clock(texts))
    assert column.values is not None
    blanks = np.flatnonzero(np.isnan(column.values)).tolist()
    unread = (i for i in blanks if kinds[cells[i]] != Kind.EMPTY)
    if (index := next(unread, None)) is not None:
        column.fault = index, "is not a date or time like the others"
    return column


def _numbers(name: str, cells: Sequence[Cell], table: Table) -> Column:
    spellings = set(cells)
    decimal = table.decimal or decimal_mark(spellings)
    column = Column(name, cells, Kind.NUMBER)
    if decimal is None:
        decimal, doubtful = _likely_mark(spellings, table.semicolons)
        if doubtful:
            column.fault = _first(cells, doubtful), "needs --decimal , or --decimal . to be read"
    values = {cell: number(cell, decimal) for cell in spellings}
    if unread := {cell for cell, value in values.items() if value is None}:
        index = _first(cells, unread)
        problem = "is not a number"
        if kind_of(cells[index]) == Kind.NUMBER:
            problem += f" with the decimal mark {decimal!r}"
        column.fault = index, problem
    column.values = np.array([values[cell] for cell in cells], dtype=float)
    return column


def _likely_mark(spellings: set[Cell], semicolons: bool) -> tuple[str, set[Cell]]:
    """For cells that are all like 12, 1.234 or 1,234: the mark, and the cells left in doubt."""
    texts = [cell for cell in spellings if isinstance(cell, str) and kind_of(cell) == Kind.NUMBER]
    commas: set[Cell] = {text for text in texts if "," in text}
    points: set[Cell] = {text for text in texts if "." in text}
    if not semicolons:
        return ".", commas
    if commas:
        return ",", points if len(commas) == len(texts) - len(points) else commas
    return ".", points if len(points) < len(texts) else set()


def _first(cells: Sequence[Cell], wanted: set[Cell]) -> int:
    return next(i for i, cell in enumerate(cells) if cell in wanted)
