"""Pictures of models: what a code leaves uncertain, and maps over two parameters."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import Array, real_array
from gaussib._bottleneck import one_problem
from gaussib._encoder import Encoder
from gaussib.plot._style import GREY, Axes, add_legend, canvas, literal, plain_log_ticks, shortened


def ellipses(
    encoders: Encoder | Sequence[Encoder],
    *,
    ax: Axes | None = None,
    of: Literal["past", "future"] = "future",
    variables: tuple[int, int] = (0, 1),
    names: tuple[str, str] | None = None,
    **style: Any,
) -> Axes:
    """One-SD ellipses of two variables of the past X or the future Y: alone, and given each code.

    The axes are in each variable's own standard deviations. `style` is passed to `Axes.plot`.
    """
    if of not in ("past", "future"):
        raise ValueError(f'of must be "past" or "future"; found {of!r}')
    codes = [encoders] if isinstance(encoders, Encoder) else list(encoders)
    if not codes or not all(isinstance(code, Encoder) for code in codes):
        raise TypeError("encoders must be an Encoder or a list of them, as from ib.encoder(rate=1)")
    ib = one_problem(codes[0]._bottleneck)
    prior = ib.cov_x if of == "past" else ib.cov_y
    if len(set(variables)) != 2 or not all(0 <= i < len(prior) for i in variables):
        raise ValueError(f"variables must be two indices below {len(prior)}; found {variables}")
    pair = np.ix_(variables, variables)
    deviations = np.sqrt(np.diag(prior[pair]))
    deviations[deviations == 0] = 1
    ax = canvas(ax)
    ax.plot(*_outline(prior[pair], deviations), color=GREY, ls="--", label="no code")
    for code in codes:
        given = code.cov_x_given_t if of == "past" else code.cov_y_given_t
        name = f"{code.rate:.3g} bit{'' if round(code.rate, 2) == 1 else 's'}"
        ax.plot(*_outline(given[pair], deviations), **{"label": name, **style})
    x_name, y_name = names or (_variable_name(ib, of, i) for i in variables)
    ax.set_xlabel(literal(f"{x_name} (SD)"))
    ax.set_ylabel(literal(f"{y_name} (SD)"))
    ax.set_title(f"Uncertainty of the {of}")
    ax.set_aspect("equal", adjustable="datalim")
    add_legend(ax)
    return ax


def parameter_map(
    x: ArrayLike,
    y: ArrayLike,
    values: ArrayLike,
    *,
    ax: Axes | None = None,
    xlabel: str = "",
    ylabel: str = "",
    label: str = "relevance (bits)",
    **style: Any,
) -> Axes:
    """`values[i, j]` at `x[j]` and `y[i]`, with a colour bar named `label`.

    An axis whose values are geometrically spaced is logarithmic. `style` is passed to
    `Axes.pcolormesh`.
    """
    columns, rows = real_array("x", x).ravel(), real_array("y", y).ravel()
    grid = real_array("values", values)
    if grid.shape != (len(rows), len(columns)):
        raise ValueError(f"values must be (y, x) = {len(rows), len(columns)}; found {grid.shape}")
    ax = canvas(ax)
    (x_edges, x_scale), (y_edges, y_scale) = _edges(columns), _edges(rows)
    mesh = ax.pcolormesh(x_edges, y_edges, grid, **{"cmap": "viridis", "rasterized": True, **style})
    ax.set(xscale=x_scale, yscale=y_scale, xlabel=literal(xlabel), ylabel=literal(ylabel))
    for axis in (ax.xaxis, ax.yaxis):
        if axis.get_scale() == "log":
            plain_log_ticks(axis)
    ax.figure.colorbar(mesh, ax=ax, label=literal(label))
    return ax


def _outline(covariance: Array, deviations: Array) -> Array:
    """(2, points) of the ellipse at one standard deviation, in units of `deviations`."""
    variances, directions = np.linalg.eigh(covariance / np.outer(deviations, deviations))
    angles = np.linspace(0, 2 * np.pi, 201)
    outline: Array = (directions * np.sqrt(variances.clip(0))) @ [np.cos(angles), np.sin(angles)]
    return outline


def _variable_name(ib: Any, of: str, index: int) -> str:
    names = ib.channels if of == "past" else ib.target_channels or ib.channels
    if names and index < len(names):
        return shortened(names[index])
    return f"{'X' if of == 'past' else 'Y'}[{index}]"


def _edges(centres: Array) -> tuple[Array, str]:
    """The cells' edges, and the scale on which the centres are evenly spaced."""
    if len(centres) > 2 and (centres > 0).all():
        steps = np.diff(np.log(centres))
        if np.allclose(steps, steps[0], rtol=1e-4, atol=0):
            return np.exp(_midpoints(np.log(centres))), "log"
    return _midpoints(centres), "linear"


def _midpoints(centres: Array) -> Array:
    if len(centres) == 1:
        return np.array([centres[0] - 0.5, centres[0] + 0.5])
    padded = np.pad(centres, 1, mode="reflect", reflect_type="odd")
    edges: Array = (padded[1:] + padded[:-1]) / 2
    return edges
