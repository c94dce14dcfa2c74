"""`gaussib movie`: from a video to the space-time filters of its patches."""

from argparse import Namespace

import gaussib as gb
from gaussib import movies
from gaussib.cli._report import check_output, report


def run(options: Namespace) -> None:
    check_output(options, [options.file])
    frames = movies.read(options.file, downscale=options.downscale)
    trials = movies.patches(frames, size=options.size, stride=options.stride, cuts=options.cuts)
    ib = gb.fit(
        trials,
        past=options.past,
        future=options.future,
        lag=options.lag,
        modes=options.modes,
        correct=options.correct,
        shrinkage=options.shrinkage,
        noise_floor=options.noise_floor,
        centre=options.centre,
    )
    count, height, width = frames.shape
    notes = [f"{count} frames of {width} x {height}, in patches of {options.size} x {options.size}"]
    title = f"{options.file.name}: past {options.past}, future {options.future}, lag {options.lag}"
    report(ib, options, title, notes, time_unit="frames")
