"""CSV, TSV and whitespace tables. The first rows show the layout, and pyarrow parses the rest."""

import csv
import mmap
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from gaussib._core import memory_limit
from gaussib._display import counted
from gaussib._io.guards import reading, require_memory
from gaussib._io.layout import BODY_COLUMNS, Layout, ReadOptions, Row, body_of, find_layout, sample
from gaussib._series.cells import MISSING, is_value
from gaussib._series.table import Table

_SPACES, _UNIT_SEPARATOR = " ", "\x1f"
_DELIMITERS = ("\t", ";", "|", ",", _SPACES)
_COMPRESSIONS = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zst": "zstd"}
_MEMORY_PER_BYTE = 8
_GLANCE = 1 << 16  # bytes
_COMMENT = re.compile(r"\s*(?:#(?![A-Z][A-Z/0]+[!?]|N/A|(?:##+|\d+)[,;\t])|%|@(?= |TYPE))")
_LINE = re.compile(rb"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")


def read_text(path: Path, options: ReadOptions) -> Table:
    try:
        data = _as_utf8(path, options.encoding)
        delimiter = options.delimiter or _find_delimiter(data, options)
        ending = data[-_GLANCE:].splitlines(keepends=True)[len(data) > _GLANCE :]
        tail = (next(_rows([line.decode()], delimiter)) for line in reversed(ending))
        layout = find_layout(sample(_rows(_lines(data), delimiter)), tail, options, delimiter)
        start = next(islice(_LINE.finditer(data), layout.first_row - 1, None)).start()
        end = len(data) - sum(map(len, ending[len(ending) - layout.last_rows :]))
        return _table(memoryview(data)[start:end], delimiter, layout, options)
    except UnicodeError:
        raise ValueError(
            f"it is not {options.encoding} text; name its encoding, as in encoding='cp1252' or "
            "encoding='utf-16'"
        ) from None
    except csv.Error as error:
        raise ValueError(f"it is not a table of text: {error}") from None


def _as_utf8(path: Path, encoding: str) -> Any:
    import lzma

    import pyarrow as pa

    if kind := _COMPRESSIONS.get(path.suffix.lower()):
        data: Any = bytearray()
        with path.open("rb") as raw, reading(f"compressed by {kind}"):
            unpack = lzma.open if kind == "xz" else partial(pa.input_stream, compression=kind)
            file = unpack(raw)
            while _MEMORY_PER_BYTE * len(data) < memory_limit() and (part := file.read(1 << 22)):
                data += part
        require_memory(_MEMORY_PER_BYTE * len(data) + 1)
    else:
        require_memory((size := path.stat().st_size) * _MEMORY_PER_BYTE)
        with path.open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) if size else b""
    start = data[:_GLANCE].decode(encoding, "replace")
    if data[:2] not in (b"\xff\xfe", b"\xfe\xff") and len(re.findall("[\0-\b]", start)) > 2:
        raise ValueError("it is a binary file, of a format that gaussib does not read")
    return data if encoding.lower() in ("utf-8", "utf8") else str(data, encoding).encode()


def _table(body: Any, delimiter: str, layout: Layout, options: ReadOptions) -> Table:
    """Irregular rows are first written again as regular ones."""
    numbers: Any = range(layout.first_row, layout.first_row + len(body) + 1)
    parsed, width = None, len(layout.names)
    with suppress(ValueError):
        text = _squeezed(body) if delimiter == _SPACES else body
        parsed = _parse(text, delimiter, layout, options)
    if parsed is None or _hides_irregular_rows(parsed):
        numbers, lines, comments = [], [], []
        for row in _rows(_lines(body), delimiter, layout.first_row):
            if row.comment:
                comments.append(row.number)
            elif row.cells or width == 1:  # Only there is a blank line a missing value.
                numbers.append(row.number)
                lines.append(_UNIT_SEPARATOR.join(row.padded(width)).replace("\n", " ") + "\n")
        if comments:
            layout.notes.append(
                f"skipped {counted(len(comments), 'comment')}, from row {comments[0]}"
            )
        parsed = _parse("".join(lines).replace("\r", "").encode(), _UNIT_SEPARATOR, layout, options)
    elif width > 1 and all(column.null_count for column in parsed.columns):
        is_filled = np.array([line != b"" for line in bytes(text).splitlines()])
        parsed, numbers = parsed.filter(is_filled), layout.first_row + np.flatnonzero(is_filled)
    table = Table.of_arrow(parsed)
    table.names, table.notes, table.row_numbers = layout.names, layout.notes, numbers
    table.decimal, table.semicolons = layout.decimal, delimiter == ";"
    return table


def _parse(text: Any, delimiter: str, layout: Layout, options: ReadOptions) -> Any:
    import pyarrow as pa
    import pyarrow.csv as arrow

    names = [str(i) for i in range(len(layout.names))]
    quote = delimiter != _UNIT_SEPARATOR and '"'
    return arrow.read_csv(
        pa.py_buffer(text),
        arrow.ReadOptions(column_names=names, block_size=max(1 << 20, 4096 * len(names))),
        arrow.ParseOptions(delimiter=delimiter, quote_char=quote, ignore_empty_lines=False),
        arrow.ConvertOptions(
            column_types={names[i]: pa.string() for i in layout.texts},
            null_values=[*MISSING, *options.missing],
            strings_can_be_null=True,
            decimal_point=layout.decimal or ".",
        ),
    )


def _hides_irregular_rows(parsed: Any) -> bool:
    """A comment, a quotation that is not plain, or bytes that are no text."""
    texts = [column for column in parsed.columns if column.type == "string"]
    if any(column.type == "binary" for column in parsed.columns):
        return True
    if not texts:
        return False
    from pyarrow import compute

    found = (compute.match_substring_regex(column, r'^\s*[#%@"]|[\r\n]') for column in texts)
    return any(compute.any(each).as_py() for each in found)


def _squeezed(body: Any) -> Any:
    """With one space between cells, and none around them."""
    codes = np.frombuffer(body, np.uint8)
    kept = (codes != ord(" ")) & (codes != ord("\t"))
    kept[:-1] |= codes[1:] > ord(" ")
    return codes[kept].tobytes().replace(b"\t", b" ").replace(b"\n ", b"\n").lstrip(b" ")


def _lines(data: Any) -> Iterator[str]:
    return (line[0].decode().removeprefix("\ufeff") for line in _LINE.finditer(data))


def _rows(lines: Iterable[str], delimiter: str, first: int = 1) -> Iterator[Row]:
    """Each record with the number of its first line. A comment is split without its mark."""
    starts: list[tuple[int, bool]] = []

    def prepared() -> Iterator[str]:
        for number, line in enumerate(lines, first):
            mark = None if starts else _COMMENT.match(line)
            starts.append((number, mark is not None))
            if mark:
                line = line[mark.end() :].lstrip("#%! ").replace('"', "")
            yield " ".join(line.split()) if delimiter == _SPACES else line

    for record in csv.reader(prepared(), delimiter=delimiter, skipinitialspace=True):
        cells = list(map(str.strip, record))
        number, comment = starts[0]
        if len(starts) > 1 and "".join(cells).count(delimiter) >= (len(starts) - 1) * 2 > 2:
            raise ValueError(f"row {number} opens a quotation that runs over the rows below it")
        starts.clear()
        yield Row(number, [] if cells == [""] else cells, comment)


def _find_delimiter(data: Any, options: ReadOptions) -> str:
    """The one under which most of the text reads as numbers and dates."""
    words = str.maketrans(',;|"', "    ")
    rows = (
        Row(0, [*line.translate(words).split(), line.rstrip("\r\n")], bool(_COMMENT.match(line)))
        for line in _lines(data)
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
        return next((mark for mark in found if mark != _SPACES and not one_column), "\t")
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
            "give decimal=',' if it is one"
        )
    return False
