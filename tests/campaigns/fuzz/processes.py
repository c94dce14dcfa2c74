"""Models and autocovariances."""

import numpy as np

import gaussib as gb
from case import use
from models import random_model


def process_of(case):
    model = random_model(case.size(3), case.size(2), case.rng, case.pick(0, 0.3))
    number = lambda value: case.spoil(case.pick(value, np.array([value, 2 * value])))  # noqa: E731
    return case.pick(
        lambda: gb.StateSpace(*map(case.spoil, model)),
        lambda: gb.StateSpace.from_sde(
            case.spoil(model[0] - np.eye(len(model[0]))), case.spoil(model[1]), number(0.5)
        ),
        lambda: gb.oscillator(number(0.5), number(0.3), sensor_var=number(0.1)),
        lambda: gb.ornstein_uhlenbeck(number(2.0), number(0.1)),
        lambda: gb.autoregression(case.spoil(np.array([0.5, -0.2])), case.spoil(1.0)),
        lambda: gb.autoregression(case.spoil(-np.poly([0.95] * 5)[1:]), sensor_cov=case.spoil(1e9)),
        lambda: gb.Stationary(case.spoil(gb.StateSpace(*model).autocov(20), 0.5)),
        lambda: gb.Stationary.from_spectrum(
            case.spoil(0.1 + case.rng.random(case.pick(17, 20)), 0.5)
        ),
        lambda: gb.fractional_noise(case.spoil(0.7), variance=case.spoil(1.0)),
    )()


def processes(case):
    process = process_of(case)
    yield process.sample(case.spoil(5, 0.05), 0), process.autocov(case.spoil(3, 0.05))
    options = case.options(target=case.pick(None, "signal", 0), modes=case.pick(None, 1))
    if case.rng.random() < 0.1:
        yield gb.transfer(process, process_of(case), rate=case.spoil(1.0), **case.windows())
    yield from use(case, process.bottleneck(**case.windows(), **options))


WEIGHTS = {processes: 5}
