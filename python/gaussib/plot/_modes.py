"""The modes: how strong they are, and when they turn on."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import integer
from gaussib._bottleneck import Bottleneck, one_problem
from gaussib.plot._style import (
    GREY,
    Axes,
    add_legend,
    canvas,
    explain_blank,
    literal,
    plain_log_ticks,
    whole_numbers,
)

_ESTIMATES = (("sample_correlations", "in sample", "+"), ("heldout_correlations", "held out", "x"))


def spectrum(
    ib: Bottleneck,
    *,
    ax: Axes | None = None,
    modes: int = 50,
    label: str | None = None,
    **style: Any,
) -> Axes:
    """The leading canonical correlations.

    Without a `label`, a corrected fit also shows its in-sample and held-out correlations.
    """
    modes = integer("modes", modes, 1)
    kept = one_problem(ib).correlations[:modes]
    ax = canvas(ax)
    name = None if label is None else literal(label)
    if label is None and len(getattr(ib, "heldout_correlations", ())):
        name = "kept"
        for attribute, meaning, marker in _ESTIMATES:
            values = getattr(ib, attribute)[:modes]
            ax.plot(np.arange(len(values)) + 1, values, marker, color=GREY, label=meaning)
    ax.plot(np.arange(len(kept)) + 1, kept, label=name, **{"marker": "o", **style})
    ax.update_datalim([(1, 0), (1, 1)])
    ax.autoscale_view()
    ax.xaxis.set_major_locator(whole_numbers())
    ax.set_xlabel("mode")
    ax.set_ylabel("canonical correlation ρ")
    add_legend(ax)
    return ax


def alphas(
    ib: Bottleneck,
    *,
    ax: Axes | None = None,
    beta: ArrayLike | None = None,
    modes: int = 6,
    **style: Any,
) -> Axes:
    """Each leading mode's weight α against β, from zero at its critical β."""
    critical = one_problem(ib).critical_betas[: integer("modes", modes, 1)]
    critical = critical[np.isfinite(critical)]
    if beta is None:
        end = min(ib.curve().beta[-1], 10 * critical[-1]) if critical.size else 10
        grid = np.union1d(np.geomspace(1, max(end, 1), 400), critical[critical <= end])
    else:
        grid = np.sort(np.ravel(beta))
    weights = ib.encoder(beta=grid).alphas
    ax = canvas(ax)
    for mode, onset in enumerate(critical):
        active = grid >= onset
        if active.any() and np.isfinite(ib.information):
            ax.plot(grid[active], weights[active, mode], label=f"mode {mode + 1}", **style)
    ax.set_xscale("log")
    if not critical.size or np.isinf(ib.information):
        explain_blank(ax, "α is infinite for every β > 1" if critical.size else "no modes")
    plain_log_ticks(ax.xaxis)
    ax.set_xlabel("trade-off β")
    ax.set_ylabel("weight α (SDs of the noise)")
    add_legend(ax)
    return ax
