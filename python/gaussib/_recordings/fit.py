"""The bottleneck of a recording, in one call."""

from typing import Any

from numpy.typing import ArrayLike

from gaussib._arguments import Seed
from gaussib._recordings import estimates
from gaussib._recordings.adding import (
    DEFAULT_BLOCKS,
    MOVIE_BLOCKS,
    add_trials,
    new_sums,
    screened_in_memory,
)
from gaussib._recordings.estimates import Lengths, Summed
from gaussib._recordings.intervals import Intervals
from gaussib._recordings.options import Options, Shrinkage, share
from gaussib._recordings.result import Fit, WindowChoice
from gaussib._series.centring import Centre
from gaussib._series.copula import normal_scores
from gaussib._series.groups import Labels
from gaussib._series.screening import Missing, OutlierPolicy, Screening, located
from gaussib._series.table import Choice
from gaussib._series.trials import Series, Trials, as_pair


def fit(
    series: Series,
    target: Series = None,
    *,
    past: int,
    future: int,
    lag: int = 1,
    modes: int | None = None,
    correct: bool = True,
    shrinkage: Shrinkage = 0.0,
    noise_floor: float = 0.0,
    weights: ArrayLike | None = None,
    groups: ArrayLike | None = None,
    centre: Centre = "all",
    copula: bool = False,
    missing: Missing = None,
    outliers: OutlierPolicy = "gap",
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
        shrinkage: For too few windows: the share, below 1, that is taken off every correlation
            before solving. "auto" chooses it by held-out information.
        noise_floor: Treat each channel as if it also held white noise of this share of its
            variance. Without it, a steep filter's own predictability counts as information.
        weights: One for each trial, which applies to each of its windows.
        groups: A name for each trial, such as its subject, or for each row of one series. Five or
            more groups are held out whole, and intervals are then over groups.
        centre: Which mean to take off: that of "all" samples, of each "trial", of each "group", or
            at each "time" across the trials. Any but the first holds the recording in memory.
        copula: First replace each channel by the normal scores of its ranks, in memory. Encoders
            apply the same map to what they are given; their estimates are in scores.
        missing: A value that stands for a gap in any channel, or several.
        outliers: "gap" takes glitches, and fill values such as -9999, for gaps, and names them in
            the result and in a warning. "keep" fits them as data.
        threads: By default, the CPUs that the process may use, capped by OMP_NUM_THREADS.

    Raises:
        ValueError: If there are too few windows, no channel varies, a sample is infinite, or a
            series is too smooth to resolve without `noise_floor`.
    """
    options = Options(
        modes,
        correct,
        shrinkage,
        noise_floor,
        weights,
        groups,
        centre,
        copula,
        missing,
        outliers,
        threads,
    )
    blocks = None if correct or options.tunes else 1
    summed = _summed(series, target, (past, future, lag), blocks, options)
    return estimates.bottleneck(summed, options)


def choose_windows(
    series: Series,
    target: Series = None,
    *,
    past: Lengths,
    future: Lengths,
    lag: int = 1,
    tolerance: float = 0.01,
    **options: Any,
) -> WindowChoice:
    """Compares every pair of the given lengths by held-out information, from one pass.

    It chooses the shortest windows that fall short of the best by no more than the share
    `tolerance`. It takes every option of `fit`.
    """
    pasts, futures = estimates.lengths("past", past), estimates.lengths("future", future)
    chosen = Options(**options)
    summed = _summed(series, target, (pasts[-1], futures[-1], lag), None, chosen)
    return estimates.choose_windows(summed, pasts, futures, tolerance, chosen)


def bootstrap(
    series: Series,
    target: Series = None,
    *,
    past: int,
    future: int,
    lag: int = 1,
    level: float = 0.95,
    resamples: int = 200,
    blocks: int | None = None,
    rng: Seed = 0,
    **options: Any,
) -> Intervals:
    """Confidence intervals for the corrected correlations, information and curve, from one pass.

    They follow from how the estimate varies between `blocks` parts of the recording, by default
    those of `fit`, or between `groups`. Those of the curve use `resamples` draws of that variation.
    It takes every option of `fit`.
    """
    share("level", level)
    chosen = Options(**options)
    summed = _summed(series, target, (past, future, lag), blocks, chosen)
    return estimates.bootstrap(summed, level, resamples, rng, chosen)


def _summed(
    series: Series,
    target: Series,
    windows: tuple[int, int, int],
    blocks: int | None,
    options: Options,
) -> Summed:
    x, y = as_pair(series, target, choice=Choice.for_windows(*windows))
    if not options.tunes and options.shrinkage == 0:
        _require_time_first(x)
    if blocks is None:
        blocks = MOVIE_BLOCKS if x.simultaneous else DEFAULT_BLOCKS
    screening = Screening.of(options.missing, options.outliers)
    sums = new_sums(*windows, blocks, screening, options.threads)
    given, marginals, found = x, None, None
    if options.copula:
        x, y, found = screened_in_memory(x, y, sums, "the copula")
        x, marginals = normal_scores(x)
        y = None if y is None else normal_scores(y)[0]
    labels = Labels.of(options.weights, options.groups)
    add_trials(sums, x, y, labels, options.centre, is_last=True, found=found)
    return Summed(sums, located(sums.outliers, given), marginals)


def _require_time_first(trials: Trials) -> None:
    """Refuses a wide array before its huge covariances are summed."""
    shape = getattr(trials.items[0], "shape", ()) if trials.single else ()
    if isinstance(shape, tuple) and len(shape) == 2 and shape[0] < shape[1]:
        raise ValueError(
            f"too few windows: series has only {shape[0]} samples of {shape[1]} channels. Since "
            f"time is the first axis, pass its transpose if that is what you meant; otherwise use "
            f"a longer recording, fewer channels or shrinkage"
        )
