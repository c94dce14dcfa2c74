"""The optimal encoder T = A X + ξ, with ξ of unit covariance."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from gaussib import _core
from gaussib._arguments import AXES, Array, PerProblem, Seed, common_shape, real_array, unwrapped
from gaussib._cached import cached_property
from gaussib._series.coding import code_series
from gaussib._series.copula import apply_marginals
from gaussib._series.fills import NO_FILL_VALUES
from gaussib._state import State, Stateful

if TYPE_CHECKING:
    from gaussib._bottleneck import Bottleneck


class Encoder(Stateful, kind="encoder"):
    """Row i of A is αᵢ vᵢᵀ, with αᵢ² = (β ρᵢ² - 1)/λᵢ.

    For one problem A has the k active rows. In a batch every A is padded with zero rows to the
    number of modes, and the leading axes of `x` and `t` broadcast with the batch's.
    """

    def __init__(self, bottleneck: "Bottleneck", axis: int, values: Array) -> None:
        self._bottleneck = bottleneck
        self._axis = axis
        self._values = np.array(values)
        self._core = _core.BatchEncoder(bottleneck._core, axis, values)

    @property
    def beta(self) -> PerProblem:
        """The trade-off at which this encoder minimises rate - β relevance."""
        return unwrapped(self._core.points()[..., 0])

    @property
    def rate(self) -> PerProblem:
        """I(X;T) in bits."""
        return unwrapped(self._core.points()[..., 1])

    @property
    def relevance(self) -> PerProblem:
        """I(T;Y) in bits."""
        return unwrapped(self._core.points()[..., 2])

    @cached_property
    def dimension(self) -> PerProblem:
        """The number of active modes."""
        return unwrapped(self._core.points()[..., 3].astype(np.intp))

    @property
    def alphas(self) -> Array:
        """The weights α, (k,)."""
        return self._core.alphas()

    @cached_property
    def matrix(self) -> Array:
        """A, (k, n)."""
        return self._core.matrix()

    @property
    def filters(self) -> Array:
        """A as (k, past, channels), newest sample first."""
        return self._bottleneck._unstack(self.matrix)

    @property
    def channels(self) -> tuple[str, ...] | None:
        """The names of the input's channels, if they have any."""
        return self._bottleneck.channels

    @cached_property
    def cov_t(self) -> Array:
        """ΣT = A Σx Aᵀ + I, (k, k)."""
        return self._core.cov_t()

    @cached_property
    def cov_tx(self) -> Array:
        """ΣTX = A Σx, (k, n)."""
        return self._core.cov_tx()

    @cached_property
    def cov_ty(self) -> Array:
        """ΣTY = A Σxy, (k, m)."""
        return self._core.cov_ty()

    @cached_property
    def cov_x_given_t(self) -> Array:
        """Σx - ΣXT ΣT⁻¹ ΣTX, (n, n)."""
        return self._core.cov_x_given_t()

    @cached_property
    def cov_y_given_t(self) -> Array:
        """Σy - ΣYT ΣT⁻¹ ΣTY, (m, m)."""
        return self._core.cov_y_given_t()

    def encode(self, x: ArrayLike, rng: Seed | None = None) -> Array:
        """A (x - mean), from (..., n) to (..., k). Noise is added only with an `rng`.

        One problem also takes windows shaped as its filters, (..., past, channels).
        """
        x = real_array("x", x)
        gain, window = self._gain, self._window
        if x.shape[-1:] != gain.shape[-2:-1] and x.shape[-len(window) :] == window:
            x = x.reshape(*x.shape[: -len(window)], gain.shape[-2])
        return _with_noise(_apply("x", self._scores(x), gain, self._means[0]), rng)

    def transform(self, series: Any, rng: Seed | None = None) -> Any:
        """The code of every whole window: (..., time, channels) to (..., time - past + 1, k).

        Row i belongs to the window that ends at sample i + past - 1, and is NaN if that window
        touches a gap or a fill value. In a batch, the batch's axes stand before k. Noise needs an
        `rng`.

        It takes every kind of series that `gaussib.fit` does, and returns arrays in memory. A list
        of trials gives a list, in which a trial that is shorter than `past` has no rows. A table's
        columns are matched by name.
        """
        generator = None if rng is None else np.random.default_rng(rng)
        return code_series(
            series,
            lambda samples: _with_noise(self._filter(samples), generator),
            self._window,
            self.channels,
        )

    def _filter(self, samples: Array) -> Array:
        code = self._core.transform(self.matrix, self._scores(samples))
        return code.reshape(code.shape[:-1] + self.matrix.shape[:-1])

    def _scores(self, samples: Array) -> Array:
        """The samples as the modes saw them: without fill values, and after any copula."""
        samples = getattr(self._bottleneck, "_fill_values", NO_FILL_VALUES).blanked(samples)
        marginals = getattr(self._bottleneck, "_marginals", None)
        return samples if marginals is None else apply_marginals(marginals, samples)

    def to_text(self) -> str:
        """The matrix and the mean to the last bit, as C++'s `StreamingEncoder::read` takes them."""
        if self.matrix.ndim > 2:
            raise ValueError("to_text takes the encoder of one problem; index the batch first")
        if getattr(self._bottleneck, "_marginals", None) is not None:
            raise ValueError("an encoder fitted with copula=True is not linear, so it has no text")
        return self._core.to_text(self.matrix)

    def predict(self, t: ArrayLike) -> Array:
        """E[Y | t], from (..., k) to (..., m)."""
        return _decode(t, self._predictor, self._means[1])

    def reconstruct(self, t: ArrayLike) -> Array:
        """E[X | t], from (..., k) to (..., n)."""
        return _decode(t, self._reconstructor, self._means[0])

    @cached_property
    def _gain(self) -> Array:
        return np.swapaxes(self.matrix, -1, -2)

    @cached_property
    def _window(self) -> tuple[int, ...]:
        return self.filters.shape[self.matrix.ndim - 1 :]

    @cached_property
    def _means(self) -> tuple[Array, Array]:
        """Of X and of Y; empty for zero."""
        return self._bottleneck._core.mean_x(), self._bottleneck._core.mean_y()

    @cached_property
    def _predictor(self) -> Array:
        return self._core.predictor()

    @cached_property
    def _reconstructor(self) -> Array:
        return self._core.reconstructor()

    def __repr__(self) -> str:
        if self._bottleneck.shape:
            return f"<Encoder batch of shape {self._bottleneck.shape}>"
        return (
            f"<Encoder of dimension {self.dimension} at beta {self.beta:.6g}: "
            f"rate {self.rate:.6g} bits, relevance {self.relevance:.6g} bits>"
        )

    def _state(self) -> State:
        return {"bottleneck": self._bottleneck, "axis": AXES[self._axis], "values": self._values}

    @classmethod
    def _from_state(cls, state: State) -> "Encoder":
        return cls(state["bottleneck"], AXES.index(str(state["axis"])), state["values"])


def _apply(name: str, rows: Array, gain: Array, centre: Array | None = None) -> Array:
    """(rows - centre) @ gain, with one gain per problem."""
    size = gain.shape[-2]
    if rows.ndim == 0:
        rows = rows.reshape(1)
    if rows.shape[-1] != size:
        raise ValueError(f"{name} must have {size} entries on its last axis; found {rows.shape}")
    if centre is not None and centre.size:
        rows = rows - centre
    if gain.ndim == 2:
        return rows.dot(gain) if rows.ndim == 1 else rows @ gain  # dot is quicker to call.
    common_shape(f"the problems and {name}", gain.shape[:-2], rows.shape[:-1])
    result: Array = np.einsum("...i,...ij->...j", rows, gain)
    return result


def _decode(t: ArrayLike, gain: Array, mean: Array) -> Array:
    estimate = _apply("t", real_array("t", t), gain)
    if mean.size:
        estimate += mean
    return estimate


def _with_noise(code: Array, rng: Seed | None) -> Array:
    if rng is not None:
        code += np.random.default_rng(rng).standard_normal(code.shape)
    return code
