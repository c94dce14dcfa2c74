"""`groups=` and `weights=`: what is said of each trial."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gaussib._arguments import Array, real_array
from gaussib._series.pieces import require_equal_lengths
from gaussib._series.screening import holding
from gaussib._series.trials import Trials


class Labels(NamedTuple):
    """For each trial, or one for all. A group is a number that stands for its name."""

    weights: Array | None = None
    groups: Array | None = None

    @classmethod
    def of(cls, weights: ArrayLike | None, groups: ArrayLike | None) -> "Labels":
        return cls(
            None if weights is None else real_array("weights", weights),
            None if groups is None else _numbered(groups),
        )

    def per_stretch(self, trials: Trials) -> "Labels":
        if self.groups is not None and trials.simultaneous:
            raise ValueError("groups cannot be given for patches, which are held out in time")
        return Labels._make(
            None if values is None else trials.per_stretch(name, values)
            for name, values in zip(self._fields, self, strict=True)
        )

    def of_trials(self, chosen: Any) -> "Labels":
        return Labels._make(None if values is None else values[chosen] for values in self)


def has_row_groups(series: Trials, labels: Labels) -> bool:
    groups = labels.groups
    return groups is not None and series.single and groups.shape == (series[0].shape[0],)


def split_by_row_groups(
    series: Trials, target: Trials | None, labels: Labels
) -> tuple[Trials, Trials | None, Labels]:
    """One series with a group for each row becomes a trial for each run of rows in one group."""
    groups = labels.groups
    if groups is None or not has_row_groups(series, labels):
        return series, target, labels
    cuts = np.flatnonzero(np.diff(groups)) + 1

    def split(side: Trials) -> Trials:
        samples = np.concatenate([*side.arrays()])
        require_equal_lengths(len(groups), len(samples), 0)
        trials = holding(side, np.split(samples, cuts))
        trials.single, trials.owners = False, np.arange(len(cuts) + 1)
        return trials

    labels = labels._replace(groups=groups[np.r_[0, cuts]])
    return split(series), None if target is None else split(target), labels


def _numbered(groups: ArrayLike) -> Array:
    """From the name alone, so that moments that were summed apart agree on it."""
    from hashlib import blake2b

    given = np.asarray(groups)
    if given.dtype.kind == "f" and np.array_equal(given, given.round()):
        given = given.astype(np.int64)
    names, which = np.unique(given.astype(str), return_inverse=True)
    if given.dtype.kind in "fO" and (absent := {"nan", "None", "<NA>"} & {*names.tolist()}):
        raise ValueError(f"groups must name a group for every trial; found {absent.pop()}")
    digests = (blake2b(name.encode(), digest_size=8).digest() for name in names.tolist())
    numbers = np.array([int.from_bytes(each, "big") >> 11 for each in digests], np.int64)
    return np.asarray(numbers[which.reshape(given.shape)])
