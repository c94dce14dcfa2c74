"""The glitches and fill values that were found in a recording, and the warning that names them."""

import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from gaussib._core import screening

Names = Sequence[str] | None


class Outlier(NamedTuple):
    """A sample that was taken for a gap. All numbers count from 0."""

    trial: int
    row: int
    channel: int
    """The channels of a target follow those of its series."""
    value: float


@dataclass(frozen=True)
class Outliers:
    """The rows of a recording that became gaps, apart from those with a value in `missing`.

    It is false if there are none.
    """

    glitch_count: int = 0
    """The number of rows that hold a glitch."""
    glitches: tuple[Outlier, ...] = ()
    """The first 12 of them, each by the first of its channels that does."""
    fill_count: int = 0
    """The number of rows that hold a fill value, such as -9999."""
    fill_values: tuple[Outlier, ...] = ()
    """The first 12 of those."""

    def __bool__(self) -> bool:
        return bool(self.glitch_count or self.fill_count)

    def __str__(self) -> str:
        return described(self)


class RecordingWarning(UserWarning):
    """Part of a recording could not be used, or may have spoiled the result."""

    outliers = Outliers()
    """The glitches and fill values, if it is about them."""

    @property
    def glitches(self) -> tuple[tuple[int, int], ...]:
        """The first few glitches, as (trial, row) from 0."""
        return tuple(each[:2] for each in self.outliers.glitches)

    @property
    def glitch_count(self) -> int:
        """The number of rows that hold a glitch."""
        return self.outliers.glitch_count


NO_OUTLIERS = Outliers()


def outliers_of(found: Any) -> Outliers:
    """From the core's tuple, or None."""
    if found is None:
        return NO_OUTLIERS
    glitch_count, glitches, fill_count, fill_values = found
    return Outliers(int(glitch_count), _named(glitches), int(fill_count), _named(fill_values))


def joined(first: Outliers, later: Outliers, trial: int = 0, row: int = 0) -> Outliers:
    """With those of other rows, whose trials count from `trial` and whose rows from `row`."""
    if not later:
        return first

    def both(ours: tuple[Outlier, ...], theirs: tuple[Outlier, ...]) -> tuple[Outlier, ...]:
        moved = (each._replace(trial=each.trial + trial, row=each.row + row) for each in theirs)
        return tuple(sorted((*ours, *moved))[: screening.most_named])

    return Outliers(
        first.glitch_count + later.glitch_count,
        both(first.glitches, later.glitches),
        first.fill_count + later.fill_count,
        both(first.fill_values, later.fill_values),
    )


def counted(outliers: Outliers) -> str:
    return " and ".join(f"{count:,} with {what}" for what, count, _ in _kinds(outliers))


def described(
    outliers: Outliers, names: Names = None, place: Callable[[int, int], str] | None = None
) -> str:
    """`names` are the channels'. `place` names a (trial, row), which otherwise count from 0."""
    has_trials = any(each.trial for each in (*outliers.glitches, *outliers.fill_values))

    def where(each: Outlier) -> str:
        if place is not None:
            return place(each.trial, each.row)
        return f"{each.row} of trial {each.trial}" if has_trials else str(each.row)

    def kind(what: str, count: int, named: tuple[Outlier, ...]) -> str:
        rows = ", ".join(map(where, named))
        rows += f" and {count - len(named):,} more" if count > len(named) else ""
        examples = dict.fromkeys(f"{each.value:.7g} in {_channel(each, names)}" for each in named)
        values = ", ".join([*examples][:3] + ["..."] * (len(examples) > 3))
        return f"{count:,} with {what}, row{'s' * (count > 1)} {rows} ({values})"

    return "; ".join(kind(*each) for each in _kinds(outliers)) or "none"


def channel_names(names: Names, target_names: Names) -> Names:
    """Of the channels as outliers count them."""
    return names and (*names, *(target_names or ()))


def explained(outliers: Outliers, names: Names) -> str:
    return (
        f"took rows for gaps, counting from 0: {described(outliers, names)}. If they are data, "
        f'pass outliers="keep"'
    )


def warn_of(outliers: Outliers, names: Names, stacklevel: int) -> None:
    if outliers:
        warning = RecordingWarning(explained(outliers, names))
        warning.outliers = outliers
        warnings.warn(warning, stacklevel=stacklevel + 1)


def outliers_state(outliers: Outliers) -> dict[str, Any]:
    if not outliers:
        return {}
    return {
        "outlier_counts": np.array([outliers.glitch_count, outliers.fill_count], np.int64),
        "named_glitches": np.array(outliers.glitches, np.float64).reshape(-1, 4),
        "named_fill_values": np.array(outliers.fill_values, np.float64).reshape(-1, 4),
    }


def outliers_from_state(state: dict[str, Any]) -> Outliers:
    if "outlier_counts" not in state:
        return NO_OUTLIERS
    glitch_count, fill_count = state["outlier_counts"]
    return outliers_of(
        (glitch_count, state["named_glitches"], fill_count, state["named_fill_values"])
    )


def _kinds(outliers: Outliers) -> list[tuple[str, int, tuple[Outlier, ...]]]:
    kinds = [
        ("a glitch", outliers.glitch_count, outliers.glitches),
        ("a fill value", outliers.fill_count, outliers.fill_values),
    ]
    return [kind for kind in kinds if kind[1]]


def _named(rows: Any) -> tuple[Outlier, ...]:
    return tuple(Outlier(int(t), int(row), int(c), float(value)) for t, row, c, value in rows)


def _channel(outlier: Outlier, names: Names) -> str:
    is_named = names is not None and outlier.channel < len(names)
    return names[outlier.channel] if names and is_named else f"channel {outlier.channel}"
