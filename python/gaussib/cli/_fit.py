"""`gaussib fit`: from recordings in files to their bottleneck."""

from argparse import Namespace
from functools import partial

import gaussib as gb
from gaussib._display import listed
from gaussib._files.recording import Recording, Selection, read_recording
from gaussib._files.table import ReadOptions
from gaussib._recordings.series import Trials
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
    try:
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
    except ValueError as error:
        if not str(error).startswith("too few windows"):
            raise
        gaps = next((f" ({note})" for note in notes if "gaps:" in note), "")
        hint = "; --time none ignores jumps" if "jump" in gaps else ""
        raise ValueError(f"{error}{gaps}{hint}") from None
    title = listed([path.name for path in options.files], 3)
    title += f": past {options.past}, future {options.future}, lag {options.lag}"
    report(ib, options, title, notes, (name, partial(write_code, recordings)))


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
