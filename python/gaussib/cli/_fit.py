"""`gaussib fit`: from recordings in files to their bottleneck."""

import re
import shlex
import warnings
from argparse import Namespace
from ast import literal_eval
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

import gaussib as gb
from gaussib._display import listed
from gaussib._io.guards import naming
from gaussib._io.layout import ReadOptions
from gaussib._io.read import read_recording
from gaussib._series.outliers import Outliers, channel_names, described
from gaussib._series.recording import Recording
from gaussib._series.table import Choice
from gaussib._series.trials import as_trials
from gaussib.cli._code import Files, code_name, write_code
from gaussib.cli._parser import DELIMITERS
from gaussib.cli._report import check_output, report

_KEYWORD = re.compile(
    r"\b(time|trial|columns|target|keep|exclude|missing|flatten|header|decimal|encoding|sheet|"
    r"variable|transpose|noise_floor|centre|outliers)"
    r"""=(True|False|-?\d+(?:\.\d+)?|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|(?= ))"""
)


def run(options: Namespace) -> None:
    files = _read(options)
    name = code_name(files)
    check_output(options, options.files, name)
    several = len(files) > 1
    notes = [f"{path}: {note}" if several else note for path, r in files for note in r.notes]
    with _in_terms_of(files, notes):
        ib = gb.fit(
            [recording for _, recording in files],
            [recording.target for _, recording in files] if options.target else None,
            past=options.past,
            future=options.future,
            lag=options.lag,
            modes=options.modes,
            correct=options.correct,
            shrinkage=options.shrinkage,
            copula=options.copula,
            noise_floor=options.noise_floor,
            groups=options.groups,
            centre=options.centre,
            outliers=options.outliers,
        )
    title = listed([path.name for path in options.files], 3)
    title += f": past {options.past}, future {options.future}, lag {options.lag}"
    report(ib, options, title, notes, (name, partial(write_code, files)))


@contextmanager
def _in_terms_of(files: Files, notes: list[str]) -> Iterator[None]:
    """Has the library's complaints name the files' own rows."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            yield
    except ValueError as error:
        gaps = next((note for note in notes if "gaps:" in note), None)
        if gaps is None or not str(error).startswith("too few windows"):
            raise ValueError(_KEYWORD.sub(_as_option, str(error))) from None
        hint = "; --time none ignores jumps" if "jump" in gaps else ""
        raise ValueError(f"{error} ({gaps}){hint}") from None
    for warning in (each.message for each in caught):
        if isinstance(warning, gb.RecordingWarning) and warning.outliers:
            warning = gb.RecordingWarning(_in_files(files, warning.outliers))
        warnings.warn(warning, stacklevel=1)


def _in_files(files: Files, outliers: Outliers) -> str:
    trials = [(path, r, i) for path, r in files for i in range(np.count_nonzero(r.is_first))]

    def place(trial: int, row: int) -> str:
        path, recording, index = trials[trial]
        within = f" of trial {index + 1}" * (len(recording.values.shape) > 2)
        return f"{recording.row_numbers[row]}{within}" + f" of {path}" * (len(files) > 1)

    first = files[0][1]
    names = channel_names(first.channels, first.target.channels if first.target else None)
    source = f" of {files[0][0]}" * (len(files) == 1)
    return (
        f"took rows{source} for gaps: {described(outliers, names, place)}. If they are data, give "
        f"--outliers keep"
    )


def _read(options: Namespace) -> Files:
    given: dict[str, Any] = vars(options) | {"delimiter": DELIMITERS.get(options.delimiter)}
    given |= {key: False for key in ("time", "trial") if given[key] in ("none", ["none"])}
    reading = ReadOptions(*(given[key] for key in ReadOptions._fields))
    choice = Choice.for_windows(options.past, options.future, options.lag)
    choice = choice._replace(**{key: given[key] for key in Choice._fields if key in given})
    files: Files = []
    try:
        for path in options.files:
            recording = read_recording(path, reading, choice)
            files.append((path, replace(recording, named=True)))
            _require_alike(*files[0], *files[-1])
        as_trials([recording for _, recording in files])
    except ValueError as error:
        raise ValueError(_KEYWORD.sub(_as_option, str(error))) from None
    return files


def _require_alike(first_path: Path, first: Recording, path: Path, other: Recording) -> None:
    if sorted(other.channels) != sorted(first.channels):
        raise ValueError(
            f"{path} has the channels {listed(other.channels)}, but {first_path} has "
            f"{listed(first.channels)}; name the shared ones with --columns"
        )
    with naming(path):
        if first.clock and other.clock:
            first.clock.then(other.clock)


def _as_option(keyword: re.Match[str]) -> str:
    """An option of `gaussib.read` or `fit` as the command line spells it."""
    name, value = keyword[1].replace("_", "-"), literal_eval(keyword[2] or "True")
    if value is False:
        return f"--{name} none" if name in ("time", "trial") else f"--no-{name}"
    text = shlex.quote(re.sub("^-", " -", str(value)))  # A dash would start another option.
    return f"--{name}" if value is True else f"--{name} {text}"
