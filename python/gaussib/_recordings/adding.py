"""The one way from new trials to sums, wherever the trials lie."""

import math

from gaussib._arguments import integer, thread_count
from gaussib._channels import Channels
from gaussib._core import require_memory
from gaussib._recordings import cluster
from gaussib._recordings.sums import Settings, Sums
from gaussib._series.centring import Centre, centred, checked_centre
from gaussib._series.groups import Labels, has_row_groups, split_by_row_groups
from gaussib._series.outliers import Outliers
from gaussib._series.screening import Screening, screened
from gaussib._series.trials import Trials, loaded_pair

DEFAULT_BLOCKS = 20
MOVIE_BLOCKS = 10  # Every patch is cut at every boundary, and each cut costs as much as a trial.


def new_sums(
    past: int, future: int, lag: int, blocks: int, screening: Screening, threads: int | None
) -> Sums:
    windows = integer("past", past, 1), integer("future", future, 1), integer("lag", lag)
    return Sums(Settings(*windows, integer("blocks", blocks, 1)), screening, thread_count(threads))


def add_trials(
    sums: Sums,
    x: Trials,
    y: Trials | None,
    labels: Labels,
    centre: Centre,
    *,
    is_last: bool = False,
    found: Outliers | None = None,
) -> None:
    """`is_last` and `found` are as for Sums.read."""
    if checked_centre(centre) == "all" and cluster.is_remote(x, y):
        blank = sums.blank()
        blank.channels = sums.channels.then(Channels.of(x, y))
        sums.append(cluster.reduce(blank, x, y, labels))
        return
    if found is None and (centre != "all" or has_row_groups(x, labels)):
        x, y, found = screened_in_memory(x, y, sums, "centring or splitting")
    x, y, labels = split_by_row_groups(x, y, labels)
    if centre == "all":
        sums.read(x, y, labels.per_stretch(x), is_last=is_last, found=found)
    else:
        x, y, labels, share = centred(x, y, labels.per_stretch(x), centre)
        before = sums.windows
        sums.read(x, y, labels, is_last=is_last, found=found)
        sums.centred_windows += share * (sums.windows - before)
        sums.is_centred = True


def screened_in_memory(
    x: Trials, y: Trials | None, sums: Sums, purpose: str
) -> tuple[Trials, Trials | None, Outliers]:
    """For whatever changes the samples before they are summed, and would hide their outliers."""
    x, y = loaded_pair(x, y)
    size = sum(math.prod(trial.shape) for side in (x, y or ()) for trial in side)
    require_memory(size, purpose, "fit a part of the recording, or add parts to a Moments")
    return screened(x, y, sums.screening, sums.threads)
