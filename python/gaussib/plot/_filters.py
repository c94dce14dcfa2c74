"""Filters against time, and against time and space."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from gaussib._arguments import Array, integer, real_array
from gaussib._bottleneck import Bottleneck, one_problem
from gaussib.plot._style import (
    COLOURS,
    GREY,
    Axes,
    add_legend,
    canvas,
    explain_blank,
    literal,
    shortened,
    whole_numbers,
)

DASHES = ("-", "--", ":", "-.")
_SECONDS = {"years": 31_556_952, "months": 2_629_746, "days": 86_400, "h": 3600, "min": 60, "s": 1}
_MOST_NAMES = 48
_MOST_VARIABLES = 4096  # Beyond, Σx is too large to form for the sake of its diagonal.


def filters(
    source: Any,
    *,
    ax: Axes | None = None,
    modes: int = 3,
    channel: int | str | None = None,
    dt: float | None = None,
    time_unit: str | None = None,
    labels: Sequence[str] | None = None,
    **style: Any,
) -> Axes:
    """Temporal filters against lag, a colour for each mode and a dash for each channel.

    Several channels of a result are drawn per standard deviation, since their units may differ.

    Args:
        source: A `Bottleneck`, anything else with `filters`, or an array that is (past,),
            (modes, past) or (modes, past, channels), newest sample first.
        modes: How many leading filters to draw.
        channel: The one channel to draw, by index or name. Needed above four channels.
        dt: The time between samples, in `time_unit`; by default the recording's own.
        labels: The filters' names in the legend.
        style: Passed to `Axes.plot`.
    """
    dt, time_unit = _step(source, dt, time_unit)
    weights = _leading(source, modes)
    weights = weights.reshape(*weights.shape[:2], int(np.prod(weights.shape[2:])))
    weights, unit = _comparable(source, weights) if channel is None else (weights, "unit")
    count, past, channels = weights.shape
    names = getattr(source, "channels", None) or [f"channel {i}" for i in range(channels)]
    drawn = range(channels) if channel is None else [_channel_index(channel, names)]
    if len(drawn) > len(DASHES):
        raise ValueError(f"found {channels} channels; choose one with channel=, or use space_time")
    if labels is not None and len(labels) < count:
        raise ValueError(f"labels must name {count} filters; found {len(labels)}")
    ax = canvas(ax)
    first = sum(line.get_gid() == "filter" for line in ax.lines)
    if not first:
        ax.axhline(0, color="0.85", lw=1, zorder=0)
    if not count:
        explain_blank(ax)
    crossed = count > 1 and len(drawn) > 1  # The legend then lists colours and dashes apart.
    for mode in range(count):
        title = f"mode {mode + 1}" if labels is None else labels[mode]
        colour = COLOURS[(first + mode) % len(COLOURS)]
        for order, (index, dash) in enumerate(zip(drawn, DASHES, strict=False)):
            name = title if channels == 1 or crossed else f"{title}, {shortened(names[index])}"
            look: Any = {"color": colour, "linestyle": dash, "marker": "." if past <= 32 else ""}
            look["label"] = None if crossed and order else literal(name)
            line = ax.plot(dt * np.arange(past), weights[mode, :, index], **look)[0]
            line.set(gid=None if order else "filter", **style)
    for name, dash in zip(names if crossed else (), DASHES, strict=False):
        ax.plot([], [], color=GREY, linestyle=dash, label=literal(shortened(name)))
    _label_lags(ax, dt, time_unit)
    ax.set_ylabel(f"weight (per {unit} of input)")
    add_legend(ax)
    return ax


def space_time(
    source: Any,
    *,
    ax: Axes | None = None,
    modes: int = 3,
    dt: float | None = None,
    time_unit: str | None = None,
) -> Axes:
    """Filters as an image, with lag across and a band for each mode, scaled to its own peak.

    `source` is as for `filters`. Within a band, (modes, past, channels) has a row for each
    channel, and (modes, past, height, width) has a picture for each lag.
    """
    dt, time_unit = _step(source, dt, time_unit)
    weights, unit = _comparable(source, _leading(source, modes))
    count, past, height = weights.shape[:3]
    ax = canvas(ax)
    _label_lags(ax, dt, time_unit)
    if not weights.size:
        explain_blank(ax)
        return ax
    pictures = weights.ndim == 4
    peaks = np.abs(weights).reshape(count, -1).max(axis=1).reshape(-1, 1, 1, 1)
    tiles = weights.reshape(count, past, height, -1) / np.where(peaks > 0, peaks, 1)
    width = tiles.shape[-1]
    image = ax.imshow(
        tiles.transpose(0, 2, 1, 3).reshape(count * height, past * width),
        cmap="RdBu_r",
        vmin=-1,
        vmax=1,
        extent=(-dt / 2, dt * (past - 0.5), count + 0.5, 0.5),
        aspect=dt * height / width if pictures else "auto",
        interpolation="nearest",
    )
    for mode in range(1, count):
        ax.axhline(mode + 0.5, color="black", lw=1)
    for lag in range(1, past if pictures else 0):
        ax.axvline(dt * (lag - 0.5), color="black", lw=1)
    ax.set_yticks(range(1, count + 1), [f"mode {mode + 1}" for mode in range(count)])
    if height > 1 and not pictures:
        names = getattr(source, "channels", None) or [str(i) for i in range(height)]
        named = np.arange(0, height, math.ceil(count * height / _MOST_NAMES))
        rows = 0.5 + np.add.outer(np.arange(count), (named + 0.5) / height).ravel()
        texts = [literal(shortened(names[i])) for i in named] * count
        size = "x-small" if 2 * len(rows) <= _MOST_NAMES else 5
        ax.secondary_yaxis("right").set_yticks(rows, texts, fontsize=size)
    ax.figure.colorbar(image, ax=ax, label=f"weight per {unit} (share of the peak)")
    return ax


def _step(source: Any, dt: float | None, unit: str | None) -> tuple[float, str]:
    """What was given, or else the recording's step, in a unit that suits it."""
    ib = getattr(source, "_bottleneck", source)
    if dt is not None or unit is not None or getattr(ib, "dt", None) is None:
        return 1 if dt is None else dt, unit or "samples"
    if ib.time_unit != "s":
        return ib.dt, ib.time_unit
    unit = next((name for name, size in _SECONDS.items() if ib.dt > 0.95 * size), "ms")
    return ib.dt / _SECONDS.get(unit, 1e-3), unit


def _comparable(source: Any, weights: Array) -> tuple[Array, str]:
    """Weights of several channels per standard deviation, if that is known; and their unit."""
    ib = getattr(source, "_bottleneck", source)
    several = weights.ndim == 3 and weights.shape[2] > 1 and len(weights) > 0
    if not (several and isinstance(ib, Bottleneck) and weights[0].size <= _MOST_VARIABLES):
        return weights, "unit"
    return weights * np.sqrt(np.diag(ib.cov_x)).reshape(weights.shape[1:]), "SD"


def _leading(source: Any, modes: int) -> Array:
    """(modes, past, channels) or (modes, past, height, width)."""
    modes = integer("modes", modes, 1)
    if isinstance(source, Bottleneck):
        count = min(modes, one_problem(source).correlations.size)
        return source._unstack(source.leading_vectors(count))
    if hasattr(source, "_bottleneck"):
        one_problem(source._bottleneck)
    weights = np.atleast_2d(real_array("source", getattr(source, "filters", source)))
    if weights.ndim > 4:
        raise ValueError(f"filters must have at most 4 axes; found shape {weights.shape}")
    return np.atleast_3d(weights)[:modes]


def _channel_index(channel: int | str, names: Sequence[str]) -> int:
    if isinstance(channel, str) and channel in names:
        return names.index(channel)
    if isinstance(channel, str) or not -len(names) <= integer("channel", channel) < len(names):
        raise ValueError(f"channel must be one of {len(names)} names or indices; found {channel!r}")
    return channel


def _label_lags(ax: Axes, dt: float, time_unit: str) -> None:
    if dt == 1:
        ax.xaxis.set_major_locator(whole_numbers())
    ax.set_xlabel(literal(f"time before the present ({time_unit})"))
