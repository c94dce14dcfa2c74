"""A reader turns a file into a table, and one interpreter turns any table into a recording."""

import math
import os
from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Any, Literal

import numpy as np

from gaussib._arguments import real_array
from gaussib._display import counted
from gaussib._extras import require
from gaussib._io import arrays
from gaussib._io.guards import naming, reading, require_file, require_memory
from gaussib._io.layout import ReadOptions
from gaussib._io.text import read_text
from gaussib._io.workbook import read_workbook
from gaussib._series import objects
from gaussib._series.cells import Kind
from gaussib._series.columns import complaint, parse_columns
from gaussib._series.interpret import interpret
from gaussib._series.recording import Recording
from gaussib._series.table import Choice, Key, Table

Keys = Key | Iterable[Key] | None


def read(
    source: Any,
    *,
    time: Key | Literal[False] | None = None,
    trial: Keys = None,
    columns: Keys = None,
    target: Keys = None,
    keep: Keys = None,
    exclude: Keys = None,
    missing: str | float | Iterable[str | float] | None = None,
    flatten: bool | None = None,
    header: int | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    variable: str | Iterable[str] | None = None,
    transpose: bool | None = None,
) -> Recording:
    """Reads a file, a table or a labelled array as channels, a clock and trials.

    Columns are given by name or by position from 0, singly or in a list.

    Args:
        time: The column that tells the time, or False to take the rows as evenly spaced.
        trial: The columns that tell the trials apart, or False if there are no trials.
        columns: The channels. By default, all numbers but the clock, the trials and the target.
        target: Columns to set apart as the result's `target`.
        keep: Columns that are channels, whatever they look like.
        exclude: Columns to leave out.
        missing: Numbers or texts that stand for a gap.
        flatten: Whether each row's columns are consecutive samples of one channel.
        header: The row of names in a file, from 1, or 0 for none.
        delimiter, decimal, encoding: Of a text file.
        sheet: Of a spreadsheet.
        variable: The arrays to take from a file that holds several.
        transpose: Whether time runs along each row.

    Raises:
        ValueError: If the file cannot be read, or it is not plain what a column means. The message
            names the option that settles it.
    """
    chosen = (_several(keys) for keys in (columns, target, keep, exclude))
    choice = Choice(time, trial is not False and _several(trial), *chosen, flatten)  # type: ignore[call-arg, arg-type]
    marks = tuple(map(str, _several(missing)))
    settings = header, delimiter, decimal, encoding, sheet, _several(variable), transpose, marks
    return read_recording(source, ReadOptions(*settings), choice)


def read_recording(source: Any, options: ReadOptions, choice: Choice) -> Recording:
    is_file = isinstance(source, str | os.PathLike)
    with naming(source) if is_file else nullcontext():
        if is_file:
            table = read_table(Path(source), options)
        elif objects.library_of(source):
            table = objects.table_of(source[list(options.variable)] if options.variable else source)
        else:
            is_plain = isinstance(source, np.ndarray) and not hasattr(source, "mask")
            array = source if is_plain else real_array("source", source)
            table = arrays.table_of_arrays({"": array}, options)
        table.missing = options.missing
        recording = interpret(table, choice)
        for side in filter(None, (recording, recording.target)):
            for mark in options.missing:
                with suppress(ValueError):  # The mark is text.
                    is_gap, values = side.values == float(mark), side.values
                    side.values = np.where(is_gap, np.nan, values)
            if is_file and not (table.labelled or str(source).lower().endswith(arrays.SUFFIXES)):
                recording.notes += _gaps(side)
        return recording


def read_table(path: Path, options: ReadOptions) -> Table:
    require_file(path)
    suffix = path.name.lower().removesuffix(".gz") if ".fif" in path.suffixes else path.name.lower()
    reader = _READERS.get(Path(suffix).suffix, read_text)
    table = reader(path, options)
    if table.row_numbers is Table.row_numbers:
        table.row_numbers = table.row_numbers[1:]
    if reader in (read_text, read_workbook, _read_parquet):
        if not table.columns or not len(table.columns[0]):
            raise ValueError("it has no rows of numbers")
        if options.transpose:
            matrix, names = numbers_of(table)
            return Table(names, list(matrix), matrix.T, notes=table.notes)
        if not any(table.names):
            options.require_time_first((len(table.columns[0]), len(table.names)))
    return table


def numbers_of(table: Table) -> tuple[Any, list[str]]:
    """A table that is a matrix, (rows, columns), and the labels of its rows."""
    columns = parse_columns(table)
    numeric = [column for column in columns if column.kind == Kind.NUMBER and not column.is_index]
    if not numeric:
        raise ValueError("it has no column of numbers")
    for column in numeric:
        if column.fault is not None:
            raise complaint(column, table, "correct the cell")
    labels = next((c.cells for c in columns if c.kind == Kind.TEXT), [""] * len(numeric[0].values))
    return np.array([column.values for column in numeric]).T, list(map(str, labels))


def _several(given: Any) -> tuple[Any, ...]:
    return () if given is None else (given,) if np.isscalar(given) else tuple(given)


def _gaps(recording: Recording) -> list[str]:
    """A note of the cells without a value. An infinite one is refused."""
    values = real_array("the table", recording.values[recording.timeline.rows])
    if np.isfinite(values).all():
        return []
    infinite = np.isinf(values)
    marked = infinite if infinite.any() else np.isnan(values)
    row, column = np.unravel_index(np.argmax(marked), marked.shape)
    number = recording.row_numbers[np.concatenate(recording.rows)[row]]
    place = f"row {number}, column {recording.channels[column]!r}"
    if infinite.any():
        cell = str(values[row, column])
        raise ValueError(f"{place}: {cell!r} is infinite; give missing={cell!r} if it marks a gap")
    return [f"gaps: {counted(int(marked.sum()), 'cell')} without a value, first at {place}"]


def _read_arrays(path: Path, options: ReadOptions) -> Table:
    variables = arrays.read_arrays(path)
    if "__kind__" in variables:
        raise ValueError("it is a saved result and no recording; open it with load or solve")
    return arrays.table_of_arrays(variables, options)


def _read_parquet(path: Path, options: ReadOptions) -> Table:
    from pyarrow import parquet

    with path.open("rb") as file:
        with reading("a Parquet file"):
            source = parquet.ParquetFile(file)
        require_memory(16 * source.metadata.num_rows * source.metadata.num_columns)
        with reading("a Parquet file"):
            table = Table.of_arrow(source.read())
    table.decimal = options.decimal
    return table


def _read_netcdf(path: Path, options: ReadOptions) -> Table:
    with reading("a NetCDF file"):
        dataset = require("xarray", "netcdf").open_dataset(path.absolute())
    with dataset:
        if absent := [name for name in options.variable if name not in dataset]:
            raise ValueError(f"it has no variable {absent[0]!r}, but {[*dataset]}")
        chosen = dataset[list(options.variable or dataset)]
        require_memory(2 * chosen.nbytes)
        with reading("a NetCDF file"):
            chosen.load()
    return objects.of_xarray(chosen)


def _read_sound(path: Path, options: ReadOptions) -> Table:
    from scipy.io import wavfile

    require_memory(2 * path.stat().st_size)
    with reading("a WAV file"):
        rate, samples = wavfile.read(path)
        samples, dt = samples.reshape(len(samples), -1), 1 / rate
    return Table.of_channels([""] * samples.shape[1], samples, dt)


def _read_eeg(path: Path, options: ReadOptions) -> Table:
    mne = require("mne", "eeg")
    with reading("a recording that MNE reads"), mne.use_log_level("error"):
        try:
            data = mne.io.read_raw(path)
        except (TypeError, ValueError):  # It may hold epochs.
            data = (mne.read_epochs_eeglab if path.suffix == ".set" else mne.read_epochs)(path)
        sizes = len(data.ch_names), len(data.times), len(getattr(data, "events", "1"))
    require_memory(16 * math.prod(sizes))
    with reading("a recording that MNE reads"), mne.use_log_level("error"):
        return objects.of_mne(data)


_READERS: dict[str, Callable[[Path, ReadOptions], Table]] = {
    **dict.fromkeys(arrays.SUFFIXES, _read_arrays),
    **dict.fromkeys((".xlsx", ".xlsm", ".xls", ".ods"), read_workbook),
    **dict.fromkeys((".parquet", ".pq"), _read_parquet),
    **dict.fromkeys((".edf", ".bdf", ".fif", ".set", ".vhdr"), _read_eeg),
    **{".nc": _read_netcdf, ".nc4": _read_netcdf, ".wav": _read_sound},
}
