"""Recursive and learned filters, movies and the retina."""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

import gaussib as gb
from gaussib import retina
from models import random_model


def stable_series(case, channels, length):
    """Heavy-tailed, and now and then with a constant or a duplicated channel."""
    series = np.diff(case.series(channels, length + 3), axis=0) ** case.pick(1, 3)
    series = series[2:] + series[1:-1] + 0.5 * series[:-2]
    series[:, -1] = case.pick(*[series[:, -1]] * 4, series[:, 0], 0.1 if channels > 1 else 1)
    return series if series.std() else case.series(channels, length)


def trade_off(case):
    return case.options(**case.pick({"beta": case.pick(1.5, 5.0)}, {"rate": case.pick(0.1, 2.0)}))


def recursive_filters(case):
    channels = case.size(2)
    model = random_model(case.size(3), channels, case.rng, case.pick(0, 0.3), case.pick(0.5, 0.999))
    process = case.pick(
        *[lambda: gb.StateSpace(*map(case.spoil, model))] * 4,
        lambda: case.spoil(stable_series(case, channels, 300), 1),
    )()
    options = case.options(
        past=case.pick(np.inf, 3), future=case.size(), lag=case.size(2), outputs=case.size(2)
    )
    if case.rng.random() < 0.1:
        options |= trade_off(case) | case.options(states=case.size(2), restarts=2)
        found = gb.learn_recursive(process, **options)
        yield found.beta, found.objective
    else:
        gain, feedback = case.rng.random((2, channels)), 0.4 * case.rng.random((2, 2))
        options |= case.options(rate=case.pick(None, 0.5))
        found = gb.score_recursive(process, case.spoil(gain), case.spoil(feedback), **options)
    yield found.rate, found.relevance, found.efficiency, found.impulse_response(case.spoil(4))
    yield found.stacked_map(case.spoil(4)), found.stacked_noise_cov(4)
    yield found.frequency_response(case.spoil(case.rng.random(5)), dt=case.spoil(0.5))
    found.run(case.spoil(case.series(channels, 30)), case.pick(None, 0))


def learned_filters(case):
    channels = case.size(3)
    series = case.spoil(stable_series(case, channels, 1500), 0.9)
    series = case.pick(series, series, [series, stable_series(case, channels, case.size(30))])
    target = case.pick(None, None, series)
    if case.rng.random() < 0.6:
        filters = case.spoil(0.02 * case.rng.random((case.size(2), 3, channels)), 0.5)
        options = case.options(future=2, lag=case.pick(1, -1), rate=case.pick(None, 1.0))
        yield gb.evaluate_filters(filters, series, target, **options)
        return
    options = case.options(count=case.pick(1, 1, 2), smoothness=case.pick(0, 0.1), holdout=0.4)
    options |= case.options(past=3, future=2, lag=case.size(3), starts=2) | trade_off(case)
    learned = gb.learn_filters(series, target, **options)
    yield learned.filters, learned.predictor, learned.beta, *learned.heldout, *learned.training
    yield learned.evaluate(series, target)
    learned.transform(case.spoil(case.series(channels, 20)), case.pick(None, 0))


def movies(case):
    frames = 100 + 3 * case.series(30, 60).reshape(60, 5, 6)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / case.pick("a.npy", "a.npy", "a.tif", "a.gif", "a.png")
        if path.suffix == ".npy":
            np.save(path, np.asarray(case.spoil(frames, 0.9)))
        else:
            first, *rest = map(Image.fromarray, frames.astype(np.uint8))
            first.save(path, save_all=True, append_images=rest)
        if case.rng.random() < 0.2:
            data = bytearray(path.read_bytes())
            data[case.rng.integers(len(data))] ^= 1 << case.rng.integers(8)
            path.write_bytes(data[: case.pick(None, case.rng.integers(len(data)))])
        options = case.options(downscale=case.size(2), start=case.size(), stop=case.pick(None, 58))
        frames = gb.movies.read(path, **options)
    options = case.options(size=case.size(2), stride=case.size(2), cuts=case.pick((), [30]))
    patches = gb.movies.patches(case.spoil(frames), **options)
    yield (gb.fit(patches, past=1, future=1, correct=False).filters,)
    filters = case.rng.random((2, *patches.sample_shape))
    yield gb.evaluate_filters(filters, patches, future=1, rate=case.spoil(0.3))


def cells(case):
    channels = case.size(2)
    stimulus = stable_series(case, channels, 400)
    drives = np.linspace(-3, 3, 5)
    parts = case.rng.random((3, channels)), drives, np.exp(drives / 2), 0.5
    spikes = retina.LinearNonlinear(*map(case.spoil, parts)).simulate(stimulus, 0)
    stimulus, spikes = case.spoil(stimulus, 0.9), case.spoil(spikes, 0.5)
    options = case.options(past=case.size(), ridge=case.pick(None, 0, 0.1))
    whiten, lag = case.pick(True, False), case.spoil(0)
    yield (retina.spike_triggered_average(stimulus, spikes, whiten=whiten, lag=lag, **options),)
    model = retina.LinearNonlinear.fit(stimulus, spikes, bins=case.spoil(8), **options)
    yield model.filter, model.drives, model.rates
    yield (model.predict(stable_series(case, channels, 20))[len(model.filter) :],)
    model.simulate(case.spoil(stable_series(case, channels, 20)), 0)


def stimulus_of(case, channels):
    series = stable_series(case, channels, 300) * case.pick(1, 1, 1e-100, 1e100)
    return case.pick(
        lambda: gb.fit(series, past=6, future=4, correct=case.pick(True, False)),
        lambda: gb.fractional_noise(0.9).bottleneck(past=6, future=4, modes=case.pick(None, 2)),
        lambda: gb.oscillator(0.5, 0.5, observe="position").bottleneck(past=6, future=4),
    )()


def plane(case):
    stimulus = case.spoil(stimulus_of(case, case.size(2)), 0.05)
    options = case.options(past=case.size(6), time_scale=2.5, latency=1.0)
    weights = case.rng.standard_normal((12, stimulus_channels(stimulus)))
    weights = retina.resample(case.spoil(weights, 0.5), **options)
    yield (weights,)
    yield retina.place(weights, stimulus, rate=case.spoil(np.array([0, 0.3, 1])))
    points = map(case.spoil, 0.1 + case.rng.random((2, 3)))
    yield retina.place_points(*points, stimulus, **case.options(rate_error=0.1, relevance_error=1))
    options = case.options(rate=case.pick(0.2, 5.0), sensor_var=case.pick(None, 0), slow=1)
    yield from retina.hypotheses(stimulus, **options).values()


def stimulus_channels(stimulus):
    return len(stimulus.cov_x) // 6 if isinstance(stimulus, gb.Bottleneck) else 1


def nearest(case):
    measured = case.spoil(case.series(1, 8 + case.size(10)), 0.9)
    if case.rng.random() < 0.5:
        yield retina.nearest_biphasic(measured, parameters=case.spoil(4))
        return
    options = case.options(future=case.pick(3, 4), modes=case.size(2), max_rate=4.0)
    ranges = {"sensor_noise": [0.01, 1], "latency": [0, 2], "time_scale": [1, 3]}
    options |= {name: case.spoil(np.array(ends, float)) for name, ends in ranges.items()}
    yield retina.nearest_optimal(measured, stimulus_of(case, 1), **options)


WEIGHTS = {recursive_filters: 2, learned_filters: 1, movies: 0.5, cells: 1, plane: 1, nearest: 0.2}
