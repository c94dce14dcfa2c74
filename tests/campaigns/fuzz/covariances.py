"""Covariances, through every dense route."""

import numpy as np

import gaussib as gb
from case import use
from problems import random_problem, with_correlations


def covariances(case):
    n, m = (case.size(case.pick(3, 3, 3, 8, 8, 24, 70)) for _ in range(2))
    if case.rng.random() < 0.5:
        problem = random_problem(n, m, case.rng, case.pick((), (), (3,), (2, 5)))
    else:
        correlations = np.sort(case.rng.choice([1, 1 - 1e-12, 0.5, 1e-9, 0], min(n, m)))[::-1]
        problem = with_correlations(correlations, n, m, case.rng, case.pick(1, 1e12, 1e20))
    options = case.options(modes=case.pick(None, None, 1, 2), threads=1)
    yield from use(case, gb.solve(*map(case.spoil, problem), **options))


def large_covariances(case):
    """Large enough for Lanczos and for the threads."""
    n, m = (160 + case.size(200) for _ in range(2))
    correlations = case.pick(0.9, 1) * case.pick(0.5, 0.9, 1) ** np.arange(case.size(100))
    problem = with_correlations(correlations, n, m, case.rng, case.pick(1, 1e12, 1e20))
    options = case.options(modes=case.pick(None, 1, 3, 9), threads=2)
    yield from use(case, gb.solve(*map(case.spoil, problem), **options))


WEIGHTS = {covariances: 8, large_covariances: 0.05}
