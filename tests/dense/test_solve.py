"""One problem, against the reference and against published answers."""

import numpy as np
import pytest
import scipy.linalg
from numpy.testing import assert_allclose, assert_array_equal

import gaussib as gb
import reference
from problems import assert_solves, check_equicorrelated, random_problem, with_correlations

SIZES = [(1, 1), (2, 2), (3, 2), (2, 3), (1, 5), (5, 1), (7, 7), (16, 9), (17, 17), (40, 3)]
SIZES += [(3, 40), (41, 37), (67, 90)]
COVARIANCES = ["matrix", "cov_t", "cov_tx", "cov_ty", "cov_x_given_t", "cov_y_given_t"]


@pytest.mark.parametrize(("n", "m"), SIZES)
def test_modes_match_the_reference(n, m, instruction_set):
    problem = random_problem(n, m)
    ib = gb.solve(*problem)
    eigenvalues, vectors = reference.modes(*problem)
    assert_allclose(ib.eigenvalues, eigenvalues, atol=1e-13)
    assert_allclose(ib.correlations**2, 1 - eigenvalues, atol=1e-13)
    assert_allclose(ib.critical_betas * ib.correlations**2, 1, rtol=1e-13)
    assert_allclose(ib.vectors, vectors, atol=1e-9)
    assert_allclose(ib.patterns[:, 0], vectors @ problem[0], atol=1e-9)
    assert_allclose(ib.information, reference.information(*problem), rtol=1e-11)
    assert ib.filters.shape == (min(n, m), 1, n)
    for kept, given in zip((ib.cov_x, ib.cov_y, ib.cov_xy), problem, strict=True):
        assert_allclose(kept, given, atol=1e-14)


@pytest.mark.parametrize(("n", "m"), [(333, 350), (700, 400), (801, 790)])
def test_large_problems(n, m):
    problem = random_problem(n, m)
    ib = gb.solve(*problem)
    leading = ib.leading_vectors(5)
    assert_solves(ib, *problem)
    assert_allclose(leading, ib.vectors[:5], atol=1e-10)
    assert_allclose(ib.information, reference.information(*problem), rtol=1e-11)


@pytest.mark.parametrize(("n", "m"), SIZES)
@pytest.mark.parametrize("beta", [7.0, 300.0])
def test_encoder_matches_the_reference(n, m, beta):
    problem = random_problem(n, m, seed=1)
    encoder = gb.solve(*problem).encoder(beta=beta)
    expected = reference.code(*problem, reference.encoder_matrix(*problem, beta))
    assert encoder.dimension == len(expected.matrix) == len(encoder.alphas)
    for name in [*COVARIANCES, "rate", "relevance"]:
        assert_allclose(getattr(encoder, name), getattr(expected, name), atol=1e-8, err_msg=name)


@pytest.mark.parametrize(("n", "m"), SIZES)
@pytest.mark.parametrize("rows", [1, 3, 9])
def test_score_matches_the_reference(n, m, rows):
    problem = random_problem(n, m, seed=2)
    matrix = np.random.default_rng(3).standard_normal((rows, n))
    noise = random_problem(rows, 1, seed=4)[0]
    ib = gb.solve(*problem)
    for given, full in [(None, None), (noise, noise), (0.3, 0.3 * np.eye(rows))]:
        score, expected = ib.score(matrix, given), reference.code(*problem, matrix, full)
        assert_allclose(score[:2], (expected.rate, expected.relevance), atol=1e-10)
        best = ib.curve(rate=expected.rate).relevance
        assert_allclose(score.efficiency, expected.relevance / best, rtol=1e-8)


def test_a_faint_encoder_keeps_its_digits():
    ib = gb.solve(*random_problem(3, 3))
    score = ib.score(1e-9 * ib.vectors[0])
    assert_allclose(score.rate, 0.5e-18 / np.log(2), rtol=1e-12)
    assert_allclose(score.efficiency, 1, rtol=1e-12)


def test_encode_predict_and_reconstruct_have_the_stated_errors():
    problem = cov_x, cov_y, cov_xy = random_problem(4, 3, seed=5)
    rng = np.random.default_rng(6)
    joint = rng.multivariate_normal(
        np.zeros(7), np.block([[cov_x, cov_xy], [cov_xy.T, cov_y]]), 400_000
    )
    x, y = joint[:, :4], joint[:, 4:]
    encoder = gb.solve(*problem).encoder(rate=4)
    assert_allclose(encoder.encode(x), x @ encoder.matrix.T)
    assert_allclose(encoder.transform(x), encoder.encode(x), atol=1e-13)
    t = encoder.encode(x, rng)
    assert_allclose(np.cov((t - encoder.encode(x)).T), np.eye(encoder.dimension), atol=0.01)
    assert_allclose(np.cov((x - encoder.reconstruct(t)).T), encoder.cov_x_given_t, atol=0.01)
    assert_allclose(np.cov((y - encoder.predict(t)).T), encoder.cov_y_given_t, atol=0.01)


@pytest.mark.parametrize(("n", "m"), [(6, 5), (30, 30)])
def test_modes_keeps_the_leading_ones_and_refuses_to_go_beyond(n, m):
    problem = random_problem(n, m)
    whole, leading = gb.solve(*problem), gb.solve(*problem, modes=2)
    assert_allclose(leading.vectors, whole.vectors[:2], atol=1e-10)
    assert_allclose(leading.information, whole.information)
    last = whole.curve(beta=whole.critical_betas[2] * 0.9999)
    assert_allclose(leading.curve(rate=last.rate).relevance, last.relevance)
    assert_allclose(leading.score(0.01 * np.ones(n)), whole.score(0.01 * np.ones(n)))
    assert leading.curve().dimension.max() == 2
    for name in ("beta", "rate", "relevance"):
        for request in (leading.curve, leading.encoder):
            with pytest.raises(ValueError, match="more than the 2 modes"):
                request(**{name: 1.2 * getattr(last, name)})


def test_chechik_figure_1():
    ib = gb.solve(np.eye(2), 1, [0.1, 0.2])
    assert_allclose([ib.eigenvalues, ib.critical_betas], [[0.95], [20]])
    assert ib.encoder(beta=20).dimension == 0
    encoder = ib.encoder(beta=100)
    assert_allclose(encoder.matrix, [[0.917663, 1.835326]], atol=1e-6)
    assert_allclose([encoder.rate, encoder.relevance], [1.190715, 0.029751], atol=1e-6)


def test_chechik_figure_3():
    ib = gb.solve(*with_correlations(np.sqrt([0.9, 0.5, 0.3, 0.1]), 4, 4))
    curve = ib.curve(beta=[1.9999999, 9.9999999])
    assert_allclose(ib.information, 2.494252, atol=1e-6)
    assert_allclose(curve.rate, [1.584963, 5.728654], atol=1e-6)
    assert_allclose(curve.relevance, [1.160964, 2.190246], atol=1e-6)
    assert_array_equal(curve.dimension, [1, 3])


def test_linnerud_has_the_published_wilks_lambda():
    data = pytest.importorskip("sklearn.datasets").load_linnerud()
    ib = gb.solve(*reference.sample_covariances(data.data, data.target))
    wilks = np.cumprod(ib.eigenvalues[::-1])[::-1]
    assert_allclose(wilks, [0.35039053, 0.95472266, 0.99473355], atol=1e-8)


def test_ar1():
    ib = gb.solve(1, 1, 0.9)
    assert_allclose(ib.information, 1.197964, atol=1e-6)
    assert_allclose(ib.curve(beta=10)[1:3], [2.630924, 1.121963], atol=1e-6)


def test_the_oscillator_is_not_time_reversible():
    step = scipy.linalg.expm(np.array([[0.0, 1], [-1, -1]]))
    ib = gb.solve(np.eye(2), np.eye(2), step.T)
    assert_allclose(ib.eigenvalues, [0.1363044673, 0.8433067231], atol=1e-10)
    assert_allclose(ib.vectors[0], [0.8924793, 0.4510883], atol=1e-7)
    assert_allclose(
        ib.curve(rate=[1, 3, 5]).relevance, [0.7527085, 1.3769853, 1.5123745], atol=1e-7
    )
    bits = -reference.half_log_det(ib.encoder(rate=1).cov_y_given_t)
    assert_allclose(bits, 0.7527085, atol=1e-7)


def test_a_matrix_that_is_split_for_the_blas():
    """Above three threads, the BLAS's own do the work."""
    check_equicorrelated(8300, threads=4)


def test_an_encoder_as_text_keeps_every_bit():
    series = np.random.default_rng(0).standard_normal((200, 2)).cumsum(axis=0) + 50
    encoder = gb.fit(series, past=3, future=2, correct=False).encoder(rate=4)
    name, sizes, *rows = encoder.to_text().splitlines()
    numbers = np.loadtxt(rows)
    assert (name, sizes) == ("gaussib-encoder-1", f"{encoder.dimension} 3 2")
    assert np.array_equal(numbers[:-1], encoder.matrix)
    assert not encoder.encode(numbers[-1]).any()
    with pytest.raises(ValueError, match="copula"):
        gb.fit(series, past=1, future=1, copula=True).encoder(rate=1).to_text()
    with pytest.raises(ValueError, match="one problem"):
        gb.solve(1, 1, np.full((2, 1, 1), 0.5)).encoder(rate=1).to_text()
