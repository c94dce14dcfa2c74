"""What all plots share."""

from typing import TYPE_CHECKING, Any, TypeAlias

from gaussib._display import printable
from gaussib._extras import require

if TYPE_CHECKING:
    from matplotlib.axes import Axes as Axes
else:
    Axes: TypeAlias = Any

COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
"""Okabe and Ito's palette for colour-blind readers, without its yellow, which is faint on white."""
GREY = "#707070"


def canvas(ax: Axes | None) -> Axes:
    """`ax` or new axes. Empty axes take the palette."""
    if ax is None:
        ax = require("matplotlib.pyplot", "plot").subplots(layout="constrained")[1]
    if not ax.has_data():
        ax.set_prop_cycle(color=COLOURS)
    return ax


def literal(text: object) -> str:
    """Users' text, which matplotlib then neither reads as a formula nor hides from a legend."""
    escaped = printable(str(text)).replace("$", r"\$")
    return f" {escaped}" if escaped.startswith("_") else escaped


def shortened(name: str, length: int = 24) -> str:
    """Long names tend to differ at their ends."""
    half = length // 2
    return name if len(name) <= length else f"{name[: half - 1]}…{name[-half:]}"


def explain_blank(ax: Axes, reason: str = "no modes") -> None:
    ax.text(0.5, 0.5, reason, color=GREY, ha="center", va="center", transform=ax.transAxes)


def plain_log_ticks(axis: Any) -> None:
    """2, 5, 10 and so on, where matplotlib's own labels would run into each other."""
    ticker = require("matplotlib.ticker", "plot")
    low, high = sorted(axis.get_view_interval())
    if high < 300 * low:
        narrow = high < 5 * low
        axis.set_major_locator(
            ticker.MaxNLocator(5) if narrow else ticker.LogLocator(subs=(1, 2, 5))
        )
        axis.set_major_formatter("{x:g}")
        axis.set_minor_formatter(ticker.NullFormatter())


def add_legend(ax: Axes) -> None:
    if ax.get_legend_handles_labels()[0]:
        ax.legend(frameon=False, fontsize="small")


def whole_numbers() -> Any:
    """A tick locator for counts."""
    return require("matplotlib.ticker", "plot").MaxNLocator(
        "auto", integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]
    )
