"""How well the code that is optimal for one process serves another."""

from collections.abc import Sequence

import numpy as np

from gaussib._core import stationary
from gaussib._points import Score, as_score
from gaussib._processes.parameters import FOREVER, number
from gaussib._processes.process import Horizon, Predicted, Process, bottleneck_of, core_of


def transfer(
    designed_for: Process | Sequence[Process],
    used_on: Process | Sequence[Process],
    *,
    rate: float,
    past: float = 1,
    future: float = 1,
    lag: int = 1,
    target: Predicted = None,
    modes: int | None = None,
) -> Score:
    """Scores the optimal encoder of each process of one batch on each process of another.

    Each encoder keeps `rate` bits of its own process. On the other, all its rows are scaled by one
    factor so that it keeps `rate` bits there too, and `efficiency` compares its relevance with that
    process's optimum. The arrays have the shape of `designed_for`, then that of `used_on`. Either
    may be a list of processes of one shape. The other arguments are those of `Process.bottleneck`.
    """
    bits = number("rate", rate)
    horizon = Horizon.of(past, future, lag, target, modes)
    first, first_shape = _listed("designed_for", designed_for)
    second, second_shape = _listed("used_on", used_on)
    distinct = {id(process): process for process in first + second}
    if horizon.past == FOREVER:
        longest = max(bottleneck_of(process, horizon).past for process in distinct.values())
        horizon = horizon._replace(past=longest)
    solved = {key: core_of(process).bottlenecks(*horizon, 0) for key, process in distinct.items()}
    sources, others = ([solved[id(process)] for process in side] for side in (first, second))
    rows = [np.hstack([stationary.transfer(a, b, bits) for b in others]) for a in sources]
    scores = np.vstack(rows).reshape(*first_shape, *second_shape, 3)
    return as_score(scores)


def _listed(name: str, given: Process | Sequence[Process]) -> tuple[list[Process], tuple[int, ...]]:
    if isinstance(given, Process):
        return [given], given.shape
    if not (isinstance(given, Sequence) and given and all(isinstance(p, Process) for p in given)):
        raise TypeError(f"{name} must be a process or a list of them; found {given!r:.60}")
    shapes = {process.shape for process in given}
    if len(shapes) > 1:
        raise ValueError(f"the processes of {name} must have one shape; found {sorted(shapes)}")
    return list(given), (len(given), *shapes.pop())
