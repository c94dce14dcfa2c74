"""Spreadsheets, through calamine."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from gaussib._display import listed
from gaussib._extras import require
from gaussib._io.guards import reading, require_memory
from gaussib._io.layout import ReadOptions, Row, find_layout, sample
from gaussib._series.cells import Cell, Kind, kind_of
from gaussib._series.table import Table

_MEMORY_PER_BYTE = 40
_MEMORY_PER_CELL = 100
_ROWS_OF_A_TABLE = 10
_Sheet: TypeAlias = tuple[int, list[list[Any]]]
"""The number of its first row, and its rows."""


def read_workbook(path: Path, options: ReadOptions) -> Table:
    calamine = require("python_calamine", "tables")
    require_memory(path.stat().st_size * _MEMORY_PER_BYTE)
    with path.open("rb") as file, reading("a spreadsheet"):
        book = calamine.CalamineWorkbook.from_filelike(file)
    names = book.sheet_names
    if options.sheet is not None and options.sheet not in names:
        raise ValueError(f"it has no sheet {options.sheet!r}; its sheets are {listed(names)}")
    with reading("a spreadsheet"):
        chosen = names if options.sheet is None else [options.sheet]
        found = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in chosen}
    require_memory(_MEMORY_PER_CELL * sum(sheet.height * sheet.width for sheet in found.values()))
    with reading("a spreadsheet"):
        sheets = {name: _read(sheet) for name, sheet in found.items()}
    name = _sheet_with_data({name: _head(sheet) for name, sheet in sheets.items()})
    top, rows = sheets[name]
    tail = (Row(0, list(map(_cell, cells))) for cells in reversed(rows))
    layout = find_layout(_head(sheets[name]), tail, options)
    body = rows[layout.first_row - top : len(rows) - layout.last_rows]
    notes = layout.notes + [f"read the sheet {name}"] * (len(names) > 1)
    table = Table(layout.names, list(map(_column, zip(*body, strict=True))), notes=notes)
    table.decimal, table.row_numbers = layout.decimal, range(layout.first_row, top + len(rows))
    return table


def _read(sheet: Any) -> _Sheet:
    return 1 + (sheet.start or (0, 0))[0], sheet.to_python(preserve_errors=True)


def _head(sheet: _Sheet) -> list[Row]:
    top, rows = sheet
    return sample(Row(number, list(map(_cell, cells))) for number, cells in enumerate(rows, top))


def _column(values: Sequence[Any]) -> Any:
    if set(map(type, values)) <= {float, int}:
        return np.array(values, dtype=float)
    return list(map(_cell, values))


def _cell(value: Any) -> Cell:
    """An error such as #DIV/0! becomes its text."""
    if type(value) in (float, int):
        return float(value)
    return str(getattr(value, "value", value)).strip()


def _sheet_with_data(sheets: dict[str, list[Row]]) -> str:
    """The one sheet that holds a table of numbers, whatever notes stand beside it."""
    if len(sheets) == 1:
        return next(iter(sheets))
    tables = [
        name
        for name, rows in sheets.items()
        if sum(Kind.NUMBER in map(kind_of, row.cells) for row in rows) >= _ROWS_OF_A_TABLE
    ]
    if len(tables) != 1:
        raise ValueError(f"choose with sheet= among {listed(tables or list(sheets))}")
    return tables[0]
