"""Parquet files and large text tables, through pyarrow."""

import codecs
import os
from pathlib import Path
from typing import Any

import numpy as np

from gaussib._arguments import Array
from gaussib._extras import require
from gaussib._files.cells import MISSING
from gaussib._files.layout import Layout
from gaussib._files.table import Cells, ReadOptions, Table
from gaussib._io.guards import reading, require_memory


def read_parquet(path: Path, options: ReadOptions) -> Table:
    parquet = require("pyarrow.parquet", "tables")
    with path.open("rb") as file:
        with reading("a Parquet file"):
            source = parquet.ParquetFile(file)
        require_memory(16 * source.metadata.num_rows * source.metadata.num_columns)
        with reading("a Parquet file"):
            table = source.read()
    # pandas stores an index without a name last; in its other formats it comes first.
    unnamed = [name.startswith("__index_level_") for name in table.column_names]
    table = table.select(sorted(range(len(unnamed)), key=lambda i: not unnamed[i]))
    names = [""] * sum(unnamed) + table.column_names[sum(unnamed) :]
    with reading("a Parquet file"):
        columns, array = _columns(table)
    return Table(names, columns, decimal=options.decimal, array=array)


def read_delimited(
    path: Path, encoding: str, delimiter: str, layout: Layout
) -> tuple[list[Cells], Array]:
    """Raises a ValueError at any row that is not regular."""
    import pyarrow as pa
    from pyarrow import csv

    names = [str(i) for i in range(len(layout.names))]
    undecided = layout.decimal is None and delimiter == ";"
    read = csv.ReadOptions(
        skip_rows=layout.first_row - 1,
        column_names=names,
        encoding="utf8" if codecs.lookup(encoding).name.startswith("utf-8") else encoding,
        block_size=max(1 << 20, 4096 * len(names)),
    )
    parse = csv.ParseOptions(delimiter=delimiter, ignore_empty_lines=len(names) > 1)
    convert = csv.ConvertOptions(
        column_types=dict.fromkeys(names if undecided else [], pa.string()),
        null_values=list(MISSING - {""} if delimiter == " " else MISSING),
        true_values=[],
        false_values=[],
        decimal_point=layout.decimal or ".",
    )
    with pa.memory_map(os.fsencode(path)) as file:
        table = csv.read_csv(file, read, parse, convert)
    if any(pa.types.is_binary(column.type) for column in table.columns):
        raise ValueError("undecodable text")
    columns, array = _columns(table)
    texts = [column for column in columns if isinstance(column, list)]
    if delimiter == " " and any("" in column for column in texts):
        raise ValueError("a run of spaces")
    if any("\n" in "".join(column) for column in texts):
        raise ValueError("a cell of several lines")
    if isinstance(columns[0], list) and "\n#" in "\n".join(["", *columns[0]]):
        raise ValueError("a comment")
    return columns, array


def _columns(table: Any) -> tuple[list[Cells], Array]:
    """The columns, and one array that holds those of numbers, so that they need no second copy."""
    block = np.empty((table.num_columns, table.num_rows))
    return [_cells(column, row) for column, row in zip(table.columns, block, strict=True)], block.T


def _cells(column: Any, row: Array) -> Cells:
    from pyarrow import types

    kind = column.type
    if types.is_decimal(kind):
        return _cells(column.cast("float64"), row)
    if types.is_null(kind):
        row[:] = np.nan
        return row
    if types.is_floating(kind) or types.is_integer(kind) or types.is_duration(kind):
        letter = "f" if types.is_floating(kind) else "u" if types.is_unsigned_integer(kind) else "i"
        return _array(column, letter, row)
    if types.is_timestamp(kind):
        return _array(column, "i", row.view(f"datetime64[{kind.unit}]"))
    if types.is_date32(kind):
        return _array(column, "i", row.view("datetime64[D]"))
    return ["" if cell is None else str(cell).strip() for cell in column.to_pylist()]


def _array(column: Any, letter: str, out: Array) -> Array:
    """As `to_numpy`, which would import pandas and take longer than reading most files."""
    start = 0
    for chunk in filter(len, column.chunks):
        valid, data = chunk.buffers()
        part, end = out[start : start + len(chunk)], chunk.offset + len(chunk)
        part[:] = np.frombuffer(data, f"{letter}{column.type.bit_width // 8}", end)[chunk.offset :]
        if chunk.null_count:
            bits = np.unpackbits(np.frombuffer(valid, np.uint8), count=end, bitorder="little")
            part[bits[chunk.offset :] == 0] = None
        start += len(chunk)
    return out
