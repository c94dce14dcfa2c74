"""Writes the code's time series, a row for each window, dated by its newest sample."""

import csv
import io
from collections.abc import Iterator
from typing import Any, BinaryIO

import numpy as np

from gaussib._arguments import Array
from gaussib._display import printable
from gaussib._encoder import Encoder
from gaussib._files.cells import is_value
from gaussib._files.recording import Recording
from gaussib.cli._report import CODE_ARRAY, CODE_TABLE

_CHUNK_ROWS = 1 << 15


def code_name(recordings: list[Recording]) -> str:
    """One .npy of a single stretch may be of any size, which text would not suit."""
    first = recordings[0]
    lone = len(recordings) == 1 and len(first.trials) == 1
    return CODE_ARRAY if lone and first.path.suffix.lower() == ".npy" else CODE_TABLE


def write_code(recordings: list[Recording], encoder: Encoder, file: BinaryIO) -> None:
    if code_name(recordings) == CODE_ARRAY:
        _write_array(recordings[0].trials[0], encoder, file)
    else:
        _write_table(recordings, encoder, file)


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


def _write_table(recordings: list[Recording], encoder: Encoder, file: BinaryIO) -> None:
    times = [recording.time for recording in recordings if recording.time is not None]
    timed = len(times) == len(recordings)
    several = sum(len(recording.trials) for recording in recordings) > 1
    names = ["file"] * (len(recordings) > 1) + ["trial"] * several
    names += [times[0].name if timed else "sample"]
    names += [f"code {i + 1}" for i in range(encoder.dimension)]
    numbers = ",%.10g" * encoder.dimension + "\n"
    file.write((",".join(map(_field, names)) + "\n").encode())
    for recording in recordings:
        for index, trial in enumerate(recording.trials):
            labels = [_field(printable(str(recording.path)))] * (len(recordings) > 1)
            labels += [str(index + 1)] * several
            line = "".join(f"{label}," for label in labels).replace("%", "%%") + "%s" + numbers
            for ends, code in _chunks(trial, encoder):
                stamps = _stamps(recording, recording.rows[index][ends], timed)
                lines = [line % row for row in zip(stamps, *code.T.tolist(), strict=True)]
                file.write("".join(lines).encode())


def _stamps(recording: Recording, rows: range, timed: bool) -> Any:
    if not timed or recording.time is None:
        return rows
    cells = recording.time.cells
    if not isinstance(cells, np.ndarray):
        return [_field(cells[row]) for row in rows]
    chosen = cells[np.arange(rows.start, rows.stop, rows.step)]
    if chosen.dtype.kind == "M":
        return chosen.astype(str).tolist()
    return [str(time).removesuffix(".0") for time in chosen.tolist()]


def _field(cell: str | float) -> str:
    """One CSV field, which a spreadsheet will not run as a formula."""
    if not isinstance(cell, str):
        return str(cell).removesuffix(".0")
    if cell.lstrip().startswith(("=", "+", "-", "@")) and not is_value(cell):
        cell = f"'{cell}"
    text = io.StringIO()
    csv.writer(text).writerow([cell])
    return text.getvalue().removesuffix("\r\n")
