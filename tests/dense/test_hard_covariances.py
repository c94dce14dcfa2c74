"""Hard and bad covariances, on each route: small and large, alone and in a batch."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import gaussib as gb
import reference
from problems import assert_solves, random_problem, transformed, with_correlations

SIZES = [3, 12, 24, 70]


@pytest.fixture(params=["alone", "in a batch"])
def solve(request):
    def in_a_batch(*problem, **options):
        return gb.solve(*(np.stack([np.atleast_2d(cov)] * 3) for cov in problem), **options)[1]

    return gb.solve if request.param == "alone" else in_a_batch


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize("scales", [(1e-13, 1, 1e6), (1e-140, 1e140, 1e-140)])
def test_units_do_not_matter(solve, n, scales):
    problem = random_problem(n, n)
    units = np.resize(scales, n)
    plain, scaled = (
        solve(*problem),
        solve(*transformed(problem, np.diag(units), np.diag(units[::-1]))),
    )
    assert_allclose(scaled.correlations, plain.correlations, atol=1e-11)
    assert_allclose(scaled.vectors * units, plain.vectors, atol=1e-8)


def with_dependent_variables(n, rng):
    """Maps n variables to: a constant, them, a duplicate, and a combination."""
    return np.vstack([np.zeros(n), np.eye(n), 3 * np.eye(n)[0], rng.standard_normal(n)])


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize(("dtype", "atol"), [(np.float64, 1e-9), (np.float32, 1e-3)])
def test_dependent_variables_give_the_answer_of_the_independent_ones(solve, n, dtype, atol):
    rng = np.random.default_rng(n)
    problem = random_problem(n, n + 1)
    a, b = with_dependent_variables(n, rng), with_dependent_variables(n + 1, rng)
    given = [cov.astype(dtype) for cov in transformed(problem, a, b)]
    plain = solve(*problem)
    for ib in (solve(*given), solve(*(cov.astype(float) for cov in given))):
        assert (ib.rank_x, ib.rank_y) == (n, n + 1)
        assert_allclose(ib.correlations, plain.correlations, atol=atol)
        assert_allclose(np.abs(ib.vectors @ a), np.abs(plain.vectors), atol=10 * atol)
        assert_array_equal(ib.vectors[:, 0], 0)
        assert_allclose(ib.vectors[:, 1], 3 * ib.vectors[:, -2], atol=atol)
        encoder = ib.encoder(rate=2)
        assert_allclose(encoder.cov_ty, encoder.matrix @ given[2], atol=10 * atol)
        assert_allclose(ib.score(encoder.matrix), (2, encoder.relevance, 1), atol=atol)


@pytest.mark.parametrize("n", [5, 40, 150])
def test_low_rank(solve, n):
    rng = np.random.default_rng(n)
    problem = random_problem(n // 2, 2)
    ib = solve(*transformed(problem, rng.standard_normal((n, n // 2)), rng.standard_normal((n, 2))))
    assert (ib.rank_x, ib.rank_y) == (n // 2, 2)
    assert_allclose(ib.correlations, solve(*problem).correlations, atol=1e-10)


@pytest.mark.parametrize("n", [1, 20])
def test_only_constants(solve, n):
    ib = solve(np.zeros((n, n)), np.eye(n), np.zeros((n, n)))
    assert (ib.information, ib.rank_x, ib.vectors.shape) == (0, 0, (0, n))
    assert ib.encoder(beta=5).cov_y_given_t.tolist() == np.eye(n).tolist()


def padded(matrix, n, fill):
    result = fill * np.eye(n, dtype=np.asarray(matrix).dtype)
    result[: len(matrix), : len(matrix)] = matrix
    return result


@pytest.mark.parametrize("n", [2, 20])
@pytest.mark.parametrize(
    ("which", "corner", "message"),
    [
        (0, [[1.0, 100], [0, 1]], "cov_x must be symmetric"),
        (1, [[1.0, 0], [1e-5, 1]], "cov_y must be symmetric"),
        (0, [[1.0, 2], [2, 1]], "cov_x is not positive semidefinite"),
        (0, [[1e-26, 2e-13], [2e-13, 1]], "cov_x is not positive semidefinite"),
        (0, [[0.0, 0.1], [0.1, 1]], "cov_x is not positive semidefinite"),
        (1, [[-1.0]], "cov_y is not positive semidefinite"),
        (2, [[1.2]], "correlation of 1.2"),
        (2, [[1 + 1e-9]], "above 1"),
        (2, [[0.8, 0.8], [0, 0]], "above 1"),
        (0, [[1.0, 1], [1, 1]], "variable 1 of X is a combination"),
        (1, [[1.0, 1], [1, 1]], "variable 1 of Y is a combination"),
        *[(i, [[np.nan]], "must be finite") for i in range(3)],
        *[(i, [[np.inf]], "must be finite") for i in range(3)],
        *[(i, [[0.5, np.nan], [0, 0.5]], "must be finite") for i in range(3)],
        (0, [[1 + 0j]], "complex"),
    ],
)
def test_what_is_no_covariance_is_refused(solve, n, which, corner, message):
    problem = [np.eye(n), np.eye(n), 0.5 * np.eye(n)]
    problem[which] = padded(np.array(corner), n, problem[which][0, 0])
    with pytest.raises((ValueError, TypeError), match=message):
        solve(*problem)


def test_wrong_shapes_and_types_are_refused():
    cov_x, cov_y, cov_xy = random_problem(3, 2)
    for arguments, message in [
        ((cov_x, cov_y, cov_xy.T), "must be 3 x 2; found 2 x 3, so pass its transpose"),
        ((cov_xy, cov_y, cov_xy), "cov_x must be square"),
        ((np.ones(3), cov_y, cov_xy), "cov_x must be a matrix"),
        ((np.ones((0, 0)), cov_y, np.ones((0, 2))), "not empty"),
        ((cov_x, None, cov_xy), "cov_y must hold real numbers"),
        ((cov_x, "1", cov_xy), "cov_y must hold real numbers"),
        ((cov_x, [[1, 0], [1]], cov_xy), "cov_y must be a rectangular array"),
        ((np.ma.masked_greater(cov_x, 0), cov_y, cov_xy), "must be finite"),
        ((np.broadcast_to(1.0, (10**6, 10**6)), 1, np.zeros((10**6, 1))), "would need .* GB"),
    ]:
        with pytest.raises((ValueError, TypeError), match=message):
            gb.solve(*arguments)
    for options in ({"modes": 0}, {"modes": 1.5}, {"errors": "ignore"}, {"threads": 0}):
        with pytest.raises((ValueError, TypeError), match=next(iter(options))):
            gb.solve(cov_x, cov_y, cov_xy, **options)


@pytest.mark.parametrize("n", SIZES)
def test_empty_encoders(solve, n):
    cov_x, cov_y, cov_xy = random_problem(n, n - 1)
    ib, unrelated = solve(cov_x, cov_y, cov_xy), solve(cov_x, cov_y, 0 * cov_xy)
    assert unrelated.information == 0
    assert_solves(unrelated, cov_x, cov_y, 0 * cov_xy)
    assert not np.isnan(unrelated.curve()).any()
    for encoder in (
        unrelated.encoder(beta=1e9),
        unrelated.encoder(rate=2),
        ib.encoder(beta=0),
        ib.encoder(beta=ib.critical_betas[0]),
        ib.encoder(rate=0),
        ib.encoder(relevance=0),
    ):
        assert (encoder.matrix.shape, encoder.rate, encoder.relevance) == ((0, n), 0, 0)
        assert_allclose(encoder.cov_x_given_t, cov_x, atol=1e-14)
        assert_array_equal(encoder.predict(encoder.encode(np.ones((4, n)))), np.zeros((4, n - 1)))
        assert encoder.transform(np.ones((4, n))).shape == (4, 0)
        assert ib.score(encoder.matrix) == (0, 0, 1)


@pytest.mark.parametrize("n", SIZES)
@pytest.mark.parametrize(("dtype", "condition"), [(float, 10), (float, 1e8), (np.float32, 10)])
def test_a_determined_part_holds_infinite_information(solve, n, dtype, condition):
    problem = with_correlations([1, 1, 0.5], n, n, condition=condition)
    ib = solve(*(cov.astype(dtype) for cov in problem))
    assert ib.information == np.inf
    assert_array_equal(ib.eigenvalues[:2], 0)
    assert_array_equal(ib.curve(rate=[0, 3, 5000]).relevance, [0, 3, 5000])
    assert_array_equal(ib.curve(relevance=[0, 3, 5000]).rate, [0, 3, 5000])
    assert_array_equal(ib.curve(beta=[1, 2]).rate, [0, np.inf])
    assert np.isfinite(ib.curve()).all()
    encoder = ib.encoder(rate=3)
    assert (encoder.dimension, encoder.beta, encoder.relevance) == (2, 1, 3)
    assert_allclose(ib.score(encoder.matrix), (3, 3, 1), atol=1e-4)
    with pytest.raises(ValueError, match="sensor noise"):
        ib.encoder(beta=1.5)


@pytest.mark.parametrize("length", [2, 5, 40])
def test_a_pure_sine(solve, length):
    x, y = reference.windows(np.sin(0.3 * np.arange(2000)), length, length)
    ib = solve(*reference.sample_covariances(x, y))
    assert (ib.rank_x, ib.information) == (2, np.inf)


def test_a_nearly_determined_part_stays_finite(solve):
    assert_allclose(solve(1, 1, 1 - 2**-23).information, 11, atol=1e-6)
    assert_allclose(solve(1, 1, 1 - 1e-12).eigenvalues, [2e-12], rtol=1e-3)


@pytest.mark.parametrize(
    ("correlations", "n"),
    [
        *[([0.900, 0.899, 0.898], n) for n in SIZES],
        *[([0.7, 0.7, 0.7], n) for n in SIZES],
        *[([0.7, 0.7 - 1e-10, 0.7 - 2e-10], n) for n in SIZES],
        *[(np.full(n, 0.5), n) for n in SIZES],
        (np.geomspace(1, 1e-16, 16), 16),
        (np.geomspace(1, 1e-16, 64), 64),
        (np.geomspace(1e-80, 1e-90, 5), 5),
    ],
)
@pytest.mark.parametrize("extra", [0, 30])
def test_close_tied_and_graded_correlations(solve, correlations, n, extra, instruction_set):
    problem = with_correlations(correlations, n + extra, n)
    ib = solve(*problem)
    assert_allclose(ib.correlations[: len(correlations)] ** 2, np.square(correlations), atol=1e-13)
    assert_solves(ib, *problem)


@pytest.mark.parametrize("request_name", ["curve", "encoder"])
def test_bad_requests_are_refused(request_name):
    ib = gb.solve(*random_problem(3, 3))
    for arguments, message in [
        *[({name: -1}, f"{name} must be zero or more") for name in ("beta", "rate", "relevance")],
        *[({name: [1, np.nan]}, "found nan") for name in ("beta", "rate")],
        ({"relevance": 1.001 * ib.information}, r"above I\(X;Y\)"),
        ({"beta": 2, "rate": 1}, "exactly one of .* found beta and rate"),
    ]:
        with pytest.raises(ValueError, match=message):
            getattr(ib, request_name)(**arguments)


def test_the_end_of_the_curve():
    ib = gb.solve(*random_problem(3, 3))
    for arguments in ({"beta": np.inf}, {"rate": np.inf}, {"relevance": ib.information}):
        assert_allclose(ib.curve(**arguments), (np.inf, np.inf, ib.information, 3))
        with pytest.raises(ValueError, match="infinite gain"):
            ib.encoder(**arguments)
    with pytest.raises(ValueError, match="found none"):
        ib.encoder()


def test_bad_encoders_and_samples_are_refused():
    ib = gb.solve(*random_problem(3, 3))
    encoder = ib.encoder(rate=1)
    for call, message in [
        (lambda: ib.score(np.ones((3, 2))), "matrix must have 3 columns"),
        (lambda: ib.score([1, np.nan, 0]), "NaN"),
        (lambda: ib.score(np.eye(3), 0), "noise_cov must be positive definite"),
        (lambda: ib.score(np.eye(3), np.eye(2)), "noise_cov must be 3 x 3"),
        (lambda: encoder.encode(np.ones(4)), "x must have 3 entries"),
        (lambda: encoder.predict(np.ones(4)), "t must have"),
        (lambda: encoder.transform(np.ones((3, 50))), "time as the first axis"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def read_only(array):
    array = array.copy()
    array.flags.writeable = False
    return array


def unaligned(array):
    shifted = np.zeros(array.nbytes + 1, np.uint8)[1:].view(float).reshape(array.shape)
    shifted[...] = array
    return shifted


@pytest.mark.parametrize("shape", [(3, 2, ()), (30, 20, ()), (3, 2, (11,)), (60, 20, (3,))])
@pytest.mark.parametrize(
    "relayout",
    [
        lambda a: np.flip(np.flip(a).copy()),
        lambda a: np.repeat(a, 2, axis=-1)[..., ::2],
        np.asfortranarray,
        lambda a: a.astype(">f8"),
        lambda a: a.astype(np.int32),
        np.ndarray.tolist,
        read_only,
        unaligned,
    ],
)
def test_layout_does_not_matter(shape, relayout):
    problem = [np.round(1000 * cov) for cov in random_problem(*shape[:2], batch=shape[2])]
    assert_array_equal(gb.solve(*map(relayout, problem)).vectors, gb.solve(*problem).vectors)


@pytest.mark.parametrize("shape", [(3, 2, ()), (30, 20, ()), (3, 2, (11,))])
def test_inputs_are_neither_written_nor_kept(shape):
    problem = random_problem(*shape[:2], batch=shape[2])
    copies = [cov.copy() for cov in problem]
    ib = gb.solve(*copies)
    for copy, cov in zip(copies, problem, strict=True):
        assert_array_equal(copy, cov)
        copy[...] = np.nan
    expected = gb.solve(*problem).encoder(rate=2)
    assert_array_equal(ib.encoder(rate=2).cov_y_given_t, expected.cov_y_given_t)
    with pytest.raises(ValueError, match="read-only"):
        ib.correlations[...] = 0
