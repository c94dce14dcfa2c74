"""The result that every way in leads to."""

import functools
import math
from collections.abc import Iterator
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from gaussib import _core
from gaussib._arguments import (
    AXES,
    Array,
    PerProblem,
    common_shape,
    curve_target,
    integer,
    real_array,
    unwrapped,
)
from gaussib._cached import cached_property
from gaussib._channels import UNNAMED, Channels
from gaussib._display import ModeTable
from gaussib._encoder import Encoder
from gaussib._points import Curve, Score, as_score
from gaussib._state import State, Stateful, require_finite

_Self = TypeVar("_Self", bound="Bottleneck")
_UNIT_NOISE = np.empty((0, 0))


class Bottleneck(ModeTable, Stateful, kind="bottleneck"):
    """The modes of one problem or of a batch, most informative first, and all that follows.

    The modes solve Σx|y v = λ Σx v with vᵀ Σx v = 1. Information is in bits. In a batch, every
    array has the batch's axes first, and indexing gives a problem or a smaller batch.
    """

    def __init__(self, core: _core.Batch, channels: Channels = UNNAMED) -> None:
        self._core = core
        self._channels = channels

    @property
    def shape(self) -> tuple[int, ...]:
        """The batch's shape; () for one problem."""
        return self._core.shape()

    @property
    def eigenvalues(self) -> Array:
        """λ = 1 - ρ², ascending."""
        return self._core.eigenvalues()

    @property
    def correlations(self) -> Array:
        """The canonical correlations ρ, descending."""
        return self._core.correlations()

    @cached_property
    def critical_betas(self) -> Array:
        """1/ρ²: the β above which each mode is active."""
        return self._core.critical_betas()

    @cached_property
    def information(self) -> PerProblem:
        """I(X;Y), of the whole problem also under `modes=`."""
        return unwrapped(self._core.information())

    @cached_property
    def rank_x(self) -> PerProblem:
        """The number of linearly independent variables of X."""
        return unwrapped(self._core.ranks()[..., 0])

    @cached_property
    def rank_y(self) -> PerProblem:
        """The number of linearly independent variables of Y."""
        return unwrapped(self._core.ranks()[..., 1])

    @property
    def route(self) -> PerProblem:
        """The name of the method that found the modes, such as "dense" or "lanczos"."""
        numbers, names = self._core.routes()
        return unwrapped(np.array(names)[numbers, ...])

    @cached_property
    def vectors(self) -> Array:
        """(modes, n). Each row's largest entry, in standard deviations, is positive."""
        return self._core.vectors()

    def leading_vectors(self, count: int) -> Array:
        """`vectors[..., :count, :]`, without the cost of the rest."""
        return self._core.leading_vectors(integer("count", count, 0))

    @property
    def filters(self) -> Array:
        """The vectors as (modes, past, channels), newest sample first."""
        return self._unstack(self.vectors)

    @cached_property
    def patterns(self) -> Array:
        """Σx v, shaped as `filters`: what the past looks like when a mode is excited."""
        return self._unstack(self._core.patterns())

    @property
    def past(self) -> int:
        """The number of samples in X; 1 for plain covariances."""
        return self._core.past()

    @property
    def channels(self) -> tuple[str, ...] | None:
        """The names of the input's channels, if they have any."""
        return self._channels.names

    @property
    def target_channels(self) -> tuple[str, ...] | None:
        """The names of the target's channels, if they have any."""
        return self._channels.target_names

    @property
    def dt(self) -> float | None:
        """The time between samples in `time_unit`, if the recording told it."""
        return self._channels.dt

    @property
    def time_unit(self) -> str | None:
        """For dates and sampling rates "s", and otherwise the unit or name of the time column."""
        return self._channels.clock.unit if self._channels.clock else None

    @cached_property
    def cov_x(self) -> Array:
        """Σx, (n, n)."""
        return self._core.cov_x()

    @cached_property
    def cov_y(self) -> Array:
        """Σy, (m, m)."""
        return self._core.cov_y()

    @cached_property
    def cov_xy(self) -> Array:
        """Σxy = E[x yᵀ], (n, m)."""
        return self._core.cov_xy()

    def curve(
        self,
        *,
        beta: ArrayLike | None = None,
        rate: ArrayLike | None = None,
        relevance: ArrayLike | None = None,
    ) -> Curve:
        """The optimal curve of every problem at every value, or on a good grid for a plot."""
        if beta is None and rate is None and relevance is None:
            return Curve(*self._core.plot_curve())
        arrays = self._core.curve(*curve_target(beta, rate, relevance))
        return Curve(*arrays) if arrays[0].ndim else Curve(*(array[()] for array in arrays))

    def encoder(
        self,
        *,
        beta: ArrayLike | None = None,
        rate: ArrayLike | None = None,
        relevance: ArrayLike | None = None,
    ) -> Encoder:
        """The optimal encoder at one point. An array of points broadcasts with the batch."""
        axis, values = curve_target(beta, rate, relevance)
        return Encoder(self._broadcast(AXES[axis], values.shape), axis, values)

    def score(self, matrix: ArrayLike, noise_cov: ArrayLike | None = None) -> Score:
        """Scores T = matrix X + ξ.

        `matrix` is (rows, n), or (n,) for one row. ξ has the covariance `noise_cov`: a matrix, one
        variance per row, or one for all; by default 1. Leading axes broadcast with the batch.
        """
        rows = np.atleast_2d(real_array("matrix", matrix))
        noise = _UNIT_NOISE if noise_cov is None else _noise_matrix(noise_cov, rows.shape[-2])
        shape = common_shape("matrix and noise_cov", rows.shape[:-2], noise.shape[:-2])
        scores = self._broadcast("matrix", shape)._core.score(rows, noise)
        return as_score(scores)

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a single problem has no length; its modes are in `correlations`")
        return self.shape[0]

    def __bool__(self) -> bool:
        return True

    def __iter__(self: _Self) -> Iterator[_Self]:
        return (self[i] for i in range(len(self)))

    def __getitem__(self: _Self, key: Any) -> _Self:
        shape = self.shape
        if not shape:
            raise TypeError("a single problem cannot be indexed; its modes are in `correlations`")
        whole = key if isinstance(key, tuple) else (key,)
        if len(whole) == len(shape) and all(type(i) is int for i in whole):
            item = 0
            for i, size in zip(whole, shape, strict=True):
                item = item * size + range(size)[i]
            return self._select(np.array(item))
        return self._select(self._items()[key])

    def _items(self) -> Array:
        return np.arange(math.prod(self.shape)).reshape(self.shape)

    def _select(self: _Self, items: Array) -> _Self:
        selection = object.__new__(type(self))
        cls = type(self)
        selection.__dict__ = {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(cls, name, None), functools.cached_property)
        }
        selection._core = self._core.select(np.asarray(items, order="C"))
        return selection

    def _broadcast(self: _Self, name: str, shape: tuple[int, ...]) -> _Self:
        if shape:
            shape = common_shape(f"the problems and {name}", self.shape, shape)
            if shape != self.shape:
                return self._select(np.broadcast_to(self._items(), shape))
        return self

    def _unstack(self, rows: Array) -> Array:
        return self._channels.unstack(rows, self.past)

    def _state(self) -> State:
        core = self._core
        covariances = _core.compact_covariances(core) or (core.cov_x(), core.cov_y(), core.cov_xy())
        tolerant, precision = _core.settings(core)
        return {
            **dict(zip(("cov_x", "cov_y", "cov_xy"), covariances, strict=True)),
            "correlations": self.correlations,
            "eigenvalues": self.eigenvalues,
            "vectors": self.vectors,
            "ranks": core.ranks(),
            "tails": _core.tails(core),
            "tolerant": tolerant,
            "precision": precision,
            "past": self.past,
            "mean_x": core.mean_x(),
            "mean_y": core.mean_y(),
            **self._channels.state(),
        }

    @classmethod
    def _from_state(cls: type[_Self], state: State) -> _Self:
        require_finite(state, "mean_x", "mean_y", "precision")
        core = _core.restore(
            *(real_array(name, state[name]) for name in ("cov_x", "cov_y", "cov_xy")),
            *(state[name] for name in ("correlations", "eigenvalues", "vectors", "ranks", "tails")),
            bool(state["tolerant"]),
            float(state["precision"]),
        )
        core = core.with_layout(int(state["past"]), state["mean_x"], state["mean_y"])
        result = object.__new__(cls)
        Bottleneck.__init__(result, core, Channels.from_state(state))
        return result


def one_problem(ib: Any, name: str = "ib") -> Bottleneck:
    if not isinstance(ib, Bottleneck):
        raise TypeError(
            f"{name} must be a Bottleneck, from solve, fit or a process's bottleneck(); "
            f"found {type(ib).__name__}"
        )
    if ib.shape:
        raise ValueError(
            f"{name} must be one problem; found a batch of shape {ib.shape}, so index it"
        )
    return ib


def batch_of(ib: Bottleneck) -> _core.Batch:
    return ib._core


def unstacked(ib: Bottleneck, rows: Array) -> Array:
    """Rows of weights on X, shaped as `filters`."""
    return ib._unstack(rows)


def _noise_matrix(noise_cov: ArrayLike, rows: int) -> Array:
    noise = real_array("noise_cov", noise_cov)
    if noise.ndim == 0:
        noise = np.full(rows, noise)
    return np.diag(noise) if noise.ndim == 1 else noise
