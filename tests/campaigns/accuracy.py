"""Every route against 50-digit arithmetic, beside SciPy. `--write` updates docs/accuracy.md."""

import sys
from pathlib import Path

import mpmath
import numpy as np
import scipy.linalg

sys.path.insert(0, str(Path(__file__).parents[1]))

import gaussib as gb
from problems import with_correlations

mpmath.mp.dps = 50
PAGE = Path(__file__).parents[2] / "docs" / "accuracy.md"
CONDITIONS = 10.0 ** np.array([0, 2, 4, 6, 8, 10, 12, 14])
SEEDS = range(64)
MODES = 2


def exact(cov_x, cov_y, cov_xy):
    """The leading λ, and the vectors in white coordinates with the map that leads there."""
    root_x, root_y = mpmath.cholesky(cov_x, tol=0), mpmath.cholesky(cov_y, tol=0)
    white = root_x**-1 * cov_xy * (root_y**-1).T
    values, vectors = mpmath.eigsy(mpmath.eye(cov_x.rows) - white * white.T)
    return values, vectors, root_x


def errors(truth, values, vectors):
    """The largest relative error of a leading λ, and of a leading vector in the norm of Σx."""
    true_values, true_vectors, root = truth
    worst = np.zeros(2)
    for i in range(MODES):
        white = root.T * mpmath.matrix(vectors[i, : root.rows].tolist())
        distance = min(mpmath.norm(white - sign * true_vectors[:, i]) for sign in (1, -1))
        worst = np.maximum(worst, [float(abs(values[i] / true_values[i] - 1)), float(distance)])
    return worst


def by_scipy(cov_x, cov_y, cov_xy):
    half = scipy.linalg.solve_triangular(np.linalg.cholesky(cov_y), cov_xy.T, lower=True)
    values, columns = scipy.linalg.eigh(cov_x - half.T @ half, cov_x)
    return values, columns.T


def modes_of(ib):
    return ib.eigenvalues, ib.vectors


def among_unrelated(problem, extra=200):
    """The same modes in a problem that is large enough for Lanczos."""
    fills = np.eye(extra), np.eye(extra), np.zeros((extra, extra))
    return [scipy.linalg.block_diag(cov, fill) for cov, fill in zip(problem, fills, strict=True)]


def dense_case(n, condition, seed):
    problem = with_correlations(np.linspace(0.9, 0.1, 5), n, n, seed, condition)
    problem = [*((cov + cov.T) / 2 for cov in problem[:2]), problem[2]]
    return exact(*(mpmath.matrix(cov.tolist()) for cov in problem)), {
        "SciPy": by_scipy(*problem),
        "single": modes_of(gb.solve(*problem)),
        "batch": modes_of(gb.solve(*(np.stack([cov] * 3) for cov in problem))[0]),
        "leading": modes_of(gb.solve(*among_unrelated(problem), modes=MODES)),
    }


def windows_of(autocov, length):
    toeplitz = mpmath.matrix([[autocov[abs(i - j)] for j in range(length)] for i in range(length)])
    hankel = mpmath.matrix([[autocov[i + j + 1] for j in range(length)] for i in range(length)])
    return toeplitz, toeplitz, hankel


def process_case(length, condition, seed):
    """A noisy damped rotation, whose sensor noise sets the condition number of its windows."""
    angle = np.random.default_rng(seed).uniform(0.5, 1.5)
    loss = 3 / (condition + 30)
    step = (1 - loss) * np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    noise, sensor = 2 * loss, length / 2 / condition
    a = mpmath.matrix(step.tolist())
    variance = noise / (1 - a[0, 0] ** 2 - a[0, 1] ** 2)
    autocov = [variance * (a**k)[0, 0] + (sensor if k == 0 else 0) for k in range(2 * length)]
    rounded = [float(value) for value in autocov]
    problem = [np.array(cov.tolist(), float) for cov in windows_of(rounded, length)]
    windows = {"past": length, "future": length}
    return exact(*windows_of(autocov, length)), {
        "SciPy": by_scipy(*problem),
        "dense": modes_of(gb.solve(*problem)),
        "stationary": modes_of(gb.Stationary(rounded).bottleneck(**windows, modes=MODES)),
        "state space": modes_of(gb.StateSpace(step, noise, [1, 0], sensor).bottleneck(**windows)),
    }


def table(title, case, size):
    rows = []
    for condition in CONDITIONS:
        cases = [case(size, condition, seed) for seed in SEEDS]
        routes = list(cases[0][1])
        every = [[errors(truth, *found[route]) for route in routes] for truth, found in cases]
        scipy_error, *ours = np.sqrt(np.mean(np.square(every), axis=0))
        cells = ["{:.0e} / {:.0e}".format(*scipy_error)]
        cells += ["{:.2f} / {:.2f}".format(*error / scipy_error) for error in ours]
        rows.append(f"| {condition:.0e} | {' | '.join(cells)} |")
    header = f"| condition | {' | '.join(routes)} |\n|{' --- |' * (len(routes) + 1)}"
    text = "\n".join([f"### {title}\n", header, *rows])
    print(text, flush=True)
    return text


if __name__ == "__main__":
    tables = [
        table("6 × 6", dense_case, 6),
        table("20 × 20", dense_case, 20),
        table("A process, with windows of 12", process_case, 12),
    ]
    if "--write" in sys.argv:
        before, _, after = PAGE.read_text("utf-8").split("<!-- tables -->")
        marked = "\n".join(["<!-- tables -->", "\n\n".join(tables), "<!-- tables -->"])
        PAGE.write_text(before + marked + after, "utf-8")
