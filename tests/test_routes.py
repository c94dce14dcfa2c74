"""Every way in gives one answer, and each kind of problem takes the route meant for it."""

import pickle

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
        "two modes": gb.solve(*problem, modes=MODES),
        "batch": gb.solve(*(np.stack([cov] * 3) for cov in problem))[2],
        "two modes, batch": gb.solve(*(np.stack([cov] * 3) for cov in problem), modes=MODES)[1],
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


def assert_takes(route, ib, problem):
    assert np.all(ib.route == route), ib.route
    expected = gb.solve(*problem)
    for name, value in answers(ib[1] if ib.shape else ib, 0.1).items():
        assert_allclose(value, answers(expected, 0.1)[name], rtol=1e-7, atol=1e-8, err_msg=name)


@pytest.mark.parametrize(
    ("route", "length", "copies", "modes"),
    [
        ("small", 8, None, None),
        ("dense", 9, None, None),
        ("small", 30, 3, None),
        ("dense", 31, 3, None),
        ("dense", 30, 2, None),
        ("dense", 50, None, MODES),
        ("lanczos", 200, None, MODES),
        ("lanczos", 200, 2, MODES),
    ],
)
def test_the_route_of_covariances(route, length, copies, modes):
    problem = models.stacked_model(models.random_model(4, 2), length, length, 1)
    given = problem if copies is None else [np.stack([cov] * copies) for cov in problem]
    assert_takes(route, gb.solve(*given, modes=modes), problem)


@pytest.mark.parametrize(
    ("route", "states", "length", "copies"),
    [
        ("lanes", 4, 6, 3),
        ("stacked", 9, 6, None),
        ("doubling", 4, 6, None),
        ("doubling", 9, 200, 2),
    ],
)
def test_the_route_of_a_state_space(route, states, length, copies):
    model = models.random_model(states, 2)
    given = model if copies is None else [np.stack([a] * copies) for a in model]
    ib = gb.StateSpace(*given).bottleneck(past=length, future=length)
    assert_takes(route, ib, models.stacked_model(model, length, length, 1))


def test_the_route_of_a_fully_observed_process():
    transition, noise = models.random_model(3, 2)[:2]
    problem = models.stacked_model((transition, noise, np.eye(3), np.zeros((3, 3))), 2, 2, 1)
    assert_takes("markov", gb.StateSpace(transition, noise).bottleneck(past=2, future=2), problem)


@pytest.mark.parametrize(
    ("route", "past", "future", "modes"),
    [("toeplitz", 70, 70, MODES), ("toeplitz", 3, 70, None), ("dense", 70, 70, None)],
)
def test_the_route_of_a_stationary_process(route, past, future, modes):
    model = models.random_model(4, 2)
    process = gb.Stationary(gb.StateSpace(*model).autocov(past + future + 1))
    ib = process.bottleneck(past=past, future=future, modes=modes)
    assert_takes(route, ib, models.stacked_model(model, past, future, 1))


def test_each_problem_of_a_batch_has_its_own_route():
    ib = gb.solve([np.eye(2), np.ones((2, 2))], 1, [[0.5], [0.5]])
    assert ib.route.tolist() == ["small", "dense"]
    assert (ib[0].route, ib[::-1].route[0]) == ("small", "dense")
    assert pickle.loads(pickle.dumps(ib[0])).route == "loaded"
