"""The bottleneck of a recording, in one call."""

from numpy.typing import ArrayLike

from gaussib._arguments import Seed, mode_limit
from gaussib._recordings import estimates
from gaussib._recordings.estimates import FOLDS, Lengths, Shrinkage
from gaussib._recordings.intervals import Intervals
from gaussib._recordings.moments import DEFAULT_BLOCKS, Moments
from gaussib._recordings.result import Fit, WindowChoice
from gaussib._series.copula import normal_scores
from gaussib._series.table import Choice
from gaussib._series.trials import Series, Trials, as_pair, loaded_pair


def fit(
    series: Series,
    target: Series = None,
    *,
    past: int,
    future: int,
    lag: int = 1,
    modes: int | None = None,
    correct: bool = True,
    weights: ArrayLike | None = None,
    shrinkage: Shrinkage = 0.0,
    copula: bool = False,
    threads: int | None = None,
) -> Fit:
    """Finds what a recording's past holds about its future, or about a target's.

    Args:
        series: (time,), (time, channels), (trials, time, channels) or a list of trials; as arrays,
            pandas objects, memory maps, Dask arrays or delayed trials. NaN marks a gap.
        target: What to predict, on the same clock; by default the series itself.
        past: Samples in X = (z[t], ..., z[t - past + 1]).
        future: Samples in Y = (w[t + lag], ..., w[t + lag + future - 1]).
        lag: Any integer. Paired samples are `past=1, future=1, lag=0`.
        modes: Keep only this many leading modes. A request that needs a further one is refused.
        correct: Keep only the modes that hold on held-out windows, and undo their inflation.
            False gives the textbook estimate.
        weights: One for each trial, which applies to each of its windows.
        shrinkage: For too few windows: the share, below 1, that is taken off every correlation
            before solving. "auto" chooses it by held-out information.
        copula: First replace each channel by the normal scores of its ranks, in memory. Encoders
            apply the same map to what they are given; their estimates are in scores.
        threads: By default, the CPUs that the process may use, capped by OMP_NUM_THREADS.

    Raises:
        ValueError: If there are too few windows, no channel varies, or a sample is infinite.
    """
    mode_limit(modes)
    tunes = isinstance(shrinkage, str) and shrinkage == "auto"
    trials, target = as_pair(series, target, choice=Choice.for_windows(past, future, lag))
    if not tunes and estimates.share("shrinkage", shrinkage) == 0:
        _require_time_first(trials)
    marginals = None
    if copula:
        trials, target = loaded_pair(trials, target)
        trials, marginals = normal_scores(trials)
        target = None if target is None else normal_scores(target)[0]
    blocks = 1
    if correct or tunes:
        blocks = FOLDS if trials.redundancy else DEFAULT_BLOCKS
    moments = Moments(past=past, future=future, lag=lag, blocks=blocks, threads=threads)
    moments.add(trials, target, weights=weights)
    result = estimates.bottleneck(moments, modes, correct, shrinkage)
    result._marginals = marginals
    return result


def choose_windows(
    series: Series,
    target: Series = None,
    *,
    past: Lengths,
    future: Lengths,
    lag: int = 1,
    tolerance: float = 0.01,
    weights: ArrayLike | None = None,
    shrinkage: float = 0.0,
    threads: int | None = None,
) -> WindowChoice:
    """Compares every pair of the given lengths by held-out information, from one pass.

    It chooses the shortest windows that fall short of the best by no more than the share
    `tolerance`. The other arguments are those of `fit`.
    """
    pasts, futures = estimates.lengths("past", past), estimates.lengths("future", future)
    moments = Moments(past=pasts[-1], future=futures[-1], lag=lag, threads=threads)
    moments.add(series, target, weights=weights)
    return estimates.choose_windows(moments, pasts, futures, tolerance, shrinkage)


def bootstrap(
    series: Series,
    target: Series = None,
    *,
    past: int,
    future: int,
    lag: int = 1,
    level: float = 0.95,
    resamples: int = 200,
    blocks: int = 40,
    rng: Seed = 0,
    weights: ArrayLike | None = None,
    threads: int | None = None,
) -> Intervals:
    """Confidence intervals for the corrected correlations, information and curve, from one pass.

    The recording is cut into half to all of `blocks` consecutive stretches, which are resampled.
    Each should be far longer than the series' memory, or hold several trials. The other arguments
    are those of `fit`.
    """
    estimates.share("level", level)
    moments = Moments(past=past, future=future, lag=lag, blocks=blocks, threads=threads)
    moments.add(series, target, weights=weights)
    return estimates.bootstrap(moments, level, resamples, rng)


def _require_time_first(trials: Trials) -> None:
    """Refuses a wide array before its huge covariances are summed."""
    shape = getattr(trials.items[0], "shape", ()) if trials.single else ()
    if isinstance(shape, tuple) and len(shape) == 2 and shape[0] < shape[1]:
        raise ValueError(
            f"too few windows: series has only {shape[0]} samples of {shape[1]} channels. Since "
            f"time is the first axis, pass its transpose if that is what you meant; otherwise use "
            f"a longer recording, fewer channels or shrinkage"
        )
