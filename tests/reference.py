"""A literal reading of the equations in plain NumPy. The package never uses it."""

from types import SimpleNamespace

import numpy as np


def conditional(cov_a, cov_b, cov_ab):
    """The covariance of A given B."""
    return cov_a - cov_ab @ np.linalg.inv(cov_b) @ cov_ab.T


def half_log_det(matrix):
    return 0.5 * np.linalg.slogdet(matrix)[1] / np.log(2)


def information(cov_x, cov_y, cov_xy):
    return half_log_det(cov_x) - half_log_det(conditional(cov_x, cov_y, cov_xy))


def modes(cov_x, cov_y, cov_xy):
    """λ ascending, and the left eigenvectors of Σx|y Σx⁻¹ as rows, scaled and signed."""
    regression = conditional(cov_x, cov_y, cov_xy) @ np.linalg.inv(cov_x)
    values, columns = np.linalg.eig(regression.T)
    order = np.argsort(values.real)[: min(cov_xy.shape)]
    rows = columns.real.T[order]
    for row in rows:
        row /= np.sqrt(row @ cov_x @ row)
        row *= np.sign(row[np.argmax(np.abs(row) * np.sqrt(np.diag(cov_x)))])
    return values.real[order], rows


def encoder_matrix(cov_x, cov_y, cov_xy, beta):
    values, rows = modes(cov_x, cov_y, cov_xy)
    active = beta * (1 - values) > 1
    alphas = np.sqrt((beta * (1 - values[active]) - 1) / values[active])
    return alphas[:, None] * rows[active]


def code(cov_x, cov_y, cov_xy, matrix, noise_cov=None):
    """Every covariance and both informations of T = matrix X + noise."""
    noise = np.eye(len(matrix)) if noise_cov is None else noise_cov
    cov_t = matrix @ cov_x @ matrix.T + noise
    cov_tx = matrix @ cov_x
    cov_ty = matrix @ cov_xy
    return SimpleNamespace(
        matrix=matrix,
        cov_t=cov_t,
        cov_tx=cov_tx,
        cov_ty=cov_ty,
        cov_x_given_t=conditional(cov_x, cov_t, cov_tx.T),
        cov_y_given_t=conditional(cov_y, cov_t, cov_ty.T),
        rate=half_log_det(cov_t) - half_log_det(noise),
        relevance=information(cov_t, cov_y, cov_ty),
    )


def windows(series, past, future, lag=1, target=None):
    """The explicit pasts, newest sample first, and futures: one pair per row."""
    series = np.asarray(series, float).reshape(len(series), -1)
    target = series if target is None else np.asarray(target, float).reshape(len(target), -1)
    times = [t for t in range(past - 1, len(series)) if 0 <= t + lag <= len(series) - future]
    x = np.array([series[t - past + 1 : t + 1][::-1].ravel() for t in times])
    y = np.array([target[t + lag : t + lag + future].ravel() for t in times])
    return x, y


def split(joint, n):
    return joint[..., :n, :n], joint[..., n:, n:], joint[..., :n, n:]


def sample_covariances(x, y):
    return split(np.cov(np.hstack([x, y]), rowvar=False), x.shape[1])
