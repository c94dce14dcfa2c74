"""Places on the information plane, in bits."""

from typing import NamedTuple

from gaussib._arguments import Array, PerProblem, unwrapped


class Curve(NamedTuple):
    """Points of the optimal curve. Each array has the batch's shape, then the argument's."""

    beta: PerProblem
    """The trade-off: the curve's slope is 1/β."""
    rate: PerProblem
    """I(X;T)"""
    relevance: PerProblem
    """I(T;Y)"""
    dimension: PerProblem
    """The number of active modes."""


class Score(NamedTuple):
    """Where a given encoder lies."""

    rate: PerProblem
    """I(X;T)"""
    relevance: PerProblem
    """I(T;Y)"""
    efficiency: PerProblem
    """The relevance over the optimum's at the same rate; 1 if that is zero."""


def as_score(scores: Array) -> Score:
    """From the core's (..., 3)."""
    return Score(*(unwrapped(scores[..., i]) for i in range(3)))
