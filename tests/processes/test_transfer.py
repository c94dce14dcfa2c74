import math

import numpy as np
import pytest
import scipy.optimize
from numpy.testing import assert_allclose

import gaussib as gb
import reference
from models import random_model


@pytest.mark.parametrize("rate", [1e-3, 1, 7])
def test_matches_the_definition(rate):
    first, second = (
        gb.oscillator([0.2, 2], 0.5),
        gb.oscillator([[0.1], [1], [4]], [0.1, 2], frequency=3),
    )
    score = gb.transfer(first, second, rate=rate, past=2)
    assert score.efficiency.shape == (2, 3, 2)
    assert_allclose(score.rate, rate, rtol=1e-10)
    matrices = first.bottleneck(past=2).encoder(rate=rate).matrix
    for i, j, k in np.ndindex(2, 3, 2):
        ib = second.bottleneck(past=2)[j, k]

        def code(log_gain, ib=ib, matrix=matrices[i]):
            return reference.code(ib.cov_x, ib.cov_y, ib.cov_xy, np.exp(log_gain) * matrix)

        relevance = code(scipy.optimize.brentq(lambda u: code(u).rate - rate, -9, 9)).relevance
        assert_allclose(score.relevance[i, j, k], relevance, atol=1e-9)
        assert_allclose(
            score.efficiency[i, j, k], relevance / ib.curve(rate=rate).relevance, atol=1e-5
        )


def test_each_process_is_best_served_by_its_own_code():
    batch = gb.oscillator([0.1, 0.5, 3], 0.3, observe="position", sensor_var=0.2)
    efficiency = gb.transfer(batch, batch, rate=3, past=math.inf, future=8).efficiency
    assert_allclose(np.diag(efficiency), 1, rtol=1e-9)
    assert np.all(efficiency[~np.eye(3, dtype=bool)] < 0.999)


def test_codes_of_many_rows():
    processes = gb.StateSpace(
        *map(np.array, zip(*(random_model(6, 3, i) for i in range(25)), strict=True))
    )
    score = gb.transfer(processes, processes, rate=12, past=3, future=3)
    ib = processes.bottleneck(past=3, future=3)
    matrix = ib[24].encoder(rate=12).matrix
    assert len(matrix) > 2
    gain = scipy.optimize.brentq(lambda c: ib[1].score(c * matrix).rate - 12, 1e-3, 1e3)
    assert_allclose(np.array(score)[:, 24, 1], ib[1].score(gain * matrix), rtol=1e-9)
    assert_allclose(np.diag(score.efficiency), 1, rtol=1e-9)


def test_lists_mix_kinds_of_process():
    model = gb.ornstein_uhlenbeck(5, 1, sensor_var=1)
    processes = [model, gb.Stationary(model.autocov(400)), gb.fractional_noise(0.9)]
    efficiency = gb.transfer(
        processes, processes, rate=0.2, past=150, future=150, modes=2
    ).efficiency
    assert_allclose(efficiency[:2, :2], 1, rtol=1e-9)
    assert_allclose(efficiency[2, 2], 1, rtol=1e-9)
    assert efficiency[2, 0] < 0.99


def test_a_code_of_nothing():
    white, slow = gb.autoregression([0.0]), gb.autoregression([0.9])
    assert gb.transfer(white, slow, rate=1) == (0, 0, 0)
    assert gb.transfer(slow, slow, rate=0) == (0, 0, 1)


def test_refusals():
    one, two = gb.ornstein_uhlenbeck(1, 1), gb.oscillator(1, 1)
    with pytest.raises(ValueError, match="same channels"):
        gb.transfer(one, two, rate=1)
    with pytest.raises(ValueError, match="rate must be zero or more"):
        gb.transfer(one, one, rate=-1)
    with pytest.raises(TypeError, match="used_on must be a process"):
        gb.transfer(one, one.bottleneck(), rate=1)
