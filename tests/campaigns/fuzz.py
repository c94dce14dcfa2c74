"""Malformed and extreme inputs through the public API: `fuzz.py [count] [first seed]`.

Each case starts from a valid call and spoils some of its arguments. It must either be refused with
a ValueError or TypeError, or give results that hold no NaN. A crash or a hang ends the program
with the case's traceback; `fuzz.py 1 SEED` repeats one case.
"""

import collections
import faulthandler
import pickle
import sys
import tempfile
import traceback
import warnings
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1]))

import gaussib as gb
from models import random_model
from problems import random_problem, with_correlations

EXTREMES = [np.nan, np.inf, -np.inf, 0, -1, 1, 1 + 1e-15, 1e308, -1e308, 5e-324, 1e-160, 1e160]
SCALARS = [*EXTREMES, 2, 3, 0.5, -(2**63), 2**36, 2**40, 2**62, 10**30, None, "1", True, [], 1j]
SECONDS_PER_CASE = 120


class Case:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def size(self, most=5):
        return int(self.rng.integers(1, most + 1))

    def spoil(self, value, chance=0.2):
        """The value itself, or now and then something like it that is wrong or extreme."""
        if self.rng.random() >= chance:
            return value
        if not isinstance(value, np.ndarray) or value.size == 0 or value.ndim == 0:
            return self.pick(*SCALARS)

        def with_entry():
            spoilt = value.astype(float)
            spoilt.flat[self.rng.integers(value.size)] = self.pick(*EXTREMES)
            return spoilt

        return self.pick(
            with_entry,
            with_entry,
            lambda: value * self.pick(0, -1, 1e-300, 1e-150, 1e-20, 1e20, 1e150, 1e300),
            lambda: value.astype(self.pick("f2", "f4", ">f8", "i2", "u1", bool, complex, object)),
            lambda: np.full_like(value, self.pick(0, 1, 0.1)),
            lambda: np.broadcast_to(value.flat[0], value.shape),
            lambda: np.ma.masked_greater(value, 1),
            lambda: self.pick(value.T, value[::-1], value[1:], value[:0], value[..., :0]),
            lambda: self.pick(value[None], value[0], value.ravel(), np.stack([value] * 2)),
            lambda: value + self.pick(1e-9, 1e8, 1e17),
            value.tolist,
            lambda: self.pick(*SCALARS),
        )()

    def options(self, **valid):
        return {name: self.spoil(value, 0.08) for name, value in valid.items()}

    def point(self):
        return {self.pick("beta", "rate", "relevance"): self.spoil(self.pick(0.1, 2.0, 30.0))}

    def series(self, channels, length=150):
        return self.rng.standard_normal((length, channels)).cumsum(axis=0)


def use(case, ib):
    """Yields what a result computes."""
    yield ib.correlations, ib.eigenvalues, ib.critical_betas, ib.information, ib.vectors
    yield ib.patterns, *ib.curve()
    if case.rng.random() < 0.2:
        ib = pickle.loads(pickle.dumps(ib))
    yield ib.curve(**case.point())
    width = min(ib.vectors.shape[-1], 10**6)  # An empty batch may have windows of any length.
    yield ib.score(case.spoil(case.rng.random((2, width))), case.spoil(np.eye(2)))
    encoder = ib.encoder(**case.point())
    yield encoder.matrix, encoder.cov_t, encoder.cov_tx, encoder.cov_ty, encoder.relevance
    if ib.past < 100:
        yield encoder.cov_x_given_t, encoder.cov_y_given_t
    yield encoder.predict(np.ones(encoder.alphas.shape[-1]))
    encoder.transform(case.spoil(case.series(ib.filters.shape[-1], 20)))  # NaN marks gaps here.


def covariances(case):
    n, m = (case.size(case.pick(3, 3, 8, 24)) for _ in range(2))
    if case.rng.random() < 0.5:
        problem = random_problem(n, m, case.rng, case.pick((), (), (3,), (2, 5)))
    else:
        correlations = np.sort(case.rng.choice([1, 1 - 1e-12, 0.5, 1e-9, 0], min(n, m)))[::-1]
        problem = with_correlations(correlations, n, m, case.rng, case.pick(1, 1e12, 1e20))
    options = case.options(modes=case.pick(None, None, 1, 2), threads=1)
    yield from use(case, gb.solve(*map(case.spoil, problem), **options))


def windows(case):
    return case.options(past=case.size(), future=case.size(), lag=case.pick(1, 1, 0, -2, 5))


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
        lambda: gb.Stationary(case.spoil(gb.StateSpace(*model).autocov(20), 0.5)),
        lambda: gb.Stationary.from_spectrum(case.spoil(0.1 + case.rng.random(20), 0.5)),
        lambda: gb.fractional_noise(case.spoil(0.7), variance=case.spoil(1.0)),
    )()


def processes(case):
    process = process_of(case)
    yield process.sample(case.spoil(5, 0.05), 0), process.autocov(case.spoil(3, 0.05))
    options = case.options(target=case.pick(None, "signal", 0), modes=case.pick(None, 1))
    if case.rng.random() < 0.1:
        yield gb.transfer(process, process_of(case), rate=case.spoil(1.0), **windows(case))
    yield from use(case, process.bottleneck(**windows(case), **options))


def recordings(case):
    channels = case.size(3)
    series = case.spoil(case.series(channels), 0.5)
    if case.rng.random() < 0.3:
        moments = gb.Moments(**windows(case)).add(case.series(channels)).extend(series)
        yield from use(case, (moments + moments).bottleneck(correct=case.pick(True, False)))
        return
    series = case.pick(series, series, [series, case.series(channels, case.size(30))])
    options = case.options(shrinkage=case.pick(0, 0, 0.1, "auto"), modes=case.pick(None, 1))
    options |= {"correct": case.pick(True, False), "copula": case.rng.random() < 0.1}
    target = case.pick(None, case.spoil(case.series(1)))
    yield from use(case, gb.fit(series, target, **windows(case), **options))


def recursive_filters(case):
    process = gb.StateSpace(*map(case.spoil, random_model(2, 1, case.rng)))
    gain, feedback = case.spoil(case.rng.random((2, 1))), case.spoil(0.4 * case.rng.random((2, 2)))
    options = windows(case) | case.options(outputs=case.size(2))
    if case.rng.random() < 0.02:
        found = gb.learn_recursive(process, states=1, beta=case.spoil(5.0), restarts=0, **options)
    else:
        found = gb.score_recursive(process, gain, feedback, **options)
    yield found.rate, found.relevance, found.efficiency, found.impulse_response(case.spoil(4))
    yield found.stacked_map(case.spoil(4))
    found.run(case.spoil(case.series(1, 30)), case.pick(None, 0))


def sampled_filters(case):
    series = case.spoil(case.series(1, 600), 0.5)
    filters = case.spoil(0.1 * case.rng.random((1, 3, 1)), 0.5)
    yield gb.evaluate_filters(filters, series, **case.options(future=2, lag=1))


def saved_files(case):
    thing = case.pick(
        lambda: gb.solve(*random_problem(3, 2, case.rng, case.pick((), (2,))), modes=1),
        lambda: gb.fit(case.series(2), past=2, future=2),
        lambda: gb.Moments(past=2, future=2).add(case.series(2)),
        lambda: gb.oscillator(0.5, 1).bottleneck(past=2),
    )()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "saved.npz"
        thing.save(path)
        if case.rng.random() < 0.5:
            data = bytearray(path.read_bytes())
            data[case.rng.integers(len(data))] ^= 1 << case.rng.integers(8)
            path.write_bytes(data[: case.pick(None, case.rng.integers(len(data)))])
        else:
            with np.load(path) as archive:
                arrays = dict(archive)
            name = case.pick(*arrays)
            if arrays[name].dtype.kind in "fi":
                arrays[name] = case.spoil(arrays[name], 1)
            np.savez(path, **arrays)
        loaded = gb.load(path)
    yield from use(case, loaded.bottleneck() if isinstance(loaded, gb.Moments) else loaded)


KINDS = [covariances] * 8 + [processes] * 5 + [recordings] * 3
KINDS += [recursive_filters, recursive_filters, sampled_filters, saved_files]


def outcome(seed):
    case = Case(seed)
    kind = case.pick(*KINDS)
    try:
        for step, values in enumerate(kind(case)):
            if any(np.isnan(value).any() for value in values):
                return f"FAULT: NaN at step {step} of {kind.__name__}"
    except ValueError:
        return "refused"
    except TypeError as error:
        return "FAULT: an unchecked argument" if "incompatible" in str(error) else "refused"
    except Exception as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        return f"FAULT: {type(error).__name__} in {kind.__name__}, {frame.name}: {error!s:.60}"
    return "answered"


def main(count=100_000, first=0):
    warnings.simplefilter("ignore")
    faulthandler.enable()
    seeds = collections.defaultdict(list)
    for seed in range(first, first + count):
        if seed % 1000 == 0 or count <= 1000:
            print(f"seed {seed}", end="\r", file=sys.stderr, flush=True)
        faulthandler.dump_traceback_later(SECONDS_PER_CASE, exit=True)
        seeds[outcome(seed)].append(seed)
    faulthandler.cancel_dump_traceback_later()
    for name, found in sorted(seeds.items()):
        print(f"{len(found):7} {name}", found[:4] if name.startswith("FAULT") else "")
    return any(name.startswith("FAULT") for name in seeds)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
