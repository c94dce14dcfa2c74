"""Places on the information plane, in bits."""

from typing import NamedTuple

from gaussib._arguments import PerProblem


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
