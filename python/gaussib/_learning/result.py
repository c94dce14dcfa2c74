"""What `learn_filters` returns."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gaussib._arguments import Array, Seed
from gaussib._channels import Channels
from gaussib._learning.apply import filter_series
from gaussib._learning.evaluate import evaluate_filters
from gaussib._points import Score
from gaussib._series.fills import NO_FILL_VALUES, FillValues
from gaussib._series.outliers import NO_OUTLIERS, Outliers, outliers_from_state, outliers_state
from gaussib._series.trials import Series
from gaussib._state import State, Stateful, require_finite


@dataclass(frozen=True, eq=False, repr=False)
class LearnedFilters(Stateful, kind="learned_filters"):
    """The code T = W X + ξ, with ξ of unit covariance, and its scores on held-out data."""

    filters: Array
    """W as (count, past, channels) or (count, past, height, width), newest sample first."""
    predictor: Array
    """B as (count, future, ...), earliest sample first: B Y is the future's guess at the code."""
    mean: Array
    """The level of each channel, which `transform` takes off."""
    lag: int
    """The steps from the newest sample of the past to the first of the future."""
    beta: float
    """The trade-off that was asked for, or that gave the rate."""
    heldout: Score
    """The score on the held-out windows."""
    training: Score
    """The score on the windows that the filters were learned on, which flatters them."""
    converged: bool
    """Whether the search ended at a stationary point."""
    channels: tuple[str, ...] | None = None
    """The names of the input's channels, if they have any."""
    outliers: Outliers = NO_OUTLIERS
    """The glitches and fill values that were taken for gaps."""
    _fill_values: FillValues = NO_FILL_VALUES

    @property
    def rate(self) -> float:
        """I(X;T) in bits on the held-out data: an estimate, not a bound."""
        return float(self.heldout.rate)

    @property
    def relevance(self) -> float:
        """A lower bound on I(T;Y) in bits, estimated on the held-out data."""
        return float(self.heldout.relevance)

    @property
    def efficiency(self) -> float:
        """The relevance over the held-out data's Gaussian curve at this rate. It can exceed 1."""
        return float(self.heldout.efficiency)

    @property
    def matrix(self) -> Array:
        """W as (count, n)."""
        return self.filters.reshape(len(self.filters), -1)

    @property
    def dimension(self) -> int:
        """The number of filters that are not zero."""
        return int(self.matrix.any(axis=1).sum())

    def evaluate(
        self,
        series: Series,
        target: Series = None,
        *,
        filters: Any = None,
        rate: float | None = None,
        threads: int | None = None,
    ) -> Score:
        """`evaluate_filters` with this result's windows and gaps, for its filters or for others."""
        chosen = self if filters is None else filters
        future, fills = self.predictor.shape[1], self._fill_values
        return evaluate_filters(
            chosen,
            series,
            target,
            future=future,
            lag=self.lag,
            rate=rate,
            missing=fills.missing,
            outliers="keep" if fills.keeps_outliers else "gap",
            threads=threads,
        )

    def transform(self, series: Series, rng: Seed | None = None) -> Any:
        """The code of every whole window, as `Encoder.transform`. Noise needs an `rng`."""
        noise = None if rng is None else np.random.default_rng(rng)

        def finish(code: Array) -> Array:
            return code if noise is None else code + noise.standard_normal(code.shape)

        return filter_series(
            series, self.filters, self.mean, self.channels, self._fill_values, finish
        )

    def __repr__(self) -> str:
        return (
            f"<LearnedFilters of dimension {self.dimension} at beta {self.beta:.4g}: held out, "
            f"rate {self.rate:.3f} bits, relevance at least {self.relevance:.3f} bits>"
        )

    def _state(self) -> State:
        plain = ("filters", "predictor", "mean", "lag", "beta", "converged")
        return {
            **{name: getattr(self, name) for name in plain},
            "heldout": np.array(self.heldout),
            "training": np.array(self.training),
            **Channels(self.channels).state(),
            **outliers_state(self.outliers),
            **self._fill_values.state(),
        }

    @classmethod
    def _from_state(cls, state: State) -> "LearnedFilters":
        require_finite(state, "filters", "predictor", "mean")
        return cls(
            filters=state["filters"],
            predictor=state["predictor"],
            mean=state["mean"],
            lag=int(state["lag"]),
            beta=float(state["beta"]),
            heldout=Score(*state["heldout"].tolist()),
            training=Score(*state["training"].tolist()),
            converged=bool(state["converged"]),
            channels=Channels.from_state(state).names,
            outliers=outliers_from_state(state),
            _fill_values=FillValues.from_state(state),
        )
