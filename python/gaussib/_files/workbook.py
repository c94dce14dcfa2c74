"""Spreadsheets, through calamine."""

from pathlib import Path
from typing import Any

from gaussib._display import listed
from gaussib._extras import require
from gaussib._files.cells import Cell, Kind, kind_of
from gaussib._files.guards import reading, require_memory
from gaussib._files.layout import Row, find_layout, sample, transposed
from gaussib._files.table import ReadOptions, Table

_MEMORY_PER_BYTE = 40
_ROWS_OF_A_TABLE = 10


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
        sheets = {
            name: _rows(book.get_sheet_by_name(name, load_merged_cells=False)) for name in chosen
        }
    name = _sheet_with_data(sheets)
    layout = find_layout(sample(sheets[name]), options)
    data = [row for row in sheets[name] if row.number >= layout.first_row]
    return Table(
        layout.names,
        transposed(data, layout),
        row_number=lambda index: layout.first_row + index,
        decimal=layout.decimal,
        notes=layout.notes + ([f"read the sheet {name}"] if len(names) > 1 else []),
    )


def _rows(sheet: Any) -> list[Row]:
    top = 1 + (sheet.start or (0, 0))[0]
    return [
        Row(number, [cell if type(cell) is float else _cell(cell) for cell in cells])
        for number, cells in enumerate(sheet.to_python(), top)
    ]


def _cell(value: Any) -> Cell:
    return float(value) if type(value) is int else str(value).strip()


def _sheet_with_data(sheets: dict[str, list[Row]]) -> str:
    """The one sheet that holds a table of numbers, whatever notes stand beside it."""
    if len(sheets) == 1:
        return next(iter(sheets))
    tables = [
        name
        for name, rows in sheets.items()
        if sum(Kind.NUMBER in map(kind_of, row.cells) for row in sample(rows)) >= _ROWS_OF_A_TABLE
    ]
    if len(tables) != 1:
        raise ValueError(f"choose a sheet with --sheet: {listed(tables or list(sheets))}")
    return tables[0]
