"""Streams that were saved in mid-trial, one for each part of the saved moments.

Run this module to add the files that are missing for the format that the installed gaussib writes.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np

import gaussib as gb

SAVED = Path(__file__).parents[1] / "saved"
RESUMED_AT = 70  # rows of the last trial
SCREENED_TO = 600


class Stream(NamedTuple):
    windows: dict
    trials: list
    targets: list | None = None
    weights: list | None = None


def waves(length, channels, phase):
    """The same on every machine and NumPy, and of full rank."""
    t = np.arange(length)[:, None] + 1000 * phase
    c = np.arange(channels)
    return 3 + c + np.sin(0.4 * t + c) + np.sin(t * t * (0.37 + 0.11 * c) % 17)


def streams():
    gapped = waves(200, 2, 1)
    gapped[[30, 31, RESUMED_AT - 2], [0, 1, 1]] = np.nan
    loud_start = waves(150, 1, 2)
    loud_start[0] = 1e5
    many = [waves(12 + i % 5, 2, i) for i in range(300)] + [waves(100, 2, 300)]
    return {
        "target": Stream(
            {"past": 3, "future": 2, "lag": -1},
            [waves(90, 2, 3), waves(120, 2, 4)],
            [waves(90, 3, 5), waves(120, 3, 6)],
        ),
        "gap": Stream({"past": 4, "future": 3, "lag": 1}, [gapped]),
        "weights": Stream(
            {"past": 2, "future": 2, "lag": 1, "blocks": 5},
            many,
            weights=[1 + i % 3 for i in range(len(many))],
        ),
        "long_lag": Stream({"past": 2, "future": 3, "lag": 25}, [waves(160, 3, 7)]),
        "short_lag": Stream({"past": 6, "future": 6, "lag": 3}, [waves(160, 1, 8)]),
        "paired": Stream(
            {"past": 1, "future": 1, "lag": 0}, [waves(130, 3, 9)], [waves(130, 2, 10)]
        ),
        "loud_start": Stream({"past": 3, "future": 3, "lag": 1}, [loud_start]),
    }


def begun(stream):
    """With every sample kept, as in format 1, so that none waits for the screen."""

    def cut(trials):
        return None if trials is None else [*trials[:-1], trials[-1][:RESUMED_AT]]

    moments = gb.Moments(**stream.windows, outliers="keep")
    return moments.add(cut(stream.trials), cut(stream.targets), weights=stream.weights)


def spoilt_stream():
    """With outliers among the rows that are summed, that wait for the screen, and that follow."""
    z = waves(1000, 2, 11)
    z[[100, 300, 590, 900], [0, 1, 0, 1]] = 1e4, -9999, 1e4, 0.125
    return z


def screened():
    return gb.Moments(past=3, future=2, missing=0.125).add(spoilt_stream()[:SCREENED_TO])


if __name__ == "__main__":
    from gaussib._state import FORMAT_VERSION

    folder = SAVED / f"format-{FORMAT_VERSION}" / "streams"
    folder.mkdir(parents=True, exist_ok=True)
    for name, stream in streams().items():
        if not (path := folder / f"{name}.npz").exists():
            begun(stream).save(path)
    if not (path := folder / "screened.npz").exists():
        screened().save(path)
