"""Sorts a table's columns into numbers, times and labels, and finds the cells that fit none."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from gaussib._arguments import Array
from gaussib._files.cells import (
    MISSING,
    Cell,
    Kind,
    decimal_mark,
    is_dressed_number,
    is_time,
    kind_of,
    number,
)
from gaussib._files.dates import is_clock, seconds
from gaussib._files.table import Cells, Table, distinct

_GLANCE = 100
_ISO_CLOCK = r"\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?"
_ISO_TIME = rf"\d{{4}}-\d\d-\d\d(?:[T ]{_ISO_CLOCK})?"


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
    spellings = dict.fromkeys(cells)
    glance = Counter(map(kind_of, list(spellings)[:: len(spellings) // _GLANCE + 1]))
    if glance[Kind.TIME] > max(glance[Kind.NUMBER], glance[Kind.TEXT]):
        return _times(name, cells)
    suspects = {cell for cell in spellings if is_dressed_number(cell)}
    if Kind.NUMBER in map(kind_of, suspects):
        return _numbers(name, cells, table)
    texts = len(spellings.keys() - MISSING)
    if 2 * len(suspects) > texts:
        return Column(name, cells, Kind.NUMBER, fault=(_first(cells, suspects), "is not a number"))
    return Column(name, cells, Kind.TEXT if texts else Kind.EMPTY)


def _plain_numbers(cells: Sequence[Cell], table: Table) -> Array | None:
    """The usual column, of numbers and missing values, without a look at each cell."""
    if kind_of(cells[0]) in (Kind.TEXT, Kind.TIME):
        return None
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


def _times(name: str, cells: Sequence[Cell]) -> Column:
    for pattern, date in ((_ISO_TIME, ""), (_ISO_CLOCK, "1970-01-01T")):
        if all(map(re.compile(pattern).fullmatch, map(str, cells))):
            with suppress(ValueError):
                instants = np.array([f"{date}{cell}" for cell in cells], dtype="datetime64")
                return Column(name, cells, Kind.TIME, seconds(instants), clock=bool(date))
    texts = [cell if isinstance(cell, str) and is_time(cell) else "" for cell in cells]
    column = Column(name, cells, Kind.TIME, seconds(texts), clock=is_clock(texts))
    assert column.values is not None
    blanks = np.flatnonzero(np.isnan(column.values)).tolist()
    unread = (i for i in blanks if cells[i] not in MISSING)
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
