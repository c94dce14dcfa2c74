"""Seeded problems for the tests, and checks that signs and ties cannot upset."""

import numpy as np
from numpy.testing import assert_allclose

import gaussib as gb
import reference


def random_problem(n, m, seed=0, batch=()):
    """A generic joint covariance: no symmetry between X and Y, and no ties."""
    root = np.random.default_rng(seed).standard_normal((*batch, n + m, 2 * (n + m) + 2))
    return reference.split(root @ np.swapaxes(root, -1, -2) / root.shape[-1], n)


def rotation(n, rng):
    return np.linalg.qr(rng.standard_normal((n, n)))[0]


def mixing(n, rng, condition=10.0):
    """A matrix A for which A Aᵀ has the given condition number."""
    return rotation(n, rng) * np.geomspace(1, condition**-0.5, n) @ rotation(n, rng)


def with_correlations(correlations, n, m, seed=0, condition=10.0):
    rng = np.random.default_rng(seed)
    a, b = mixing(n, rng, condition), mixing(m, rng, condition)
    k = len(correlations)
    return a @ a.T, b @ b.T, a[:, :k] * correlations @ b[:, :k].T


def transformed(problem, a, b):
    """The problem of a X and b Y."""
    cov_x, cov_y, cov_xy = problem
    return a @ cov_x @ a.T, b @ cov_y @ b.T, a @ cov_xy @ b.T


def assert_solves(ib, cov_x, cov_y, cov_xy, atol=1e-11):
    """The modes are in order, Σx-orthonormal, and solve Σx|y v = λ Σx v."""
    v = ib.vectors
    assert np.all(np.diff(ib.correlations) <= 0)
    assert np.all(np.diff(ib.eigenvalues) >= 0)
    assert_allclose(v @ cov_x @ v.T, np.eye(len(v)), atol=atol)
    residual = v @ reference.conditional(cov_x, cov_y, cov_xy) - ib.eigenvalues[:, None] * v @ cov_x
    assert_allclose(residual / np.sqrt(np.diag(cov_x)), 0, atol=atol)


def check_equicorrelated(n, threads):
    """Σx = I + 11ᵀ/10, whose inverse is known."""
    cross = np.random.default_rng(0).standard_normal((n, 200)) / (3 * n**0.5)
    cov_x = np.full((n, n), 0.1)
    np.fill_diagonal(cov_x, 1.1)
    sums = cross.sum(axis=0)
    squares = np.linalg.eigvalsh(cross.T @ cross - np.outer(sums, sums) / (10 + n))[::-1]
    ib = gb.solve(cov_x, np.eye(200), cross, threads=threads)
    np.testing.assert_allclose(ib.correlations**2, squares, rtol=1e-10)
