"""Dates and times of day, as seconds."""

import math
import re
import warnings
from collections.abc import Sequence

import numpy as np

from gaussib._arguments import Array
from gaussib._extras import require
from gaussib._files.cells import CLOCK

DAY = 86_400
_TRIED = 2000  # dates, spread over the column, on which each form is tried


def seconds(times: Array | Sequence[str]) -> Array:
    """Of datetime64 values or of text. NaN stands for "" and for what cannot be read."""
    if isinstance(times, np.ndarray):
        instants = times.astype(np.result_type(times, "datetime64[s]"))
        known = instants[~np.isnat(instants)]
        since: Array = (instants - known[0]) if known.size else instants - instants
        return since / np.timedelta64(1, "s")
    if is_clock(times):
        return np.array([_clock_seconds(text) for text in times])
    return _date_seconds(times)


def is_clock(texts: Sequence[str]) -> bool:
    return bool(CLOCK.fullmatch(next(filter(None, texts))))


def packed_dates(numbers: Array) -> Array | None:
    """The seconds of numbers such as 20240131 or 202401, or None if they are not all dates."""
    if not 1e5 < numbers[0] < 3e7:
        return None
    packed = np.asarray(numbers, dtype=float)
    year, rest = np.divmod(packed * 100 + 1 if packed[0] < 1e6 else packed, 10_000)
    month, day = np.divmod(rest, 100)
    sound = (abs(year - 2000) <= 400) & (abs(month - 6.5) < 6) & (abs(day - 16) <= 15)
    if not (sound & (packed == np.rint(packed))).all():
        return None
    months = ((year - 1970) * 12 + month - 1).astype(int).astype("datetime64[M]")
    return seconds(months.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]"))


def _clock_seconds(text: str) -> float:
    match = CLOCK.fullmatch(text)
    if match is None:
        return math.nan
    if match[6]:
        return float(match[6]) * (1 if match[7].lower() == "sec" else DAY)
    days, hours, minutes, rest = (float(x.replace(",", ".")) for x in match.groups("0")[:4])
    if match[5]:
        hours = hours % 12 + 12 * (match[5].lower() == "pm")
    return days * DAY + hours * 3600 + minutes * 60 + rest


def _date_seconds(texts: Sequence[str]) -> Array:
    """Day first or month first: whichever fits more cells, is more even, or spans less time."""
    pandas = require("pandas", "tables")
    first = next(filter(None, texts))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", UserWarning)  # pandas comments on its own guesses.
        guess = pandas.tseries.api.guess_datetime_format
        forms = [(guess(first, dayfirst=order), order) for order in (False, True)]
        if re.match(r"\d{4}", first):
            forms = [("ISO8601", False), forms[0]]
        elif re.fullmatch(r"[A-Za-z]{3}-\d\d", first):
            forms.append(("%b-%y", False))  # How Excel shows a month.

        def read(form: str | None, dayfirst: bool, step: int = 1) -> Array:
            stamps = pandas.to_datetime(
                texts[::step], format=form or "mixed", dayfirst=dayfirst, utc=True, errors="coerce"
            )
            return seconds(stamps.tz_localize(None).to_numpy())

        forms.sort(key=lambda form: _flaws(read(form[0], form[1], len(texts) // _TRIED + 1)))
        best = read(*forms[0])
        if np.isnan(best).sum() > texts.count(""):
            forms += [(None, order) for _, order in forms]
            best = min([best, *(read(*form) for form in forms[1:])], key=_flaws)
    return best


def _flaws(times: Array) -> tuple[int, int, float]:
    steps = np.diff(times[~np.isnan(times)])
    usual = np.median(steps) if steps.size else 0
    uneven = int((abs(steps - usual) > abs(usual) / 4).sum())
    return int(np.isnan(times).sum()), uneven, float(abs(steps).sum())
