"""CSV, TSV and whitespace tables."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from gaussib._arguments import Array
from gaussib._display import counted
from gaussib._files.arrow import read_delimited
from gaussib._files.cells import is_value
from gaussib._files.layout import (
    BODY_COLUMNS,
    Layout,
    Row,
    body_of,
    columns_of,
    find_layout,
    sample,
)
from gaussib._files.table import Cells, ReadOptions, Table
from gaussib._io.guards import require_memory

WHITESPACE = " "
LARGE = 1 << 19
"""Bytes of text above which pyarrow, with its start-up time, is sooner done than `csv`."""
_NUMPY_LEAD = 8  # Up to this many times that, NumPy is sooner still with plain numbers.
_DELIMITERS = ("\t", ";", "|", ",", WHITESPACE)
_MEMORY_PER_BYTE = {"regular": 5, "irregular": 20}
_COMMENT = re.compile(r"\s*#(?![A-Z][A-Z/0]+[!?]|N/A|(?:##+|\d+)[,;\t])")


def read_text(path: Path, options: ReadOptions) -> Table:
    try:
        delimiter = options.delimiter or _find_delimiter(path, options)
        head = sample(_rows(_lines(path, options), delimiter))
        layout = find_layout(head, options, delimiter)
        table = Table(layout.names, [], layout.notes, layout.decimal, semicolons=delimiter == ";")
        require_memory(path.stat().st_size * _MEMORY_PER_BYTE["regular"])
        for parse in _parsers(max(options.total_bytes, path.stat().st_size)):
            with suppress(ValueError):
                table.columns, table.array = parse(path, options.encoding, delimiter, layout)
                table.row_number = _numbering(path, options, layout, len(table.array))
                return table
        require_memory(path.stat().st_size * _MEMORY_PER_BYTE["irregular"])
        return _read_row_by_row(table, _rows(_lines(path, options), delimiter), layout.first_row)
    except UnicodeError:
        raise ValueError(
            f"it is not {options.encoding.removesuffix('-sig')} text; if it is text, name its "
            "encoding, as in --encoding cp1252 or --encoding utf-16"
        ) from None
    except csv.Error as error:
        raise ValueError(f"it is not a table of text: {error}") from None


def _parsers(size: int) -> list[Callable[[Path, str, str, Layout], tuple[list[Cells], Array]]]:
    """The compiled ones. Each gives up on an irregular file, without naming the cause."""
    if size <= LARGE or not find_spec("pyarrow"):
        return [_read_numbers]
    return [read_delimited] if size > _NUMPY_LEAD * LARGE else [_read_numbers, read_delimited]


def _numbering(path: Path, options: ReadOptions, layout: Layout, rows: int) -> Callable[[int], int]:
    """From the index of a row that a compiled parser gave to its line."""

    @cache
    def numbers() -> Sequence[int]:
        breaks = np.count_nonzero(np.memmap(path, mode="r")[:-1] == ord("\n"))
        if breaks + 2 == layout.first_row + rows:
            return range(layout.first_row, layout.first_row + rows)
        lines = enumerate(_lines(path, options), 1)
        return [number for number, line in lines if number >= layout.first_row and line.strip()]

    if len(layout.names) > 1:
        return lambda index: numbers()[index]
    if numbers()[-1] >= layout.first_row + rows:
        raise ValueError("its blank lines are gaps, and were skipped")
    return lambda index: layout.first_row + index


def _read_numbers(
    path: Path, encoding: str, delimiter: str, layout: Layout
) -> tuple[list[Cells], Array]:
    if layout.decimal == "," or (layout.decimal is None and delimiter == ";"):
        raise ValueError("its points may not be decimal points")
    array = np.loadtxt(
        path,
        delimiter=None if delimiter == WHITESPACE else delimiter,
        skiprows=layout.first_row - 1,
        encoding=encoding,
        comments=None,
        ndmin=2,
    )
    if array.shape[1] != len(layout.names):
        raise ValueError("its width changes")
    return list(array.T), array


def _read_row_by_row(table: Table, rows: Iterable[Row], first_row: int) -> Table:
    width = len(table.names)
    below = [row for row in rows if row.number >= first_row]
    # A blank line is a missing value only where the table has a single column.
    data = [row for row in below if not row.comment and (row.cells or width == 1)]
    if comments := [row.number for row in below if row.comment]:
        table.notes.append(f"skipped {counted(len(comments), 'comment')}, from row {comments[0]}")
    table.columns, table.array = columns_of(data, width), None
    table.row_number = [row.number for row in data].__getitem__
    return table


def _lines(path: Path, options: ReadOptions) -> Iterator[str]:
    with path.open(encoding=options.encoding) as file:
        yield from file


def _rows(lines: Iterable[str], delimiter: str) -> Iterator[Row]:
    """Each record with the number of its first line. A comment is split without its mark."""
    starts: list[tuple[int, bool]] = []

    def prepared() -> Iterator[str]:
        for number, line in enumerate(lines, 1):
            mark = None if starts else _COMMENT.match(line)
            starts.append((number, mark is not None))
            if mark:
                line = line[mark.end() :].lstrip("# ").replace('"', "")
            yield " ".join(line.split()) if delimiter == WHITESPACE else line

    for record in csv.reader(prepared(), delimiter=delimiter, skipinitialspace=True):
        cells = list(map(str.strip, record))
        number, comment = starts[0]
        if len(starts) > 1 and "".join(cells).count(delimiter) >= (len(starts) - 1) * 2 > 2:
            raise ValueError(f"row {number} opens a quotation that runs over the rows below it")
        starts.clear()
        yield Row(number, [] if cells == [""] else cells, comment)


def _find_delimiter(path: Path, options: ReadOptions) -> str:
    """The one under which most of the text reads as numbers and dates."""
    words = str.maketrans(',;|"', "    ")
    rows = (
        Row(0, [*line.translate(words).split(), line.rstrip("\n")], bool(_COMMENT.match(line)))
        for line in _lines(path, options)
        if line.strip() and line.count('"') % 2 == 0
    )
    lines = [str(row.cells[-1]) for row in sample(rows) if not row.comment]
    later = lines[len(lines) // 2 :]
    found = [mark for mark in _DELIMITERS if any(mark in line for line in later)]

    def score(delimiter: str) -> int:
        rows = [row.cells for row in body_of(list(_rows(later[-8:], delimiter)))]
        cells = (cell for cells in rows if len(cells) > 1 for cell in cells[:BODY_COLUMNS])
        return sum(len(str(cell)) for cell in cells if is_value(cell))

    best = max(found, key=score, default=None)
    if best is None or not score(best):
        one_column = all(is_value(line.strip(' "')) for line in later)
        return next((mark for mark in found if mark != WHITESPACE and not one_column), "\t")
    return "\t" if best == "," and _has_decimal_commas(lines, options) else best


def _has_decimal_commas(lines: list[str], options: ReadOptions) -> bool:
    """Whether rows such as "12,5" are one column, rather than two of whole numbers."""
    numeric = [line for line in lines if re.fullmatch(r" *[-+]?\d+(,\d+([eE][-+]?\d+)?)? *", line)]
    if not numeric or not set(lines[len(lines) // 2 :]) <= set(numeric):
        return False
    if options.decimal is not None:
        return options.decimal == ","
    above = lines[: lines.index(numeric[0])]
    if above and "," in above[-1]:
        return False
    if any(re.search(r",0\d|-0,|,\d+[eE]|^[^,]*$", line) for line in numeric):
        return True
    if above:
        raise ValueError(
            f"{numeric[0]!r} under the one name {above[-1]!r:.40} may be one number or two; "
            "give --decimal , or --decimal ."
        )
    return False
