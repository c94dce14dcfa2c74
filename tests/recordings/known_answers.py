"""Recordings whose true information is known, and what it means for `fit` to be right on them.

The estimator was designed on FIRST. SECOND was written afterwards, to try it on other kinds.
"""

import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import ndimage, signal

import gaussib as gb

rng = np.random.default_rng()
normal = rng.standard_normal
PAIRED = {"past": 1, "future": 1, "lag": 0}


class Row(NamedTuple):
    name: str
    truth: float | tuple[float, float]
    """In bits. Anything within a range is right."""
    make: Callable
    """Returns a series, or a tuple of a series and its target."""
    options: dict
    repeats: int
    checks_intervals: bool = False


class Verdict(NamedTuple):
    holds: bool
    mean: float
    share: float
    """Of the repeats that keep a mode if there is none; else of intervals that cover, or NaN."""


def judge(row, effort=1.0, seed=0):
    """With no information, at most 6% of repeats may keep a mode, for under 0.05 bits on average.
    Otherwise the mean is within 5% or 0.02 bits, and 90% of the 95% intervals cover. Each limit
    allows for the scatter of so many repeats."""
    seeded = np.random.default_rng([zlib.crc32(row.name.encode()), seed])
    rng.bit_generator.state = seeded.bit_generator.state
    repeats = max(round(row.repeats * effort), 3)
    low, high = row.truth if isinstance(row.truth, tuple) else (row.truth, row.truth)
    read, covered = np.empty((2, repeats))
    for i in range(repeats):
        sample = row.make()
        found = gb.bootstrap(*(sample if isinstance(sample, tuple) else [sample]), **row.options)
        read[i] = found.fit.information
        covered[i] = found.information[0] <= high and low <= found.information[1]
    if not np.isfinite(read).all():
        return Verdict(False, np.inf, np.nan)
    error, share_error = read.std() / np.sqrt(repeats), 0.25 / np.sqrt(repeats)
    if high == 0:
        share = np.mean(read > 0)
        return Verdict(
            share <= 0.06 + share_error and read.mean() <= 0.05 + error, read.mean(), share
        )
    slack = max(0.05 * low, 0.02) + error
    holds = low - slack <= read.mean() <= high + slack
    if not row.checks_intervals:
        return Verdict(holds, read.mean(), np.nan)
    return Verdict(holds and covered.mean() >= 0.9 - share_error, read.mean(), covered.mean())


def both(length, **options):
    return {"past": length, "future": length, **options}


def bits(correlations, copies=1):
    return -0.5 * copies * np.log2(1 - np.square(correlations)).sum()


def ar(length, a, channels=1, draw=normal):
    lead = int(10 / (1 - abs(a)))
    noise = draw((length + lead, channels))
    return signal.lfilter([np.sqrt(1 - a * a)], [1, -a], noise, axis=0)[lead:]


def ar_trials(trials, length, a, channels):
    return ar(length, a, trials * channels).reshape(length, trials, channels).swapaxes(0, 1)


def pairs(correlations, length, a=0):
    x = ar(length, a, len(correlations))
    return x, x * correlations + np.sqrt(1 - np.square(correlations)) * ar(length, a, x.shape[1])


def unrelated(make):
    return lambda: (make(), make())


def of_process(name, process, length, window, repeats, checks_intervals=True):
    truth = process.bottleneck(**both(window)).information
    return Row(
        name, truth, lambda: process.sample(length, rng), both(window), repeats, checks_intervals
    )


def baselines(subjects, length):
    return normal((subjects, length, 4)) + 3 * normal((subjects, 1, 4))


def checkerboard():
    return gb.movies.patches(normal((200, 4, 4)).repeat(4, 1).repeat(4, 2), size=2)


def regions(length):
    process = gb.autoregression([1.2, -0.6])
    return np.hstack([process.sample(length, rng) for _ in range(28)])


def alpha_bands():
    x = normal(32_000)
    sections = signal.butter(4, [8, 12], "band", fs=250, output="sos")
    return tuple(signal.sosfiltfilt(sections, v)[1000:-1000] for v in (x, x + normal(32_000)))


def two_single_spikes():
    z = np.zeros((20_000, 3))
    z[:, :1] = ar(20_000, 0.9)
    z[7000, 1] = z[7002, 2] = 1
    return z


def sorted_line():
    x = np.linspace(0, 10, 5000)
    return x, 2 * x + normal(5000)


def sorted_groups():
    group = np.repeat([0.0, 1, 2], 50)
    return group[:, None] * [1, 2, 0.5] + 0.3 * normal((150, 3)), group + 0.2 * normal(150)


def noisy_stretch():
    x = ar(10_000, 0.7, 32)
    x[4500:4600] += 5 * normal((100, 32))
    return x


ROTATIONS = np.kron(np.eye(2), [[0.85, 0.3], [-0.3, 0.85]]) * np.repeat([1, 0.85], 2)
HIDDEN = gb.StateSpace(ROTATIONS, 1, np.random.default_rng(0).standard_normal((20, 4)), 20.0)
OSCILLATOR = gb.oscillator(0.25, 0.5, observe="position", sensor_var=0.25)
FALLING = 0.9 / np.sqrt(np.arange(1, 101))
BURSTS = 1 + 9 * (np.arange(10_000) % 2500 < 50)[:, None]

# fmt: off
FIRST = [
    Row("white, 2,000 × 20", 0, lambda: normal((2000, 20)), both(10), 20),
    Row("white, 100 × 1", 0, lambda: normal(100), both(8), 200),
    Row("unrelated AR(0.95), 4 channels", 0, unrelated(lambda: ar(2000, 0.95, 4)), both(5), 100),
    Row("unrelated AR(0.95), 20 channels", 0, unrelated(lambda: ar(2000, 0.95, 20)), both(1), 100),
    Row("unrelated AR(0.95) at lag 0", 0, unrelated(lambda: ar(2000, 0.95, 4)), PAIRED, 100),
    Row("unrelated random walks", 0, unrelated(lambda: normal((2000, 2)).cumsum(0)), both(3), 100),
    Row("white with loud bursts", 0, lambda: normal((10_000, 8)) * BURSTS, both(10), 30),
    Row("white with a common volatility", 0,
        lambda: normal((5000, 10)) * np.exp(ar(5000, 0.98)), both(4), 40),
    Row("unrelated, 6 subjects' baselines", 0, unrelated(lambda: baselines(6, 2000)), both(5), 50),
    Row("unrelated, 20 subjects' baselines", 0, unrelated(lambda: baselines(20, 500)), both(5), 50),
    Row("independent checkerboard frames", 0, checkerboard, {"past": 8, "future": 4}, 30),
    of_process("4 hidden states, 2,000 × 20", HIDDEN, 2000, 10, 20),
    of_process("oscillator, 400 samples", OSCILLATOR, 400, 8, 200),
    Row("AR(0.9), 240 samples", bits(0.9), lambda: ar(240, 0.9), both(8), 200, True),
    Row("AR(0.9), 300 × 10", bits(0.9, 10), lambda: ar(300, 0.9, 10), both(1), 100, True),
    Row("AR(2), 250 × 28", bits(0.75, 28), lambda: regions(250), both(1), 40, True),
    Row("AR(2), 1,200 × 28", bits(0.75, 28), lambda: regions(1200), both(1), 40, True),
    Row("AR(0.2), 10,000 × 100", bits(0.2, 100), lambda: ar(10_000, 0.2, 100), both(2), 5, True),
    Row("100 pairs at 0.15", bits(0.15, 100), lambda: pairs([0.15] * 100, 5000), PAIRED, 20, True),
    Row("100 pairs, falling as a power", bits(FALLING), lambda: pairs(FALLING, 5000), PAIRED, 5),
    Row("30 slow pairs at 0.3", bits(0.3, 30),
        lambda: pairs([0.3] * 30, 10_000, 0.9), PAIRED, 20, True),
    # The covariances resolve about 4.4 bits. Each of the 50 samples can add half a bit at most.
    Row("coupled alpha bands", (4.2, 25), alpha_bands, both(50), 3),
    Row("AR(0.9) beside two single spikes", bits(0.9), two_single_spikes, both(4), 5),
    Row("a line in sorted order", 0.5 * np.log2(1 + 400 / 12), sorted_line, PAIRED, 10),
    Row("three groups in sorted order", 1.820, sorted_groups, PAIRED, 50),
    # From the pooled covariance to the clean process: anything between is right.
    Row("AR(0.7) with a noisy 1%", (9.33, bits(0.7, 32)), noisy_stretch, both(5), 4),
]
# fmt: on


def pink(length, channels):
    frequencies = np.maximum(np.fft.rfftfreq(4 * length), 1 / (4 * length))[:, None]
    spectrum = np.fft.rfft(normal((4 * length, channels)), axis=0) / np.sqrt(frequencies)
    return np.fft.irfft(spectrum, axis=0)[:length]


def narrow_band():
    sections = signal.butter(2, [0.1, 0.13], "band", output="sos")
    return signal.sosfilt(sections, normal((5000, 2)), axis=0)[1000:] + 0.02 * normal((4000, 2))


def blurred_frames():
    return gb.movies.patches(ndimage.gaussian_filter(normal((150, 16, 16)), (0, 2, 2)), size=1)


def filtered(name, numerator, denominator, floor, length, window, repeats):
    """White noise through a filter. The floor is the same noise as a sensor's."""
    response = signal.lfilter(numerator, denominator, np.eye(1, 4000)[0])
    autocov = signal.correlate(response, response)[3999:][: 2 * window]
    process = gb.Stationary(autocov, sensor_cov=floor * autocov[0])

    def make():
        return signal.lfilter(numerator, denominator, normal(length + 1000))[1000:]

    truth = process.bottleneck(**both(window)).information
    return Row(name, truth, make, both(window, noise_floor=floor), repeats, True)


def delayed_target():
    x = normal((3010, 2))
    return x[10:], 0.5 * x[:-10] + np.sqrt(0.75) * normal((3000, 2))


def mixed(correlations, length):
    return tuple(side @ normal((side.shape[1],) * 2) for side in pairs(correlations, length))


def subjects(count, correlations):
    """Each subject has two trials, and a correlation of its own."""
    own = [correlations() for _ in range(count)]
    x, y = zip(*(pairs(each, 200, 0.5) for each in own + own), strict=True)
    return list(x), list(y)


def loud_stretch():
    z = ar(4000, 0.85, 2)
    z[1000:1100] *= 30
    return z


def sorted_classes():
    group = np.repeat(np.arange(6), 60)
    return np.c_[group + 0.5 * normal(360), normal((360, 3))], group + 0.5 * normal(360)


def regression():
    x = normal((600, 60))
    return x, 0.6 * x.sum(1) / np.sqrt(60) + 0.8 * normal(600)


def with_gaps():
    z = ar(3000, 0.8, 2)
    z[rng.random(3000) < 0.05] = np.nan
    return z


def evoked(a):
    return ar_trials(8, 200, a, 3) + 3 * np.sin(np.arange(200) / 5)[:, None]


LAGS = np.arange(4000)
LONG_MEMORY = gb.Stationary((abs(LAGS + 1) ** 1.4 - 2 * LAGS**1.4 + abs(LAGS - 1) ** 1.4) / 2)
SPIKES_OVER_BULK = np.r_[0.9, 0.7, np.full(20, 0.2), np.zeros(18)]

# fmt: off
SECOND = [
    Row("white, 40 × 1", 0, lambda: normal(40), both(2), 200),
    Row("white, 20,000 × 3", 0, lambda: normal((20_000, 3)), both(20), 20),
    Row("white with Student's tails", 0, lambda: rng.standard_t(3, (1500, 6)), both(4), 60),
    Row("sparse counts", 0, lambda: rng.poisson(0.02, (5000, 12)), both(3), 40),
    Row("white, 100 trials of 12", 0, lambda: normal((100, 12, 3)), both(4), 60),
    Row("the same, each trial centred", 0,
        lambda: baselines(100, 12), both(4, centre="trial"), 60),
    Row("white over a response, centred in time", 0, lambda: evoked(0), both(6, centre="time"), 60),
    Row("unrelated pink noise", 0, unrelated(lambda: pink(3000, 3)), both(4), 80),
    Row("unrelated narrow bands", 0, unrelated(narrow_band), both(12), 60),
    Row("unrelated, white over drifts", 0,
        unrelated(lambda: normal((3000, 3)) + ar(3000, 0.999, 3) / 2), both(2), 80),
    Row("unrelated, 9 slow trials", 0, unrelated(lambda: ar_trials(9, 150, 0.98, 3)), both(2), 100),
    Row("unrelated pairs, 12 baselines", 0, unrelated(lambda: baselines(12, 100)), PAIRED, 100),
    Row("unrelated walks of 100 steps", 0, unrelated(lambda: normal(100).cumsum()), PAIRED, 200),
    Row("independent blurred frames", 0, blurred_frames, both(6), 60),
    filtered("MA(1)", [1, 0.8], [1], 0, 1000, 6, 100),
    filtered("low-pass, with a noise floor", *signal.butter(4, 0.08), 0.01, 5000, 16, 40),
    filtered("notch at a tenth", *signal.iirnotch(0.2, 2), 0, 4000, 12, 40),
    of_process("fractional noise, H = 0.7", LONG_MEMORY, 4000, 8, 60),
    Row("AR(0.7) with Student's tails", bits(0.7, 5),
        lambda: ar(1000, 0.7, 5, lambda shape: rng.standard_t(4, shape)), both(3), 50, True),
    Row("AR(−0.8), 300 × 6", bits(0.8, 6), lambda: ar(300, -0.8, 6), both(2), 50, True),
    Row("AR(0.9) at lag 5", bits(0.9**5, 3), lambda: ar(1500, 0.9, 3), both(3, lag=5), 60, True),
    Row("AR(0.8) with gaps", bits(0.8, 2), with_gaps, both(4), 60, True),
    Row("AR(0.85), 30 times as loud in a stretch", bits(0.85, 2), loud_stretch, both(2), 60),
    Row("AR(0.95), 60 trials of 15", bits(0.95, 3),
        lambda: ar_trials(60, 15, 0.95, 3), both(2), 60, True),
    Row("AR(0.5), 5 trials", bits(0.5, 4), lambda: ar_trials(5, 200, 0.5, 4), both(3), 60, True),
    Row("AR(0.8), ragged trials", bits(0.8, 3),
        lambda: [ar(n, 0.8, 3) for n in rng.integers(10, 300, 25)], both(4), 60, True),
    Row("AR(0.6) over a response, centred in time", bits(0.6, 3),
        lambda: evoked(0.6), both(3, centre="time"), 60, True),
    Row("a movie of AR(0.8) pixels", bits(0.8, 4),
        lambda: gb.movies.patches(ar(300, 0.8, 144).reshape(300, 12, 12), 2), both(3), 40, True),
    Row("a delayed target", bits(0.5, 8), delayed_target, both(4, lag=7), 40, True),
    Row("2 pairs over a bulk, mixed", bits(SPIKES_OVER_BULK),
        lambda: mixed(SPIKES_OVER_BULK, 4000), PAIRED, 30, True),
    Row("8 subjects", bits([0.6, 0.4]),
        lambda: subjects(8, lambda: [0.6, 0.4, 0]), PAIRED, 60, True),
    Row("5 named subjects that differ", bits(0.7),
        lambda: subjects(5, lambda: [rng.uniform(0.55, 0.85)]),
        {**PAIRED, "groups": [*"abcde"] * 2}, 200, True),
    Row("six classes in sorted order", bits(35 / 38), sorted_classes, PAIRED, 60),
    Row("60 regressors of one target", bits(0.6), regression, PAIRED, 60, True),
]
# fmt: on
