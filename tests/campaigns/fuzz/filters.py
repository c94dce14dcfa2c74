"""Given and learned filters."""

import gaussib as gb
from models import random_model


def recursive_filters(case):
    process = gb.StateSpace(*map(case.spoil, random_model(2, 1, case.rng)))
    gain, feedback = case.spoil(case.rng.random((2, 1))), case.spoil(0.4 * case.rng.random((2, 2)))
    options = case.windows() | case.options(outputs=case.size(2))
    if case.rng.random() < 0.02:
        found = gb.learn_recursive(process, states=1, beta=case.spoil(5.0), restarts=0, **options)
    else:
        found = gb.score_recursive(process, gain, feedback, **options)
    yield found.rate, found.relevance, found.efficiency, found.impulse_response(case.spoil(4))
    yield found.stacked_map(case.spoil(4))
    found.run(case.spoil(case.series(1, 30)), case.pick(None, 0))


def sampled_filters(case):
    series = case.spoil(case.series(1, 600), 0.5)
    filters = case.spoil(0.1 * case.rng.random((1, 3, 1)), 0.5)
    yield gb.evaluate_filters(filters, series, **case.options(future=2, lag=1))


WEIGHTS = {recursive_filters: 2, sampled_filters: 1}
