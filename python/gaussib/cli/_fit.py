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

import gaussib as gb
from gaussib._display import listed
from gaussib._io.guards import naming
from gaussib._io.layout import ReadOptions
from gaussib._io.read import read_recording
from gaussib._series.recording import Recording
from gaussib._series.table import Choice
from gaussib._series.trials import as_trials
from gaussib.cli._code import Files, code_name, write_code
from gaussib.cli._parser import DELIMITERS
from gaussib.cli._report import check_output, report

_KEYWORD = re.compile(
    r"\b(time|trial|columns|target|keep|exclude|missing|flatten|header|decimal|encoding|sheet|"
    r"variable|transpose|noise_floor|centre)"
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
        if isinstance(warning, gb.RecordingWarning) and warning.glitches:
            warning = gb.RecordingWarning(_glitches(files, warning))
        warnings.warn(warning, stacklevel=1)


def _glitches(files: Files, warning: gb.RecordingWarning) -> str:
    trials = [(path, r, i, rows) for path, r in files for i, rows in enumerate(r.rows)]
    rows: dict[Path, list[str]] = {}
    for trial, sample in warning.glitches:
        path, recording, index, indices = trials[trial]
        place = f" of trial {index + 1}" * (len(recording.values.shape) > 2)
        rows.setdefault(path, []).append(f"{recording.row_numbers[indices[sample]]}{place}")
    places = [f"row{'s' * (len(r) > 1)} {', '.join(r)} of {path}" for path, r in rows.items()]
    if more := warning.glitch_count - len(warning.glitches):
        places.append(f"{more:,} more")
    return (
        f"values in {' and '.join(places)} lie so far from the rest that they dominate a channel's "
        "variance. They were kept; if they are glitches, empty them or give --copula"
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
