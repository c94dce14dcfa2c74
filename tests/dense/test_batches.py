"""A batch gives what its problems give alone."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gaussib as gb
import reference
from problems import random_problem, transformed

SIZES = [(n, m) for n in range(1, 6) for m in range(1, 6)]
SIZES += [(8, 8), (7, 3), (16, 16), (17, 11), (5, 33), (50, 50), (57, 64), (90, 70)]


@pytest.mark.parametrize(("n", "m"), SIZES)
def test_batches_match_the_reference(n, m, instruction_set):
    problems = random_problem(n, m, batch=(11,))
    ib = gb.solve(*problems)
    assert gb.build_info()["instruction_set"] == instruction_set
    for i, problem in enumerate(zip(*problems, strict=True)):
        eigenvalues, vectors = reference.modes(*problem)
        assert_allclose(ib.eigenvalues[i], eigenvalues, atol=1e-13)
        assert_allclose(ib.vectors[i], vectors, atol=1e-9)
        assert_allclose(ib.information[i], reference.information(*problem), atol=1e-11)


@pytest.mark.parametrize(("n", "m"), [(2, 2), (5, 3), (20, 22), (60, 58)])
def test_everything_works_across_a_broadcast_batch(n, m):
    cov_x, cov_y, cov_xy = random_problem(n, m)
    cov_x = cov_x + np.array([0, 0.5, 2])[:, None, None, None] * np.eye(n)
    cov_xy = cov_xy * np.array([1, 0.7, 0.3, 0])[:, None, None]
    ib = gb.solve(cov_x, cov_y, cov_xy)
    betas, matrix = np.geomspace(1, 500, 6).reshape(2, 3), np.random.default_rng(0).random((2, n))
    curve, grid, encoder, score = (
        ib.curve(beta=betas),
        ib.curve(),
        ib.encoder(beta=20),
        ib.score(matrix),
    )
    x = np.random.default_rng(1).standard_normal((7, n))
    t = encoder.encode(x[:, None, None])
    assert (ib.shape, len(ib), curve.rate.shape) == ((3, 4), 3, (3, 4, 2, 3))
    assert encoder.matrix.shape == (3, 4, min(n, m), n)
    assert_allclose(encoder.transform(x), t, atol=1e-12)
    for i, j in np.ndindex(3, 4):
        alone = gb.solve(cov_x[i, 0], cov_y, cov_xy[j])
        single = alone.encoder(beta=20)
        k = single.dimension
        assert_allclose([a[i, j] for a in curve], alone.curve(beta=betas), atol=1e-10)
        assert_allclose([a[i, j] for a in grid], alone.curve(), rtol=1e-8)
        assert_allclose([a[i, j] for a in score], alone.score(matrix), atol=1e-10)
        assert_allclose(ib[i, j].encoder(beta=20).matrix, single.matrix, atol=1e-9)
        assert encoder.dimension[i, j] == k
        assert_allclose(encoder.cov_t[i, j, :k, :k], single.cov_t, atol=1e-9)
        for name in ("matrix", "alphas", "filters", "cov_tx", "cov_ty"):
            assert_allclose(getattr(encoder, name)[i, j, :k], getattr(single, name), atol=1e-9)
            assert_array_equal(getattr(encoder, name)[i, j, k:], 0)
        for name in ("rate", "relevance", "cov_x_given_t", "cov_y_given_t"):
            assert_allclose(getattr(encoder, name)[i, j], getattr(single, name), atol=1e-9)
        assert_allclose(encoder.predict(t)[:, i, j], single.predict(single.encode(x)), atol=1e-9)


@pytest.mark.parametrize(
    "key", [1, -1, (2, -3), np.s_[1:, ::2], np.s_[..., 0], [2, 0], np.eye(3, 4, dtype=bool), None]
)
def test_indexing_follows_numpy(key):
    ib = gb.solve(*random_problem(3, 2, batch=(3, 4)))
    for name in ("information", "rank_x"):
        expected = getattr(ib, name)[key]
        assert_array_equal(getattr(ib[key], name), expected)
    assert_array_equal(ib[key].vectors[..., 0, 0], ib.vectors[..., 0, 0][key])


def test_indexing_out_of_range():
    ib = gb.solve(*random_problem(3, 2, batch=(3,)))
    assert [item.shape for item in ib] == [()] * 3
    with pytest.raises(IndexError):
        ib[3]
    with pytest.raises(TypeError, match="single problem"):
        ib[0][0]


def test_targets_and_encoders_broadcast_with_the_batch():
    ib = gb.solve(*random_problem(3, 3, batch=(4,)))
    rates = np.array([[0.5], [3.0]]) + np.arange(4)
    encoder = ib.encoder(rate=rates)
    assert_array_equal(encoder.rate, rates)
    assert_allclose(ib.score(encoder.matrix), (rates, encoder.relevance, np.ones((2, 4))))
    with pytest.raises(ValueError, match="do not broadcast"):
        ib.encoder(rate=[1, 2, 3])
    with pytest.raises(ValueError, match="do not broadcast"):
        gb.solve(np.ones((2, 1, 1)), np.ones((3, 1, 1)), 0.5)


@pytest.mark.parametrize("n", [2, 6, 20, 60])
@pytest.mark.parametrize("fault", [np.nan, np.inf, 50.0, "indefinite"])
def test_a_bad_problem_is_named_or_alone_nan(n, fault, instruction_set):
    cov_x, cov_y, cov_xy = (cov.copy() for cov in random_problem(n, n, batch=(3, 5)))
    good = gb.solve(cov_x, cov_y, cov_xy)
    bad = np.zeros((3, 5), bool)
    bad[1, 3] = bad[2, 4] = True
    if fault == "indefinite":
        cov_x[bad, 0, 1] = cov_x[bad, 1, 0] = 50
    else:
        cov_xy[bad, -1, 0] = fault
    with pytest.raises(ValueError, match=r"problem \(1, 3\): cov_x"):
        gb.solve(cov_x, cov_y, cov_xy)
    ib = gb.solve(cov_x, cov_y, cov_xy, errors="nan")
    for result in (
        lambda ib: ib.vectors,
        lambda ib: ib.information,
        lambda ib: ib.critical_betas,
        lambda ib: ib.curve(rate=[0, 1]).relevance,
        lambda ib: ib.curve().beta,
        lambda ib: ib.encoder(rate=1).matrix,
        lambda ib: ib.encoder(rate=1).cov_x_given_t,
        lambda ib: ib.score(np.ones(n)).efficiency,
    ):
        assert np.isnan(result(ib)[bad]).all()
        assert_array_equal(result(ib)[~bad], result(good)[~bad])
    assert np.isnan(gb.solve(cov_x[1, 3], cov_y[1, 3], cov_xy[1, 3], errors="nan").information)


def test_a_request_beyond_one_problem_is_named_or_alone_nan():
    cov_xy = np.array([0.9, 0.1, 0.9])[:, None, None]
    for name in ("curve", "encoder"):
        with pytest.raises(ValueError, match="problem 1: relevance"):
            getattr(gb.solve(1, 1, cov_xy), name)(relevance=0.5)
        rate = getattr(gb.solve(1, 1, cov_xy, errors="nan"), name)(relevance=0.5).rate
        assert_array_equal(np.isnan(rate), [False, True, False])


@pytest.mark.parametrize("name", ["beta", "rate"])
def test_batch_encoders_on_every_build(name, instruction_set):
    cov_xy = np.random.default_rng(0).random((37, 3, 1)) * np.eye(3)
    cov_xy[5], cov_xy[6], cov_xy[7, 1:] = 0, 0.5 * np.eye(3), 0
    ib = gb.solve(np.eye(3), np.eye(3), cov_xy)
    values = np.linspace(0, 9, 37)
    encoder = ib.encoder(**{name: values})
    for i, value in enumerate(values):
        alone = ib[i].encoder(**{name: value})
        assert_allclose(encoder.alphas[i, : alone.dimension], alone.alphas, rtol=1e-12)
        for field in ("beta", "rate", "relevance", "dimension"):
            assert_allclose(getattr(encoder, field)[i], getattr(alone, field), rtol=1e-12)
    cov_xy[9, 0, 0] = 1
    with pytest.raises(ValueError, match=r"problem 9: .* sensor noise"):
        gb.solve(np.eye(3), np.eye(3), cov_xy).encoder(beta=2)
    with pytest.raises(ValueError, match="matrix must have 3 columns"):
        gb.solve(np.eye(3), np.eye(3), cov_xy, errors="nan").score([1, 2])


def test_a_problem_of_lower_rank_is_padded():
    full = random_problem(3, 3)
    low = transformed(full, np.diag([1.0, 1, 0]), np.eye(3))
    ib = gb.solve(*(np.stack(pair) for pair in zip(full, low, strict=True)))
    assert_array_equal(ib.rank_x, [3, 2])
    assert_array_equal(ib.vectors[1, 2], 0)
    assert (ib.correlations[1, 2], len(ib[1].correlations)) == (0, 2)


@pytest.mark.parametrize("n", [4, 20, 60])
def test_leading_modes_of_a_batch(n):
    problems = random_problem(n, n, batch=(5,))
    whole, leading = gb.solve(*problems), gb.solve(*problems, modes=2)
    assert_allclose(leading.vectors, whole.vectors[:, :2], atol=1e-10)
    assert_allclose(leading.information, whole.information)
    assert_allclose(leading.score(np.full(n, 1e-3)), whole.score(np.full(n, 1e-3)))
    with pytest.raises(ValueError, match=r"problem 0: .* more than the 2 modes"):
        leading.curve(beta=1e6)


@pytest.mark.parametrize("n", [2, 70])
def test_an_empty_batch(n):
    ib = gb.solve(np.eye(n), np.eye(n), np.empty((0, 3, n, n)))
    assert ib.vectors.shape == ib.encoder(rate=1).cov_x_given_t.shape == (0, 3, n, n)
    assert ib.curve(beta=[1, 2]).rate.shape == (0, 3, 2)
    assert ib.information.shape == ib.score(np.eye(n)).rate.shape == (0, 3)
    assert gb.solve(1, 1, 0.5).curve(beta=[]).rate.shape == (0,)
