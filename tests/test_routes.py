"""One random problem, sent through every route that can take it, has one answer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gaussib as gb
import models

MODES = 2


def routes(model, past, future, lag):
    windows = {"past": past, "future": future, "lag": lag}
    problem = models.stacked_model(model, past, future, lag)
    process = gb.StateSpace(*model)
    stationary = gb.Stationary(process.autocov(past + future + lag))
    return {
        "single": gb.solve(*problem),
        "leading": gb.solve(*problem, modes=MODES),
        "batch": gb.solve(*(np.stack([cov] * 3) for cov in problem))[2],
        "leading in a batch": gb.solve(*(np.stack([cov] * 3) for cov in problem), modes=MODES)[1],
        "state space": process.bottleneck(**windows),
        "state-space batch": gb.StateSpace(*(np.stack([a] * 3) for a in model)).bottleneck(
            **windows
        )[1],
        "stationary": stationary.bottleneck(**windows),
        "stationary, leading": stationary.bottleneck(**windows, modes=MODES),
    }


def answers(ib, rate):
    encoder = ib.encoder(rate=rate)
    return {
        "eigenvalues": ib.eigenvalues[:MODES],
        "vectors": ib.leading_vectors(MODES),
        "information": ib.information,
        "point": (encoder.beta, encoder.relevance, encoder.dimension),
        "cov_ty": encoder.cov_ty,
        "cov_x_given_t": encoder.cov_x_given_t,
        "score": ib.score(0.5 * encoder.matrix[:, ::-1] * 1e-2),
    }


@pytest.mark.parametrize(("seed", "longest"), [*enumerate([2, 2, 3, 3, 5, 8, 8, 20, 20, 40, 200])])
def test_every_route_gives_one_answer(seed, longest, instruction_set):
    rng = np.random.default_rng(seed)
    model = models.random_model(rng.integers(2, 6), rng.integers(2, 4), seed)
    past, future = rng.integers(longest * 3 // 4, longest + 1, 2)
    found = routes(model, int(past), int(future), int(rng.integers(1, 4)))
    single = found.pop("single")
    rate = single.curve(beta=1.001 * single.critical_betas[1]).rate
    expected = answers(single, rate)
    for route, ib in found.items():
        for name, value in answers(ib, rate).items():
            assert_allclose(value, expected[name], rtol=1e-7, atol=1e-8, err_msg=f"{route}: {name}")
