"""The information plane: relevance against rate."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gaussib._bottleneck import Bottleneck, one_problem
from gaussib.plot._style import GREY, Axes, add_legend, canvas, explain_blank, literal

_MARKERS = "sD^vPX*"


def curve(
    ib: Bottleneck,
    *,
    ax: Axes | None = None,
    points: Mapping[str, Any] | None = None,
    max_rate: float | None = None,
    critical: bool = True,
    label: str | None = None,
    **style: Any,
) -> Axes:
    """The optimal curve, with a dotted line at its limit I(X;Y).

    Args:
        points: Other codes by name, each a (rate, relevance) pair or an object with those
            attributes, such as a `Score` or an `Encoder`.
        max_rate: Where the curve ends, in bits; by default, where it has levelled off.
        critical: Mark where each mode becomes active.
        label: The curve's name in the legend, for several curves on one plot.
        style: Passed to `Axes.plot`.
    """
    optimum = one_problem(ib).curve()
    if max_rate is not None:
        optimum = ib.curve(rate=max_rate * np.linspace(0, 1, len(optimum.rate)) ** 2)
    ax = canvas(ax)
    alone = label is None
    name = "optimal" if alone else literal(label)
    colour = ax.plot(optimum.rate, optimum.relevance, label=name, **style)[0].get_color()
    if np.isfinite(ib.information):
        name = "I(X;Y)" if alone else "_limit"
        ax.axhline(ib.information, color=GREY if alone else colour, ls=":", lw=1, label=name)
    if not ib.information and alone and max_rate is None:
        ax.update_datalim([(0, 0), (1, 1)])
        ax.autoscale_view()
        explain_blank(ax)
    betas = ib.critical_betas
    betas = betas[np.isfinite(betas) & (betas <= optimum.beta[-1])]
    if critical and betas.size:
        onsets = ib.curve(beta=betas)
        name = "a mode turns on" if alone else "_onsets"
        dots: Any = {
            "color": colour,
            "mfc": "white",
            "ms": 5 if betas.size < 20 else 3,
            "zorder": 2.5,
        }
        ax.plot(onsets.rate, onsets.relevance, "o", label=name, **dots)
    for name, point in (points or {}).items():
        pair = (point.rate, point.relevance) if hasattr(point, "relevance") else point
        _points(*pair, ax=ax, label=name)
    return _finished(ax)


def points(
    rate: ArrayLike,
    relevance: ArrayLike,
    *,
    ax: Axes | None = None,
    rate_error: ArrayLike | None = None,
    relevance_error: ArrayLike | None = None,
    label: str | None = None,
    **style: Any,
) -> Axes:
    """Measured codes, in bits. The errors and `style` are passed to `Axes.errorbar`."""
    ax = canvas(ax)
    style = {"marker": _MARKERS[len(ax.containers) % len(_MARKERS)], "zorder": 3, **style}
    name = None if label is None else literal(label)
    x, y = np.ravel(rate), np.ravel(relevance)
    ax.errorbar(x, y, xerr=rate_error, yerr=relevance_error, fmt=" ", label=name, **style)
    return _finished(ax)


_points = points  # `curve` has an argument of this name.


def _finished(ax: Axes) -> Axes:
    ax.set_xlabel("rate I(X;T) (bits)")
    ax.set_ylabel("relevance I(T;Y) (bits)")
    add_legend(ax)
    return ax
