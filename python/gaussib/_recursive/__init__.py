"""Recursive predictive filters: y[t] = C z[t] + D y[t-1] + ξ[t]."""

from gaussib._recursive.filter import RecursiveFilter
from gaussib._recursive.learn import learn_recursive
from gaussib._recursive.scored import LearnedRecursiveFilter, ScoredRecursiveFilter, score_recursive

__all__ = [
    "LearnedRecursiveFilter",
    "RecursiveFilter",
    "ScoredRecursiveFilter",
    "learn_recursive",
    "score_recursive",
]
