"""CSV, TSV and whitespace tables."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.util import find_spec
from itertools import islice
from pathlib import Path

import numpy as np

from gaussib._files.arrow import read_delimited
from gaussib._files.cells import is_value
from gaussib._files.guards import require_memory
from gaussib._files.layout import Layout, Row, body_of, find_layout, sample, transposed
from gaussib._files.table import Cells, ReadOptions, Table

WHITESPACE = " "
LARGE_FILE = 1 << 20
"""Bytes above which pyarrow earns its start-up time."""
_NUMPY_LEAD = 8  # Up to this many times that, NumPy is still sooner done with plain numbers.
_DELIMITERS = ("\t", ";", "|", ",", WHITESPACE)
_MEMORY_PER_BYTE = {"fast": 4, "general": 20}
_COMMENT = re.compile(r"\s*(?:#(?![A-Z][A-Z/0]+[!?]|N/A)|```\w*)")


def read_text(path: Path, options: ReadOptions) -> Table:
    size = path.stat().st_size
    require_memory(size * _MEMORY_PER_BYTE["fast"])
    try:
        delimiter = options.delimiter or _find_delimiter(path, options)

        def rows() -> Iterator[Row]:
            return _rows(_lines(path, options.encoding), delimiter)

        head = sample(rows())
        layout = find_layout(head, options, commas=delimiter == ",")

        def data() -> Iterator[Row]:
            # A blank line is a missing value only where the table has a single column.
            blanks = len(layout.names) == 1
            below = (row for row in rows() if row.number >= layout.first_row and not row.comment)
            return (row for row in below if row.cells or blanks)

        columns = _read_fast(path, options, delimiter, layout)
        if columns is None:
            require_memory(size * _MEMORY_PER_BYTE["general"])
            columns = transposed(data(), layout)
    except UnicodeError:
        raise ValueError(
            f"it is not {options.encoding.removesuffix('-sig')} text; name its encoding, as in "
            "--encoding cp1252 or --encoding utf-16"
        ) from None
    except csv.Error as error:
        raise ValueError(f"it is not a table of text: {error}") from None
    return Table(
        layout.names,
        columns,
        row_number=lambda index: next(islice(data(), index, None)).number,
        decimal=layout.decimal,
        semicolons=delimiter == ";",
        in_block=True,
        notes=layout.notes,
    )


def _lines(path: Path, encoding: str) -> Iterator[str]:
    with path.open(encoding=encoding) as file:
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
        cells = [cell.strip() for cell in record]
        number, comment = starts[0]
        if len(starts) > 1 and "".join(cells).count(delimiter) >= (len(starts) - 1) * 2 > 2:
            raise ValueError(f"row {number} opens a quotation that runs over the rows below it")
        starts.clear()
        yield Row(number, [] if cells == [""] else cells, comment)


def _find_delimiter(path: Path, options: ReadOptions) -> str:
    """The one under which most of the text reads as numbers and dates."""
    lines = [
        row.cells[0]
        for row in sample(
            Row(0, [line.strip("\n"), *re.split(r"[\s,;|\"]+", line)], bool(_COMMENT.match(line)))
            for line in _lines(path, options.encoding)
            if line.strip() and line.count('"') % 2 == 0
        )
    ]
    heads = {}
    for delimiter in _DELIMITERS:
        if any(delimiter in str(line) for line in lines[len(lines) // 2 :]) or delimiter == " ":
            with suppress(ValueError, csv.Error):
                heads[delimiter] = sample(_rows(map(str, lines), delimiter))

    def score(delimiter: str) -> int:
        rows = [row.cells for row in body_of(heads[delimiter])[-16:] if len(row.cells) > 1]
        return sum(len(str(cell)) for cells in rows for cell in cells[:64] if is_value(cell))

    best = max(heads, key=score, default="\t")
    if best not in heads or not score(best):
        return next((mark for mark in heads if mark != WHITESPACE and not _is_one(lines)), "\t")
    if best == "," and _has_decimal_commas(heads[best], options):
        return "\t"
    return best


def _is_one(lines: list[str | float]) -> bool:
    """Whether each line is a single value."""
    return all(is_value(str(line).strip(' "')) for line in lines[len(lines) // 2 :])


def _has_decimal_commas(head: list[Row], options: ReadOptions) -> bool:
    """Whether rows such as "12,5" are one column, rather than two of whole numbers."""
    lines = [",".join(map(str, row.cells)) for row in head if not row.comment]
    numeric = [line for line in lines if re.fullmatch(r"[-+]?\d+(,\d+([eE][-+]?\d+)?)?", line)]
    if not numeric or not set(lines[len(lines) // 2 :]) <= set(numeric):
        return False
    if options.decimal is not None:
        return options.decimal == ","
    above = lines[: lines.index(numeric[0])]
    if above and "," in above[-1]:
        return False
    if any(re.search(r",0\d|^-0,|,\d+[eE]|^[^,]*$", line) for line in numeric):
        return True
    if above:
        raise ValueError(
            f"{numeric[0]!r} under the one name {above[-1]!r:.40} may be one number or two; "
            "give --decimal , or --decimal ."
        )
    return False


def _read_fast(
    path: Path, options: ReadOptions, delimiter: str, layout: Layout
) -> list[Cells] | None:
    """The columns of a regular file, or None to have the general reader take it or fault it."""
    size = path.stat().st_size
    readers = [_read_by_numpy]
    if size > LARGE_FILE and find_spec("pyarrow"):
        readers.insert(0 if size > _NUMPY_LEAD * LARGE_FILE else 1, read_delimited)
    for read in readers:
        with suppress(ValueError):
            return read(path, options.encoding, delimiter, layout)
    return None


def _read_by_numpy(path: Path, encoding: str, delimiter: str, layout: Layout) -> list[Cells]:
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
    if array.shape[1] == 1:
        lines = sum(1 for _ in _lines(path, encoding))
        if lines != layout.first_row - 1 + len(array):
            raise ValueError("its blank lines are gaps, and NumPy skips them")
    return list(array.T.copy())
