"""Writes the code's time series, a row for each window, dated by its newest sample."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from gaussib._arguments import Array
from gaussib._display import printable
from gaussib._encoder import Encoder
from gaussib._series.cells import is_value
from gaussib._series.recording import Recording
from gaussib._series.trials import as_trials
from gaussib.cli._report import CODE_ARRAY, CODE_TABLE

Files = list[tuple[Path, Recording]]
_CHUNK_ROWS = 1 << 15


def code_name(files: Files) -> str:
    """One .npy of a single stretch may be of any size, which text would not suit."""
    path, first = files[0]
    lone = len(files) == 1 and len(first.trials) == 1
    return CODE_ARRAY if lone and path.suffix.lower() == ".npy" else CODE_TABLE


def write_code(files: Files, encoder: Encoder, file: BinaryIO) -> None:
    if code_name(files) == CODE_ARRAY:
        _write_array(files[0][1].trials[0], encoder, file)
    else:
        _write_table(files, encoder, file)


def _chunks(trial: Array, encoder: Encoder) -> Iterator[tuple[slice, Array]]:
    """The samples at which windows end, and those windows' code."""
    lead = encoder.filters.shape[1] - 1
    for start in range(lead, len(trial), _CHUNK_ROWS):
        stop = start + _CHUNK_ROWS
        yield slice(start, stop), encoder.transform(trial[start - lead : stop])


def _write_array(trial: Array, encoder: Encoder, file: BinaryIO) -> None:
    shape = len(trial) - encoder.filters.shape[1] + 1, encoder.dimension
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    np.lib.format.write_array_header_1_0(file, header)
    for _, code in _chunks(trial, encoder):
        file.write(np.ascontiguousarray(code, "<f8").data)


def _write_table(files: Files, encoder: Encoder, file: BinaryIO) -> None:
    clocks = [r.timeline.clock for _, r in files if r.timeline.clock is not None]
    timed = len(clocks) == len(files)
    several = sum(len(recording.trials) for _, recording in files) > 1
    names = ["file"] * (len(files) > 1) + ["trial"] * several
    names += [clocks[0].name if timed else "sample"]
    names += [f"code {i + 1}" for i in range(encoder.dimension)]
    numbers = ",%.10g" * encoder.dimension + "\n"
    file.write((",".join(map(_field, names)) + "\n").encode())
    for number, (path, recording) in enumerate(files):
        trials = as_trials(recording, names=encoder.channels)
        for index, (trial, rows) in enumerate(zip(trials, recording.rows, strict=True)):
            labels = [_field(printable(str(path)))] * (len(files) > 1) + [str(index + 1)] * several
            line = "".join(f"{label}," for label in labels).replace("%", "%%") + "%s" + numbers
            for ends, code in _chunks(trial, encoder):
                stamps = _stamps(clocks[number].cells, rows[ends]) if timed else rows[ends]
                lines = [line % row for row in zip(stamps, *code.T.tolist(), strict=True)]
                file.write("".join(lines).encode())


def _stamps(cells: Any, rows: Array) -> Any:
    """As the file spells them, with any time zone."""
    if isinstance(cells, list):
        return [_field(cells[row]) for row in rows]
    if not isinstance(cells, np.ndarray):
        chosen = cells.take(rows)
        return map(_field, map(str, chosen.to_pylist()))
    chosen = cells.reshape(-1, cells.shape[-1])[0, rows]
    return chosen.astype(str) if chosen.dtype.kind in "Mm" else map(_field, chosen.tolist())


def _field(cell: str | float) -> str:
    """One CSV field, which a spreadsheet will not run as a formula."""
    if not isinstance(cell, str):
        return str(cell).removesuffix(".0")
    if cell.lstrip().startswith(("=", "+", "-", "@")) and not is_value(cell):
        cell = f"'{cell}"
    return '"{}"'.format(cell.replace('"', '""')) if re.search(r'[",\r\n]', cell) else cell
