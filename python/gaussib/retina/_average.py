"""Spike-triggered averages."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from gaussib._arguments import Array, integer, real_array
from gaussib._core import learning
from gaussib._dask import is_delayed
from gaussib._learning.limits import non_negative
from gaussib._recordings import Moments
from gaussib._series.outliers import Outliers, warn_of
from gaussib._series.screening import Missing, OutlierPolicy, Screening, screened
from gaussib._series.trials import Trials, is_array_of_arrays, is_table, loaded_pair

_RIDGES = np.geomspace(1e-10, 1e3, 131)


class Experiment(NamedTuple):
    """Trials of a stimulus, (time, channels), and of the counts that it drove, (time, cells)."""

    stimuli: list[Array]
    counts: list[Array]
    sample_shape: tuple[int, ...]
    cell_shape: tuple[int, ...]
    outliers: Outliers

    @classmethod
    def of(cls, stimulus: Any, spikes: Any, screening: Screening) -> "Experiment":
        """Warns the caller's caller of outliers."""
        stimulus, spikes = loaded("stimulus", stimulus), loaded("spikes", spikes)
        is_stack = isinstance(spikes, list) or len(getattr(spikes, "shape", ())) > 2
        if isinstance(spikes, np.ndarray) and spikes.ndim == 2 and len(spikes) < spikes.shape[1]:
            is_stack = getattr(stimulus, "shape", ())[:2] == spikes.shape
        # A sample may have any axes, so an array is listed as its trials.
        listed = [
            ([*side] if is_stack else [side]) if isinstance(side, np.ndarray) else side
            for side in (stimulus, spikes)
        ]
        x, y = loaded_pair(listed[0], listed[1])
        stimuli, counts = stretches(x, stimulus), stretches(y or x, spikes)
        lengths = [len(trial) for trial in stimuli], [len(trial) for trial in counts]
        if lengths[0] != lengths[1] or not counts:
            raise ValueError(
                "spikes must be counts in the stimulus' time bins, with time as the first axis; "
                f"found trials of {lengths[0]!s:.40} bins in stimulus and {lengths[1]!s:.40} in "
                "spikes. numpy.histogram turns spike times into counts"
            )
        shapes = stimuli[0].shape[1:], counts[0].shape[1:]
        x, y, found = screened(Trials(stimuli, "stimulus"), Trials(counts, "spikes"), screening)
        warn_of(found, None, stacklevel=3)
        stimuli, counts = _flat([*x]), _flat([*(y or ())])
        if any(np.fmin.reduce(trial, None, initial=0) < 0 for trial in counts):
            raise ValueError("spikes must be counts or rates; found a negative value")
        return cls(stimuli, counts, *shapes, found)

    def moments(self, past: int, lag: int) -> Moments:
        moments = Moments(past=past, future=1, lag=lag, blocks=1, outliers="keep")
        moments.add(Trials(self.stimuli, "stimulus"), Trials(self.counts, "spikes"))
        _require_windows(moments.windows, past, lag)
        _require_spikes(np.diag(moments.cov_y))
        if not moments.cov_x.any():
            raise ValueError("the stimulus must vary; found it constant")
        return moments


def _require_windows(windows: float, past: int, lag: int) -> None:
    if windows < 2:
        raise ValueError(f"the stimulus is too short for past = {past} and lag = {lag}")


def _require_spikes(activity: Array) -> None:
    if silent := np.flatnonzero(activity == 0).tolist():
        raise ValueError(f"cells {silent} have no spikes, or a constant count; leave them out")


def loaded(name: str, value: Any) -> Any:
    """A table, an array of numbers, or a list of those, which are trials."""
    if is_delayed(value):
        value = value.compute()
    if is_table(value):
        return value
    if isinstance(value, Iterator) or is_array_of_arrays(value):
        value = list(getattr(value, "flat", value))
    first = value[0] if isinstance(value, Sequence) and len(value) > 0 else 0
    if is_delayed(first) or is_table(first) or np.ndim(first) > 0:
        return [loaded(name, trial) for trial in value]
    return np.atleast_1d(real_array(name, value))


def stretches(trials: Trials, given: Any) -> list[Array]:
    """With each sample shaped as it was given, so that a pandas Series has no axis of channels."""
    first = given[0] if isinstance(given, list) else given
    arrays = [real_array(trials.name, trial) for trial in trials]
    return [a.reshape(len(a)) for a in arrays] if getattr(first, "ndim", 2) == 1 else arrays


def _flat(trials: list[Array]) -> list[Array]:
    return [trial.reshape(len(trial), math.prod(trial.shape[1:])) for trial in trials]


def spike_triggered_average(
    stimulus: Any,
    spikes: Any,
    *,
    past: int,
    lag: int = 0,
    whiten: bool = True,
    ridge: float | None = None,
    missing: Missing = None,
    outliers: OutlierPolicy = "gap",
) -> Array:
    """The mean stimulus before a spike, less its overall mean, with the newest sample first.

    Args:
        stimulus: (time, ...), (trials, time, ...) or a list of trials. NaN is a gap.
        spikes: Counts in the same bins: (time,), or (time, cells), with trials as in `stimulus`.
        past: The length of the average, in bins.
        lag: The bins from its newest sample to the spike.
        whiten: Divide out the stimulus' covariance, which otherwise blurs the cell's filter. The
            average of a white stimulus stays as it is.
        ridge: What is added to the stimulus' correlation matrix before that. By default, each
            cell gets the value with the greatest marginal likelihood.
        missing, outliers: As for `gaussib.fit`.

    Returns:
        (past, ...) with the axes of a stimulus sample, after an axis of cells if spikes has one.
    """
    experiment = Experiment.of(stimulus, spikes, Screening.of(missing, outliers))
    past, lag = integer("past", past, 1), integer("lag", lag)
    if whiten:
        moments = experiment.moments(past, lag)
        averages = (whitened(moments, ridge) * (1 - 1 / moments.windows) / moments.mean_y).T
    else:
        windows, totals, averages = learning.triggered_average(
            experiment.stimuli, experiment.counts, past, lag
        )
        _require_windows(windows, past, lag)
        _require_spikes(totals)
    return averages.reshape(*experiment.cell_shape, past, *experiment.sample_shape)


def whitened(moments: Moments, ridge: float | None) -> Array:
    """(Σx + ridge)⁻¹ Σxy, (n, cells), scaled so that a white stimulus leaves Σxy unchanged."""
    variances = np.diag(moments.cov_x)
    scales = 1 / np.sqrt(np.where(variances > 0, variances, np.inf))[:, None]
    powers, axes = np.linalg.eigh(moments.cov_x * scales * scales.T)
    kept = slice(len(powers) - len(learning.whitener(moments.cov_x)), None)
    powers, axes = powers[kept, None], axes[:, kept]
    drives = axes.T @ (scales * moments.cov_xy)
    if ridge is None:
        ridges = _likeliest_ridges(powers, drives, np.diag(moments.cov_y), moments.windows)
    else:
        ridges = np.array(non_negative("ridge", ridge))
    shrunk = drives * ((1 + ridges) / (powers + ridges))
    weights: Array = scales * float(variances.mean()) * (axes @ shrunk)
    return weights


def _likeliest_ridges(powers: Array, drives: Array, variances: Array, windows: int) -> Array:
    """Bayesian regression with the noise variance maximised out: -2 log likelihood is
    N log(Var y - Σ drive²/(power + ridge)) + Σ log(1 + power/ridge)."""
    unexplained = variances - (1 / (powers + _RIDGES)).T @ drives**2
    costs = (windows - 1) * np.log(np.maximum(unexplained, 1e-15 * variances))
    costs += np.log1p(powers / _RIDGES).sum(axis=0)[:, None]
    ridges: Array = _RIDGES[costs.argmin(axis=0)]
    return ridges
