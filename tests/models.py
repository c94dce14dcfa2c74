"""Seeded processes, and their stacked covariances written out from the definitions."""

import numpy as np
import scipy.linalg
from numpy.testing import assert_allclose

import gaussib as gb
from problems import assert_solves


def random_model(states, channels, seed=0, noise=0.3, radius=0.9):
    """(A, Q, C, R), with no symmetry and not reversible in time."""
    rng = np.random.default_rng(seed)
    a = rng.standard_normal((states, states))
    a *= radius / np.abs(np.linalg.eigvals(a)).max()
    q, r = (rng.standard_normal((n, n + 2)) for n in (states, channels))
    return a, q @ q.T, rng.standard_normal((channels, states)), noise * r @ r.T


def hidden_autocov(a, q, lags):
    blocks = [scipy.linalg.solve_discrete_lyapunov(a, q)]
    for _ in range(lags - 1):
        blocks.append(a @ blocks[-1])
    return np.array(blocks)


def stacked(hidden, c, r, past, future, lag, target=None):
    """(Σx, Σy, Σxy) of z = c x + noise, from E[x[t+k] x[t]ᵀ]."""
    d, s = c.shape
    z = c, np.eye(d)
    if target is None:
        w = z
    elif isinstance(target, int):
        w = c[[target]], np.eye(d)[[target]]
    else:
        named = isinstance(target, str)
        rows = {"signal": c, "state": np.eye(s)}[target] if named else np.atleast_2d(target)
        w = rows, np.zeros((len(rows), d))

    def cov(first, times, second, others):
        lags = np.subtract.outer(times, others)
        blocks = hidden[np.abs(lags)]
        blocks = np.where((lags < 0)[..., None, None], np.swapaxes(blocks, -1, -2), blocks)
        noise = (lags == 0)[..., None, None] * (first[1] @ r @ second[1].T)
        blocks = first[0] @ blocks @ second[0].T + noise
        return blocks.transpose(0, 2, 1, 3).reshape(len(times) * len(first[0]), -1)

    before, after = -np.arange(past), lag + np.arange(future)
    return cov(z, before, z, before), cov(w, after, w, after), cov(z, before, w, after)


def stacked_model(model, past, future, lag, target=None):
    a, q, c, r = model
    return stacked(hidden_autocov(a, q, past + future + abs(lag)), c, r, past, future, lag, target)


def assert_same_problem(ib, problem, atol=1e-9):
    """`ib` has the leading modes, the information and the covariances of the stacked problem."""
    dense = gb.solve(*problem)
    count = len(ib.eigenvalues)
    assert_allclose(ib.eigenvalues, dense.eigenvalues[:count], atol=atol)
    assert_allclose(ib.information, dense.information, rtol=100 * atol, atol=atol)
    assert (ib.rank_x, ib.rank_y) == (dense.rank_x, dense.rank_y)
    for ours, given in zip((ib.cov_x, ib.cov_y, ib.cov_xy), problem, strict=True):
        assert_allclose(ours, given, atol=atol * np.abs(given).max())
    assert_solves(ib, *problem, atol=100 * atol)
    assert_allclose(ib.patterns.reshape(count, -1), ib.vectors @ problem[0], atol=100 * atol)
    matrix = np.random.default_rng(0).standard_normal((2, len(problem[0])))
    matrix *= 0.1 / np.sqrt(np.trace(matrix @ problem[0] @ matrix.T))
    assert_allclose(ib.score(matrix), dense.score(matrix), rtol=1e-6, atol=atol)
    return dense
