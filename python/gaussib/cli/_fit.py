"""`gaussib fit`: from recordings in files to their bottleneck."""

import warnings
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import gaussib as gb
from gaussib._display import listed
from gaussib._files.recording import Recording, read_recording
from gaussib._files.selection import Selection
from gaussib._files.table import ReadOptions
from gaussib._series.trials import Trials
from gaussib.cli._code import code_name, write_code
from gaussib.cli._parser import DELIMITERS
from gaussib.cli._report import check_output, report

_SAME_STEP = 0.85  # February is 0.9 of January.


def run(options: Namespace) -> None:
    recordings = _read(options)
    name = code_name(recordings)
    check_output(options, options.files, name)
    first, several = recordings[0], len(recordings) > 1
    notes = [f"{r.path}: {note}" if several else note for r in recordings for note in r.notes]
    series = [trial for r in recordings for trial in r.trials]
    targets = [trial for r in recordings for trial in r.targets or ()]
    with _in_terms_of(recordings, notes):
        ib = gb.fit(
            Trials(series, "the recording", tuple(first.channels)),
            Trials(targets, "the target", tuple(first.target_channels)) if targets else None,
            past=options.past,
            future=options.future,
            lag=options.lag,
            modes=options.modes,
            correct=options.correct,
            shrinkage=options.shrinkage,
            copula=options.copula,
        )
    title = listed([path.name for path in options.files], 3)
    title += f": past {options.past}, future {options.future}, lag {options.lag}"
    report(ib, options, title, notes, (name, partial(write_code, recordings)))


@contextmanager
def _in_terms_of(recordings: list[Recording], notes: list[str]) -> Iterator[None]:
    """Has the library's complaints name the files' own rows."""
    try:
        with warnings.catch_warnings(record=True) as caught:
            yield
    except ValueError as error:
        gaps = next((note for note in notes if "gaps:" in note), None)
        if gaps is None or not str(error).startswith("too few windows"):
            raise
        hint = "; --time none ignores jumps" if "jump" in gaps else ""
        raise ValueError(f"{error} ({gaps}){hint}") from None
    for warning in (each.message for each in caught):
        if isinstance(warning, gb.RecordingWarning) and warning.glitches:
            warning = gb.RecordingWarning(_glitches(recordings, warning))
        warnings.warn(warning, stacklevel=1)


def _glitches(recordings: list[Recording], warning: gb.RecordingWarning) -> str:
    trials = [(r, index) for r in recordings for index in range(len(r.trials))]
    rows: dict[Path, list[str]] = {}
    for trial, sample in warning.glitches:
        recording, index = trials[trial]
        rows.setdefault(recording.path, []).append(recording.place(index, sample))
    places = [f"row{'s' * (len(r) > 1)} {', '.join(r)} of {path}" for path, r in rows.items()]
    if more := warning.glitch_count - len(warning.glitches):
        places.append(f"{more:,} more")
    return (
        f"values in {' and '.join(places)} lie so far from the rest that they dominate a channel's "
        "variance. They were kept; if they are glitches, empty them or give --copula"
    )


def _read(options: Namespace) -> list[Recording]:
    reading = ReadOptions(
        encoding=options.encoding,
        delimiter=DELIMITERS.get(options.delimiter),
        decimal=options.decimal,
        header=options.header,
        sheet=options.sheet,
        variables=options.variable,
        transpose=options.transpose,
        total_bytes=sum(path.stat().st_size for path in options.files),
    )
    paired = (options.past, options.future, options.lag) == (1, 1, 0)
    selection = Selection(options.columns, options.target, options.exclude, options.time, paired)
    first, *others = (read_recording(path, reading, selection) for path in options.files)
    for other in others:
        if sorted(other.channels) != sorted(first.channels):
            raise ValueError(
                f"{other.path} has the channels {listed(other.channels)}, but {first.path} has "
                f"{listed(first.channels)}; name the shared ones with --columns"
            )
        if _differ_in_step(first, other):
            raise ValueError(
                f"{other.path} has a time step of {other.step:.4g}, but {first.path} one of "
                f"{first.step:.4g}; resample them alike, or give --time none to ignore it"
            )
        if other.channels != first.channels:
            order = [other.channels.index(name) for name in first.channels]
            other.trials = [trial[:, order] for trial in other.trials]
    return [first, *others]


def _differ_in_step(first: Recording, other: Recording) -> bool:
    if first.time is None or other.time is None or first.time.name != other.time.name:
        return False
    return 0 < min(first.step, other.step) < _SAME_STEP * max(first.step, other.step)
