"""Series whose extremes are real. Each kind is a function of a random generator and a length."""

import numpy as np
from scipy.signal import butter, lfilter, sosfilt


def smoothed(noise, a=0.9):
    return lfilter([np.sqrt(1 - a * a)], [1, -a], noise)


def slow(rng, n, a=0.98):
    return smoothed(rng.normal(size=n), a)


def events(rng, n, rate):
    return rng.random(n) < rate


def garch(rng, n):
    z, variance = rng.standard_t(6, n) / np.sqrt(1.5), 1.0
    for t in range(n):
        z[t] *= np.sqrt(variance)
        variance = 0.02 + 0.1 * z[t] ** 2 + 0.88 * variance
    return z


def shaped(rng, n, rate, shape):
    return np.convolve(events(rng, n, rate), shape)[:n] + rng.normal(size=n)


def held(values, rng, n, rate):
    return values[np.cumsum(events(rng, n, rate)) % len(values)]


_T = np.arange(60.0)
KINDS = {
    "Student's t, 2 degrees": lambda rng, n: rng.standard_t(2, n),
    "Student's t, 3 degrees": lambda rng, n: rng.standard_t(3, n),
    "Student's t, 5 degrees": lambda rng, n: rng.standard_t(5, n),
    "log-normal": lambda rng, n: rng.lognormal(0, 1, n),
    "log-normal with memory": lambda rng, n: np.exp(2 * slow(rng, n, 0.9)),
    "AR(0.9) of Student's t": lambda rng, n: smoothed(rng.standard_t(2.5, n)),
    "Laplace": lambda rng, n: rng.laplace(size=n),
    "Pareto": lambda rng, n: rng.pareto(2.5, n),
    "cubed normal": lambda rng, n: rng.normal(size=n) ** 3,
    "GARCH returns": garch,
    "changing volatility": lambda rng, n: rng.normal(size=n) * np.exp(slow(rng, n)),
    "Levy flight": lambda rng, n: rng.standard_cauchy(n).cumsum(),
    "a cell that fires once": lambda rng, n: np.arange(n) == rng.integers(n),
    "sparse counts": lambda rng, n: rng.poisson(0.01, n),
    "bursty counts": lambda rng, n: rng.negative_binomial(0.05, 0.05, n),
    "modulated counts": lambda rng, n: rng.poisson(np.exp(2 * slow(rng, n, 0.8) - 2)),
    "standardised counts": lambda rng, n: (rng.poisson(0.05, n) - 0.05) / np.sqrt(0.05),
    "binary": lambda rng, n: events(rng, n, 0.02),
    "trigger codes": lambda rng, n: events(rng, n, 0.01) * rng.choice([1, 2, 4, 128, 255], n),
    "rainfall": lambda rng, n: events(rng, n, 0.2) * rng.gamma(0.4, 12, n),
    "rain in spells, to 0.1 mm": lambda rng, n: np.round(
        (slow(rng, n, 0.9) > 1) * rng.lognormal(0, 1.3, n), 1
    ),
    "steps": lambda rng, n: held(rng.normal(0, 1000, n), rng, n, 0.002) + rng.normal(size=n),
    "prices": lambda rng, n: held(np.array([89.99, 99.99, 109.99]), rng, n, 0.1),
    "loud bursts": lambda rng, n: rng.normal(size=n) * (1 + 99 * ((np.arange(n) + 90) % 900 < 30)),
    "action potentials": lambda rng, n: shaped(rng, n, 5e-4, 200 * np.exp(-(((_T - 9) / 3) ** 2))),
    "calcium transients": lambda rng, n: shaped(rng, n, 1e-3, 80 * 0.7**_T),
    "ringing": lambda rng, n: shaped(rng, n, 1e-3, 500 * np.sin(2 * _T) * 0.85**_T),
    "heartbeats": lambda rng, n: 60 * np.sin(np.arange(n) / 35) ** 400 + rng.normal(size=n),
    "noisy pulses, 1 in 10": lambda rng, n: events(rng, n, 0.1) + rng.normal(0, 0.001, n),
    "band-passed": lambda rng, n: sosfilt(
        butter(4, [0.06, 0.1], "band", output="sos"), rng.normal(size=n)
    ),
    "coarsely rounded drift": lambda rng, n: np.round(slow(rng, n, 0.999) * 3),
    "integers about 999": lambda rng, n: np.round(999 + 20 * slow(rng, n)),
    "clipped 16-bit sound": lambda rng, n: np.clip(
        np.round(2e4 * slow(rng, n, 0.9)), -32768, 32767
    ),
}
