"""The linear-nonlinear model of a cell."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import Array, Seed, integer, real_array
from gaussib._learning.apply import filter_samples
from gaussib._series.coding import rejoined
from gaussib._series.fills import NO_FILL_VALUES, FillValues
from gaussib._series.screening import Missing, OutlierPolicy, Screening
from gaussib._series.trials import as_trials, is_table
from gaussib._state import State, Stateful
from gaussib.retina._average import Experiment, loaded, stretches, whitened

_HIGHEST_RATE = 1e18  # NumPy draws counts as 64-bit integers.


class LinearNonlinear(Stateful, kind="linear_nonlinear"):
    """A cell whose count in a bin is Poisson, with the mean g(filter · (stimulus - mean)).

    Args:
        filter: (past, ...) with the axes of a stimulus sample. Its first weight is on the bin of
            the count itself.
        drives: Increasing values of the filter's output.
        rates: g at those, in spikes per bin. It is linear between them and constant beyond.
        mean: The stimulus' level, for all channels or for each.
    """

    def __init__(
        self, filter: ArrayLike, drives: ArrayLike, rates: ArrayLike, mean: ArrayLike = 0
    ) -> None:
        given = {"filter": filter, "drives": drives, "rates": rates, "mean": mean}
        arrays = {name: real_array(name, value).astype(float) for name, value in given.items()}
        for name, array in arrays.items():
            if not (array.size and np.isfinite(array).all()):
                raise ValueError(f"{name} must hold finite numbers; found {array!s:.60}")
        self.filter = np.atleast_1d(arrays["filter"])
        self.drives, self.rates = arrays["drives"], arrays["rates"]
        if self.drives.ndim != 1 or self.rates.shape != self.drives.shape:
            raise ValueError(
                f"drives and rates must be vectors of one length; found shapes "
                f"{self.drives.shape} and {self.rates.shape}"
            )
        if (np.diff(self.drives) <= 0).any() or (self.rates < 0).any():
            raise ValueError("drives must increase, and rates must not be negative")
        if arrays["mean"].shape not in ((), self.filter.shape[1:]):
            raise ValueError(
                f"mean must be a number or have the shape {self.filter.shape[1:]} of a sample; "
                f"found {arrays['mean'].shape}"
            )
        self.mean = np.broadcast_to(arrays["mean"], self.filter.shape[1:])
        self._fill_values = NO_FILL_VALUES

    @classmethod
    def fit(
        cls,
        stimulus: Any,
        spikes: Any,
        *,
        past: int,
        bins: int = 24,
        ridge: float | None = None,
        missing: Missing = None,
        outliers: OutlierPolicy = "gap",
    ) -> "LinearNonlinear":
        """Fits one cell. The arguments are those of `spike_triggered_average`.

        The filter is the whitened average, scaled to an output of unit variance, and g is the mean
        count in each of `bins` ranges of that output.
        """
        screening = Screening.of(missing, outliers)
        experiment = Experiment.of(stimulus, spikes, screening)
        if experiment.cell_shape not in ((), (1,)):
            raise ValueError(f"spikes must be one cell's; found cells of {experiment.cell_shape}")
        moments = experiment.moments(past, 0)
        weights = whitened(moments, ridge)[:, 0]
        weights /= np.abs(weights).max() or 1
        weights /= np.sqrt(weights @ moments.cov_x @ weights) or 1
        mean = moments.mean_x.reshape(past, -1).mean(axis=0)
        taps, whole = (
            weights.reshape(1, past, -1),
            (t for t in experiment.stimuli if len(t) >= past),
        )
        drive = np.concatenate([filter_samples("stimulus", t, taps, mean)[:, 0] for t in whole])
        counts = np.concatenate([trial[past - 1 :, 0] for trial in experiment.counts])
        if len(drive) > moments.windows:
            known = ~np.isnan(drive + counts)
            drive, counts = drive[known], counts[known]
        table = _binned(drive, counts, min(integer("bins", bins, 2), len(drive)))
        shape = experiment.sample_shape
        model = cls(weights.reshape(past, *shape), *table, mean.reshape(shape))
        variances = np.diag(moments.cov_x)[: mean.size]
        model._fill_values = FillValues.of(screening, experiment.outliers, mean, variances)
        return model

    def nonlinearity(self, drive: ArrayLike) -> Array:
        """g, in spikes per bin."""
        return np.asarray(np.interp(real_array("drive", drive), self.drives, self.rates))

    def predict(self, stimulus: Any) -> Any:
        """The mean count in each bin: (time,), (trials, time) or a list, as the stimulus is.

        It is NaN where the filter reaches before a trial's start or into a gap.
        """
        stimulus = loaded("stimulus", stimulus)
        if is_table(stimulus):
            given = as_trials(stimulus, "stimulus")
            return rejoined(given, [self.predict(each) for each in stretches(given, stimulus)])
        if isinstance(stimulus, list):
            return [self.predict(trial) for trial in stimulus]
        samples, past = stimulus, len(self.filter)
        axes = samples.ndim - self.mean.ndim
        if self.mean.ndim == 0 and samples.ndim > 1 and samples.shape[-1] == 1:
            return self.predict(samples[..., 0])
        if axes not in (1, 2) or samples.shape[axes:] != self.mean.shape:
            raise ValueError(
                f"stimulus must be (time, ...) or (trials, time, ...) with samples of shape "
                f"{self.mean.shape}; found {samples.shape}"
            )
        rates: Array = np.full(samples.shape[:axes], np.nan)
        if rates.size and rates.shape[-1] >= past:
            trials = self._fill_values.blanked(samples.reshape(-1, rates.shape[-1], self.mean.size))
            weights = self.filter.reshape(1, past, -1)
            known = self.nonlinearity(filter_samples("stimulus", trials, weights, self.mean))
            rates[..., past - 1 :] = known.reshape(*rates.shape[:-1], -1)
        return rates

    def simulate(self, stimulus: Any, rng: Seed) -> Any:
        """Poisson counts around `predict`, with its NaN, which fitting takes as gaps."""
        generator = np.random.default_rng(rng)
        rates = self.predict(stimulus)
        if self.rates.max() > _HIGHEST_RATE:
            raise ValueError(f"rates must be below {_HIGHEST_RATE:g} spikes a bin to be simulated")

        def draw(means: Array) -> Array:
            return np.asarray(generator.poisson(np.fmax(means, 0)) + 0 * means)

        return [*map(draw, rates)] if isinstance(rates, list) else draw(rates)

    def __repr__(self) -> str:
        return (
            f"<LinearNonlinear with a filter of shape {self.filter.shape} and "
            f"{self.rates.min():.3g} to {self.rates.max():.3g} spikes per bin>"
        )

    def _state(self) -> State:
        arrays = {name: getattr(self, name) for name in ("filter", "drives", "rates", "mean")}
        return {**arrays, **self._fill_values.state()}

    @classmethod
    def _from_state(cls, state: State) -> "LinearNonlinear":
        model = cls(state["filter"], state["drives"], state["rates"], state["mean"])
        model._fill_values = FillValues.from_state(state)
        return model


def _binned(drive: Array, counts: Array, bins: int) -> tuple[Array, Array]:
    """The mean drive and count in ranges that are equal in their share of the time plus their
    share of the spikes, so that both the quiet bulk and the steep tail are resolved."""
    ordered, fired = np.sort(drive), np.flatnonzero(counts > 0)
    fired = fired[np.argsort(drive[fired])]
    spiking, spikes = drive[fired], np.append(0, np.cumsum(counts[fired], dtype=float))
    candidates = np.unique(
        np.concatenate([each[:: len(each) // (16 * bins) + 1] for each in (ordered, spiking)])
    )
    times, totals = ordered.searchsorted(candidates), spikes[spiking.searchsorted(candidates)]
    shares = (times / len(ordered) + totals / spikes[-1]) / 2
    first = np.unique(shares.searchsorted(np.arange(bins) / bins, side="right") - 1)
    sizes = np.diff(times[first], append=len(ordered))
    drives = np.add.reduceat(ordered, times[first]) / sizes
    rates = np.diff(totals[first], append=spikes[-1]) / sizes
    drives, distinct = np.unique(drives, return_index=True)
    return drives, rates[distinct]
