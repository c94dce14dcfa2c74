"""Valid arguments, and ways to spoil them."""

import pickle

import numpy as np

EXTREMES = [np.nan, np.inf, -np.inf, 0, -1, 1, 1 + 1e-15, 1e308, -1e308, 5e-324, 1e-160, 1e160]
SCALARS = [*EXTREMES, 2, 3, 0.5, -(2**63), 2**36, 2**40, 2**62, 10**30, None, "1", True, [], 1j]


class Case:
    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.risk = self.pick(0.1, 0.3, 1)  # Mild cases get past the checks, into the numerics.

    def pick(self, *choices):
        return choices[self.rng.integers(len(choices))]

    def size(self, most=5):
        return int(self.rng.integers(1, most + 1))

    def spoil(self, value, chance=0.2):
        """The value itself, or now and then something like it that is wrong or extreme."""
        if chance < 1 and self.rng.random() >= chance * self.risk:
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

    def windows(self):
        lag = self.pick(1, 1, 1, 0, -2, 5)
        return self.options(past=self.size(), future=self.size(), lag=lag)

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
