"""Filters from which a search starts. Only their shape matters: the search sets their gain."""

import itertools

import numpy as np

from gaussib._arguments import Array
from gaussib._core import recursive
from gaussib._processes.process import ProcessBottleneck

MOST_WEIGHTS = 2**19  # in the closed-form filters that are read
NO_MEAN = np.empty(0)


class Starts:
    def __init__(self, bound: ProcessBottleneck, states: int, rng: np.random.Generator) -> None:
        variances = np.diag(bound.process.autocov(1)[0])
        self._weights = np.where(variances > 0, variances, np.inf) ** -0.5
        self._states = states
        self._rng = rng
        self._turns = itertools.cycle((False, True))
        past = min(bound.past, MOST_WEIGHTS // (states * len(variances)) + 1)
        modes = bound.process._solve(bound.horizon._replace(past=past, modes=states))
        filters, patterns = modes.filters, modes.patterns
        # The modes are v[t] = newest z[t] + older terms; `shift` regresses those on v[t-1].
        self._newest = filters[:, 0]
        self._shift = np.tensordot(filters[:, 1:], patterns[:, :-1], ((1, 2), (1, 2)))
        self._pole = np.clip(_radius(self._shift), 0.3, 1 - 1e-7)

    def closed_form(self, alphas: Array) -> list[recursive.Filter]:
        """Two recursions for the bound's modes. One weighs them as its encoder does, and trusts
        each as far as its noise allows. The other keeps them all, as a Kalman filter would, since
        a mode that is not worth sending may still help to update another."""
        k = len(self._newest)
        gain, feedback = self._random_coefficients()
        gain[:k] = self._newest + 1e-3 * (1 - self._pole) * gain[:k]
        feedback[:k] = 0
        feedback[:k, :k] = self._shift
        sizes = np.full(self._states, 0.1 * min(alphas[0], 1))  # No gain would mean no gradient.
        sizes[: len(alphas)] = np.maximum(alphas, sizes[0])[: self._states]
        weighed = sizes[:, None] * gain, feedback * np.outer(sizes, sizes / (1 + sizes**2))
        return [_stable(*weighed), _stable(gain, feedback)]

    def random(self) -> recursive.Filter:
        """In turn, poles near those of the modes, and slow ones of any frequency."""
        gain, feedback = self._random_coefficients()
        if next(self._turns):
            axes = np.linalg.qr(self._rng.standard_normal(feedback.shape))[0]
            signs = np.sign(self._rng.standard_normal(self._states))
            return recursive.Filter(gain, 0.9 * axes * signs, NO_MEAN)
        return _stable(gain, feedback)

    def _random_coefficients(self) -> tuple[Array, Array]:
        """Random poles, whose time scales lie around that of the modes."""
        k, normal = self._states, self._rng.standard_normal
        centre = self._pole ** np.exp(normal())
        spread = (1 - centre) * normal((k, k)) / np.sqrt(k)
        return normal((k, len(self._weights))) * self._weights, centre * np.eye(k) + spread


def _radius(matrix: Array) -> float:
    return float(np.abs(np.linalg.eigvals(matrix)).max(initial=0))


def _stable(gain: Array, feedback: Array) -> recursive.Filter:
    """Poles beyond the unit circle are brought as far inside it."""
    radius = max(_radius(feedback), 0.5)
    return recursive.Filter(gain, feedback * min(1, (1 - 1e-8) / radius**2), NO_MEAN)
