"""The bottleneck as scikit-learn estimators."""

import warnings
from typing import TYPE_CHECKING, Any

import numpy as np

from gaussib._arguments import Array, real_array
from gaussib._bottleneck import Bottleneck
from gaussib._core.recordings import windows_to_correct
from gaussib._dask import is_dask_array
from gaussib._encoder import Encoder
from gaussib._extras import require
from gaussib._recordings import Moments, RecordingWarning, fit
from gaussib._series.screening import Missing, OutlierPolicy, Screening, screened
from gaussib._series.table import Choice
from gaussib._series.trials import Trials, as_pair, is_table
from gaussib._solve import solve

if not TYPE_CHECKING:
    require("sklearn", "sklearn")

from sklearn.base import (
    BaseEstimator,
    ClassNamePrefixFeaturesOutMixin,
    MultiOutputMixin,
    RegressorMixin,
    TransformerMixin,
)
from sklearn.metrics import r2_score
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    validate_data,
)

__all__ = ["GaussianBottleneck", "PredictiveBottleneck"]

_FLOATS = (np.float64, np.float32)


class _Estimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    beta: float | None
    rate: float | None
    missing: Missing
    outliers: OutlierPolicy
    bottleneck_: Bottleneck
    encoder_: Encoder

    @property
    def _n_features_out(self) -> int:
        return int(self.encoder_.dimension)

    def _named(self, samples: Array) -> Trials:
        names = getattr(self, "feature_names_in_", None)
        return Trials([samples], "X", None if names is None else tuple(names), single=True)

    def _options(self) -> dict[str, Any]:
        names = ("modes", "correct", "shrinkage", "noise_floor")
        return {name: getattr(self, name) for name in names}

    def _screened(self, x: Trials, y: Trials | None) -> tuple[Trials, Trials | None]:
        """For a score, which one outlier would ruin."""
        return screened(x, y, Screening.of(self.missing, self.outliers))[:2]

    def _encoder(self, ib: Bottleneck) -> Encoder:
        if self.beta is not None or self.rate is not None:
            return ib.encoder(beta=self.beta, rate=self.rate)
        return ib.encoder(rate=ib.curve().rate[-1])


class GaussianBottleneck(MultiOutputMixin, RegressorMixin, _Estimator):  # type: ignore[misc]
    """The optimal code of paired samples X for y, and the regression through it.

    The rows are independent samples, and their order does not matter.

    Args:
        beta, rate: At most one. By default the code keeps 99% of the information.
        modes, correct, noise_floor: As for `gaussib.fit`. The correction can test no mode on under
            15 samples, so there it warns, and the code is empty.
        shrinkage: As for `gaussib.fit`. By default there is none if the samples are enough to
            correct without it, and otherwise it is "auto".
        missing, outliers: As for `gaussib.fit`. A row of X with a fill value gives NaN.

    Attributes:
        bottleneck_: The `Fit`.
        encoder_: Its `Encoder`.
    """

    def __init__(
        self,
        *,
        beta: float | None = None,
        rate: float | None = None,
        modes: int | None = None,
        correct: bool = True,
        shrinkage: Any = None,
        noise_floor: float = 0.0,
        missing: Missing = None,
        outliers: OutlierPolicy = "gap",
    ) -> None:
        self.beta = beta
        self.rate = rate
        self.modes = modes
        self.correct = correct
        self.shrinkage = shrinkage
        self.noise_floor = noise_floor
        self.missing = missing
        self.outliers = outliers

    def fit(self, X: Any, y: Any) -> "GaussianBottleneck":
        """X is (samples, features), and y is (samples,) or (samples, targets)."""
        self._fit(X, y)
        return self

    def fit_transform(self, X: Any, y: Any) -> Array:
        """As `fit` and then `transform`, with X checked only once."""
        samples = self._fit(X, y)
        code: Array = self.encoder_.transform(samples)
        return code

    def transform(self, X: Any) -> Array:
        """The code without its noise, (samples, dimension)."""
        return self._code(X)

    def predict(self, X: Any) -> Array:
        """E[y | code], shaped as y was."""
        code = self._code(X)
        return self.encoder_.predict(code).reshape(len(code), *self._target_shape)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The R² of `predict`, over the rows without outliers."""
        pair = self.predict(X), check_array(y, ensure_2d=False, dtype=_FLOATS)
        check_consistent_length(*pair, sample_weight)
        x, target = self._screened(*as_pair(*pair))
        predicted, actual = next(x.arrays()), next((target or x).arrays())
        whole = ~(np.isnan(predicted).any(axis=1) | np.isnan(actual).any(axis=1))
        weights = None if sample_weight is None else np.asarray(sample_weight)[whole]
        return float(r2_score(actual[whole], predicted[whole], sample_weight=weights))

    def _fit(self, X: Any, y: Any) -> Array:
        """Returns X as an array."""
        X, y = _unmasked(X), _unmasked(y)
        if _is_plain(X, 2) and _is_plain(y, 1, 2) and len(X) == len(y) > 1:
            self.n_features_in_ = X.shape[1]
            self.__dict__.pop("feature_names_in_", None)
        else:
            X, y = validate_data(
                self, X, y, dtype=_FLOATS, multi_output=True, y_numeric=True, ensure_min_samples=2
            )
        ib = self._bottleneck(X, y.reshape(len(y), -1))
        self.encoder_, self.bottleneck_ = self._encoder(ib), ib
        self._target_shape = y.shape[1:]
        samples: Array = X
        return samples

    def _bottleneck(self, x: Array, y: Array) -> Bottleneck:
        if self.correct and len(x) < windows_to_correct(1):
            warnings.warn(
                f"predicting the mean, since {len(x)} samples are too few to tell any mode from "
                f"noise; that takes {windows_to_correct(1)}",
                RecordingWarning,
                stacklevel=4,
            )
            return _unrelated(x, y)
        shrinkage = self.shrinkage
        if shrinkage is None:
            is_short = self.correct and len(x) < windows_to_correct(x.shape[1] + y.shape[1])
            shrinkage = "auto" if is_short else 0.0
        order = _shuffled(x, y)
        trials = self._named(x.take(order, axis=0))
        trials.given_rows = order
        options = {
            **self._options(),
            "shrinkage": shrinkage,
            "missing": self.missing,
            "outliers": self.outliers,
        }
        return fit(trials, y.take(order, axis=0), past=1, future=1, lag=0, **options)

    def _code(self, X: Any) -> Array:
        if not hasattr(self, "encoder_"):
            check_is_fitted(self)
        X, is_unnamed = _unmasked(X), not hasattr(self, "feature_names_in_")
        if not (is_unnamed and _is_plain(X, 2) and X.shape[1] == self.n_features_in_):
            X = validate_data(self, X, dtype=_FLOATS, reset=False)
        code: Array = self.encoder_.transform(X)
        return code


class PredictiveBottleneck(_Estimator):
    """The optimal code of a series' past for its future, or for that of a target y.

    X is (time, channels), with NaN for gaps, or a table as `gaussib.fit` reads it. Outputs have a
    row for each row of X, from the window that ends there. Samples before the first row of a
    trial, or before a jump in time, are taken to be at their mean.

    Args:
        past, future, lag, modes, correct, shrinkage, noise_floor: As for `gaussib.fit`.
        missing, outliers: Likewise.
        beta, rate: At most one. By default the code keeps 99% of the information.

    Attributes:
        moments_: The `Moments` of all that has been fitted.
    """

    def __init__(
        self,
        *,
        past: int = 8,
        future: int = 1,
        lag: int = 1,
        beta: float | None = None,
        rate: float | None = None,
        modes: int | None = None,
        correct: bool = True,
        shrinkage: Any = 0.0,
        noise_floor: float = 0.0,
        missing: Missing = None,
        outliers: OutlierPolicy = "gap",
    ) -> None:
        self.past = past
        self.future = future
        self.lag = lag
        self.beta = beta
        self.rate = rate
        self.modes = modes
        self.correct = correct
        self.shrinkage = shrinkage
        self.noise_floor = noise_floor
        self.missing = missing
        self.outliers = outliers

    def fit(self, X: Any, y: Any = None) -> "PredictiveBottleneck":
        """Starts afresh from this series."""
        if hasattr(self, "moments_"):
            del self.moments_
        self.partial_fit(X, y)._solved()
        return self

    def partial_fit(self, X: Any, y: Any = None) -> "PredictiveBottleneck":
        """Continues the series by a chunk of any length. Solving waits until it is needed."""
        first = not hasattr(self, "moments_")
        x, target = self._series(X, y, reset=first)
        windows = {"past": self.past, "future": self.future, "lag": self.lag}
        moments = (
            Moments(**windows, missing=self.missing, outliers=self.outliers)
            if first
            else self.moments_
        )
        if any(getattr(moments, name) != length for name, length in windows.items()):
            raise ValueError("past, future and lag cannot change between calls of partial_fit")
        self.moments_: Moments = moments.extend(x, target)
        self._solution: list[Encoder] = []
        return self

    @property
    def bottleneck_(self) -> Bottleneck:  # type: ignore[override]
        """The `Fit` of all that has been fitted."""
        return self._solved()._bottleneck

    @property
    def encoder_(self) -> Encoder:  # type: ignore[override]
        """Its `Encoder`."""
        return self._solved()

    def transform(self, X: Any) -> Array:
        """The code without its noise, (time, dimension); NaN where a window touches a gap."""
        return self._code(X)

    def predict(self, X: Any) -> Array:
        """(time, future * channels): row t estimates the samples from t + lag on."""
        return self.encoder_.predict(self._code(X))

    def score(self, X: Any, y: Any = None) -> float:
        """The R² of the predicted futures, over the windows that lie wholly within X."""
        x, target = self._screened(*self._series(X, y))
        past, future, lag = self.moments_.past, self.moments_.future, self.moments_.lag
        pairs = []
        for samples, goal in zip(x.arrays(), (target or x).arrays(), strict=True):
            predicted = self.encoder_.predict(self._code_of(samples))
            if len(goal) != len(predicted) or goal.shape[1] * future != predicted.shape[1]:
                raise ValueError(
                    f"y must be given as it was to fit; found a target of {goal.shape}"
                )
            times = np.arange(max(past - 1, -lag), len(goal) - max(lag + future - 1, 0))
            actual = np.hstack([goal[times + lag + step] for step in range(future)])
            pairs.append(np.array([actual, predicted[times]]))
        both = np.concatenate(pairs, axis=1)
        whole = np.isfinite(both).all(axis=(0, 2))
        if whole.sum() < 2:
            raise ValueError(f"X must hold at least 2 whole windows; found {whole.sum()}")
        return float(r2_score(*both[:, whole]))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "moments_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _series(self, X: Any, y: Any = None, reset: bool = False) -> tuple[Trials, Trials | None]:
        checks = {"dtype": _FLOATS, "ensure_all_finite": "allow-nan"}
        X = validate_data(self, _unmasked(X), reset=reset, skip_check_array=is_table(X), **checks)
        if y is not None and not is_table(y):
            y = check_array(_unmasked(y), ensure_2d=False, **checks)
        ib = None if reset else self.moments_
        choice = Choice(dt=0 if ib is None else ib.dt or 0)
        return as_pair(X, y, None if ib is None else ib.channels, None, choice)

    def _solved(self) -> Encoder:
        check_is_fitted(self)
        if not self._solution:
            self._solution.append(self._encoder(self.moments_.bottleneck(**self._options())))
        return self._solution[0]

    def _code(self, X: Any) -> Array:
        self._solved()
        x = self._series(X)[0]
        codes = np.concatenate([self._code_of(samples) for samples in x.arrays()])
        if not x.parts:
            return codes
        code = np.full((len(x.parts[0].values), codes.shape[1]), np.nan)
        code[np.concatenate(x.parts[0].rows)] = codes
        return code

    def _code_of(self, samples: Array) -> Array:
        encoder = self._solved()
        lead = self.moments_.past - 1
        mean = encoder._bottleneck._core.mean_x()[: samples.shape[1]]
        code: Array = encoder.transform(np.vstack([np.tile(mean, (lead, 1)), samples]))
        return code


def _is_plain(array: Any, *axes: int) -> bool:
    """Whether scikit-learn's checks, which outlast a small fit, would pass it on as it is."""
    is_of_floats = type(array) is np.ndarray and array.dtype in _FLOATS and array.ndim in axes
    return is_of_floats and array.size > 0 and bool(np.isfinite(array).all())


def _shuffled(x: Array, y: Array) -> Array:
    """An order that looks random and depends only on what the rows hold."""
    rng = np.random.default_rng(0)
    keys = x @ rng.standard_normal(x.shape[1]) + y @ rng.standard_normal(y.shape[1])
    return np.argsort(keys)[rng.permutation(len(keys))]


def _unrelated(x: Array, y: Array) -> Bottleneck:
    """The problem in which no mode can be told from noise."""
    n, m = x.shape[1], y.shape[1]
    core = solve(np.eye(n), np.eye(m), np.zeros((n, m)))._core
    return Bottleneck(core.with_layout(1, x.mean(axis=0, dtype=float), y.mean(axis=0, dtype=float)))


def _unmasked(array: Any) -> Any:
    """scikit-learn would drop the mask."""
    may_have_mask = is_dask_array(array) or (hasattr(array, "mask") and not is_table(array))
    return real_array("X", array) if may_have_mask else array
