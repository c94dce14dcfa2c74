"""What must hold of any solution, on seeded random problems."""

import numpy as np
import pytest
import scipy.optimize
from numpy.testing import assert_allclose, assert_array_equal

import gaussib as gb
import reference
from problems import mixing, random_problem, transformed


@pytest.fixture(params=range(12))
def problem(request):
    rng = np.random.default_rng(request.param)
    return random_problem(*rng.integers(1, 6 if request.param % 2 else 30, 2), seed=rng)


def test_invertible_changes_of_variable_change_nothing(problem):
    rng = np.random.default_rng(0)
    a, b = (mixing(len(cov), rng, 1e3) for cov in problem[:2])
    ib, changed = gb.solve(*problem), gb.solve(*transformed(problem, a, b))
    assert_allclose(changed.eigenvalues, ib.eigenvalues, atol=1e-11)
    assert_allclose(np.abs(changed.vectors @ a), np.abs(ib.vectors), atol=1e-7)


def test_swapping_x_and_y_keeps_the_spectrum(problem):
    cov_x, cov_y, cov_xy = problem
    swapped = gb.solve(cov_y, cov_x, cov_xy.T)
    assert_allclose(swapped.eigenvalues, gb.solve(*problem).eigenvalues, atol=1e-13)


def test_the_curve_is_concave_with_slope_one_over_beta(problem):
    ib = gb.solve(*problem)
    curve = ib.curve()
    slopes = np.diff(curve.relevance) / np.diff(curve.rate)
    assert np.all(slopes <= (1 + 1e-9) / curve.beta[:-1])
    assert np.all(slopes >= (1 - 1e-9) / curve.beta[1:])
    assert curve.rate[0] == curve.relevance[0] == 0
    assert_allclose(curve.relevance[-1], 0.99 * ib.information)


def test_beta_rate_and_relevance_name_the_same_points(problem, instruction_set):
    ib = gb.solve(*problem)
    betas = ib.critical_betas[0] * np.random.default_rng(0).permutation(
        np.geomspace(1.001, 1e4, 301)
    )
    curve = ib.curve(beta=betas)
    assert_array_equal(curve.dimension, (betas[:, None] > ib.critical_betas).sum(axis=1))
    gain = np.maximum((betas[:, None] - 1) * ib.correlations**2 / ib.eigenvalues, 1)
    assert_allclose(curve.rate, 0.5 * np.log2(gain).sum(axis=1), rtol=1e-11)
    for name in ("rate", "relevance"):
        assert_allclose(ib.curve(**{name: getattr(curve, name)}), curve, rtol=1e-8)
        encoder = ib.encoder(**{name: getattr(curve, name)[0]})
        assert_allclose(encoder.matrix, ib.encoder(beta=betas[0]).matrix, rtol=1e-6)


def test_no_encoder_lies_above_the_curve(problem):
    ib = gb.solve(*problem)
    best = ib.encoder(rate=3).matrix
    rng = np.random.default_rng(0)
    nudges = rng.standard_normal((200, *best.shape)) * np.geomspace(1e-4, 10, 200)[:, None, None]
    assert_allclose(ib.score(best), (3, ib.curve(rate=3).relevance, 1))
    assert np.all(ib.score(best + nudges).efficiency <= 1 + 1e-12)


@pytest.mark.parametrize(("n", "m"), [(2, 2), (3, 2), (2, 4)])
@pytest.mark.parametrize("beta", [1.05, 8.0, 40.0])
def test_numerical_minimisation_arrives_at_the_closed_form(n, m, beta):
    problem = random_problem(n, m, seed=n + m)

    def objective(entries):
        code = reference.code(*problem, entries.reshape(n, n))
        return code.rate - beta * code.relevance

    found = scipy.optimize.minimize(objective, np.random.default_rng(0).standard_normal(n * n))
    encoder = gb.solve(*problem).encoder(beta=beta)
    assert_allclose(found.fun, encoder.rate - beta * encoder.relevance, atol=1e-6)
    matrix = found.x.reshape(n, n)
    assert_allclose(matrix.T @ matrix, encoder.matrix.T @ encoder.matrix, atol=0.02)
