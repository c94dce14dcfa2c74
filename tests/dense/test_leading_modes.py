"""`modes=` on problems large enough for the Krylov route, against the full solver."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import gaussib as gb
from problems import assert_solves, random_problem, transformed, with_correlations

SPECTRA = {
    "decaying": 0.95 * 0.7 ** np.arange(100),
    "close": [0.900, 0.899, 0.898, 0.1, 0.05, 0.04],
    "tied beyond the cut": [0.8] * 20 + [0.1],
    "fewer than asked for": [0.6, 0.3],
    "none": [0.0],
    "graded": np.geomspace(1 - 1e-3, 1e-16, 64),
    "flat": np.linspace(0.9, 0.1, 380),
}


@pytest.mark.parametrize("spectrum", SPECTRA)
@pytest.mark.parametrize(("n", "m"), [(500, 500), (610, 450), (450, 610)])
def test_leading_modes_are_those_of_the_full_solver(spectrum, n, m):
    problem = with_correlations(SPECTRA[spectrum], n, m)
    whole, leading = gb.solve(*problem), gb.solve(*problem, modes=5)
    assert (whole.route, leading.route) == ("dense", "dense" if spectrum == "flat" else "lanczos")
    assert_allclose(leading.eigenvalues, whole.eigenvalues[:5], atol=1e-13)
    assert_solves(leading, *problem)
    assert_allclose(leading.information, whole.information, atol=1e-10)
    probe = np.full(n, 1e-9 if spectrum != "tied beyond the cut" else 0)
    assert_allclose(leading.score(probe)[:2], whole.score(probe)[:2], rtol=1e-8)


def test_the_last_kept_mode_can_be_used_up_to_the_next_critical_point():
    problem = with_correlations(SPECTRA["decaying"], 500, 500)
    whole, leading = gb.solve(*problem), gb.solve(*problem, modes=5)
    assert leading.route == "lanczos"
    beta = whole.critical_betas[5]
    for name in ("matrix", "cov_tx", "cov_ty", "cov_y_given_t"):
        found, expected = (getattr(ib.encoder(beta=0.999 * beta), name) for ib in (leading, whole))
        assert_allclose(found, expected, atol=1e-9)
    with pytest.raises(ValueError, match="more than the 5 modes"):
        leading.encoder(beta=1.000001 * beta)


def test_a_tie_across_the_cut_is_refused():
    leading = gb.solve(*with_correlations(SPECTRA["tied beyond the cut"], 500, 500), modes=5)
    with pytest.raises(ValueError, match="more than the 5 modes"):
        leading.curve(rate=0.01)


def test_hard_inputs_on_the_krylov_route():
    problem = with_correlations([1, 0.8, 0.5, 0.2], 500, 500)
    repeat = np.eye(500)[np.r_[:500, 3, 7]] * np.resize([1e-13, 1, 1e6], (502, 1))
    ib = gb.solve(*transformed(problem, repeat, np.eye(500)), modes=3)
    assert_allclose(ib.correlations, [1, 0.8, 0.5])
    assert (ib.route, ib.information, ib.rank_x) == ("lanczos", np.inf, 500)
    with pytest.raises(ValueError, match="above 1"):
        gb.solve(*with_correlations([1.01, 0.5], 500, 500), modes=3)


@pytest.fixture(scope="module")
def decaying():
    return with_correlations(SPECTRA["decaying"], 430, 410)


@pytest.mark.parametrize(("dtype", "atol"), [(np.float64, 1e-11), (np.float32, 1e-3)])
def test_dependent_variables_and_float32_on_the_krylov_route(decaying, dtype, atol):
    a, b = (np.vstack([np.zeros(n), np.eye(n), 3 * np.eye(n)[0]]) for n in (430, 410))
    given = [cov.astype(dtype) for cov in transformed(decaying, a, b)]
    ib = gb.solve(*given, modes=4)
    assert (ib.route, ib.rank_x, ib.rank_y) == ("lanczos", 430, 410)
    assert_allclose(ib.correlations, SPECTRA["decaying"][:4], atol=atol)
    assert_allclose(ib.information, gb.solve(*decaying).information, atol=10 * atol)
    assert not ib.vectors[:, 0].any()
    encoder = ib.encoder(rate=2)
    assert_allclose(encoder.cov_ty, encoder.matrix @ given[2], atol=10 * atol)


@pytest.mark.parametrize(
    ("which", "place", "value", "message"),
    [
        (0, (5, 429), 100, r"cov_x must be symmetric; found 100 at \[5, 429\]"),
        (1, (409, 409), 1e-9, "cov_y is not positive semidefinite"),
        (0, (429, 0), np.nan, r"cov_x must be finite; found nan at \[429, 0\]"),
        (1, (200, 200), np.inf, "cov_y must be finite"),
        (2, (429, 409), -np.inf, "cov_xy must be finite"),
    ],
)
def test_one_bad_entry_of_a_large_problem(decaying, which, place, value, message, instruction_set):
    problem = [cov.copy() for cov in decaying]
    problem[which][place] = value
    with pytest.raises(ValueError, match=message):
        gb.solve(*problem, modes=4)
    batch = [np.stack(pair) for pair in zip(decaying, problem, strict=True)]
    with pytest.raises(ValueError, match=f"problem 1: {message}"):
        gb.solve(*batch, modes=4)
    assert np.isnan(gb.solve(*batch, modes=4, errors="nan").information).tolist() == [False, True]


def test_layout_and_threads_do_not_matter_on_the_krylov_route(decaying):
    expected = gb.solve(*decaying, modes=4, threads=1).vectors
    for relayout in (np.asfortranarray, lambda a: np.flip(np.flip(a).copy())):
        found = gb.solve(*map(relayout, decaying), modes=4, threads=5).vectors
        assert_allclose(found, expected, atol=1e-11)


def test_more_modes_than_there_are():
    assert gb.solve(*random_problem(30, 20), modes=50).vectors.shape == (20, 30)


@pytest.mark.parametrize("seed", range(5))
def test_rounding_is_no_further_mode(seed):
    problem = with_correlations(np.array([0.9, 0.5, 0.5]), 401, 401, seed, 1e3)
    ib = gb.solve(*problem, modes=3)
    assert ib.route == "lanczos"
    assert_allclose(ib.curve(rate=200).relevance, ib.information, rtol=1e-9)
