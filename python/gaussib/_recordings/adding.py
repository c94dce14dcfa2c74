"""The one way from new trials to sums, wherever the trials lie."""

from gaussib._arguments import integer, thread_count
from gaussib._channels import Channels
from gaussib._recordings import cluster
from gaussib._recordings.sums import Settings, Sums
from gaussib._series.centring import Centre, centred, checked_centre
from gaussib._series.groups import Labels, split_by_row_groups
from gaussib._series.trials import Trials, loaded_pair

DEFAULT_BLOCKS = 20
MOVIE_BLOCKS = 10  # Every patch is cut at every boundary, and each cut costs as much as a trial.


def new_sums(past: int, future: int, lag: int, blocks: int, threads: int | None) -> Sums:
    windows = integer("past", past, 1), integer("future", future, 1), integer("lag", lag)
    return Sums(Settings(*windows, integer("blocks", blocks, 1)), thread_count(threads))


def add_trials(sums: Sums, x: Trials, y: Trials | None, labels: Labels, centre: Centre) -> None:
    if checked_centre(centre) == "all" and cluster.is_remote(x, y):
        blank = sums.blank()
        blank.channels = sums.channels.then(Channels.of(x, y))
        sums.append(cluster.reduce(blank, x, y, labels))
    elif centre == "all":
        x, y, labels = split_by_row_groups(x, y, labels)
        sums.read(x, y, labels.per_stretch(x))
    else:
        x, y, labels = split_by_row_groups(*loaded_pair(x, y), labels)
        x, y, labels, share = centred(x, y, labels.per_stretch(x), centre)
        before = sums.windows
        sums.read(x, y, labels)
        sums.centred_windows += share * (sums.windows - before)
